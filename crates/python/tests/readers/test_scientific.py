"""HDF5, NetCDF-4, MATLAB, NIfTI, MRC, FITS and DICOM, against their usual Python libraries."""

import h5py
import hdf5storage
import imagecodecs
import mrcfile
import netCDF4
import nibabel
import numpy as np
import pydicom
import pytest
import scipy.io
from astropy.io import fits
from pydicom import uid
from reading import SAMPLES, assert_reads, assert_reads_only_whole, assert_refused, luma, needs_samples

import mirate


@pytest.fixture
def signed(stack):
    return stack.astype("i2") * 8 - 1000


@pytest.mark.parametrize("dtype", ["?", "i1", "<u2", ">i2", ">u4", "<i8", "<f2", ">f4", "<f8"])
@pytest.mark.parametrize(
    "layout", [{}, {"chunks": (3, 50, 50), "compression": "gzip", "shuffle": True}, {"compression": "lzf"}]
)
def test_hdf5(stack, tmp_path, dtype, layout):
    values = (stack // 2).astype(dtype)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("scan/data", data=values, **layout)
        file["labels"] = range(7)
        file["note"] = "text"
    assert_reads_only_whole(tmp_path / "a.h5", values)


def test_hdf5_variables_and_axes(stack, tmp_path):
    values = stack[:6].reshape(2, 3, *stack.shape[1:])
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("g/a", data=values, chunks=(2, 2, 64, 64))
        file["b"] = np.moveaxis(stack, 0, -1)
        for dimension, label in zip(file["b"].dims, "yxt", strict=True):
            dimension.label = label
    assert_refused(tmp_path, r"variable=.*g/a \[2, 3, 128, 144\]")
    assert_refused(tmp_path, 'axes="ncyx"', variable="/g/a")
    assert_reads(tmp_path, values[:, 2], variable="g/a", axes="ncyx", channel=2)
    assert_reads(tmp_path, values[1], variable="g/a", axes="cnyx", channel=1)
    assert_reads(tmp_path, stack, variable="b")


def test_netcdf_has_named_axes_and_missing_values(signed, tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        for name, length in zip(["time", "lat", "lon"], signed.shape, strict=True):
            file.createDimension(name, length)
        packed = file.createVariable("packed", "i2", ("lat", "lon", "time"), fill_value=-200, zlib=True)
        packed[:] = np.moveaxis(signed, 0, -1)
        packed.setncatts({"scale_factor": 0.25, "add_offset": 3.0, "valid_max": np.int16(800)})
        file.createVariable("unfinished", "f4", ("time", "lat", "lon"))[:, :100] = signed[:, :100]
    with netCDF4.Dataset(tmp_path / "a.nc") as file:
        expected = np.moveaxis(file["packed"][:].filled(np.nan), -1, 0)
        assert np.isnan(expected).any()
        assert_reads_only_whole(tmp_path / "a.nc", expected, variable="packed")
        assert_reads(tmp_path, file["unfinished"][:].filled(np.nan), variable="unfinished")
    netCDF4.Dataset(tmp_path / "b.nc", "w", format="NETCDF3_CLASSIC").close()
    assert_refused(tmp_path / "b.nc", "nccopy")


@pytest.mark.parametrize("version", ["5", "7", "7.3"])
def test_matlab_stacks_cells_and_structs(stack, tmp_path, version):
    def saved(name, **variables):
        path = tmp_path / f"{name}.mat"
        if version == "7.3":
            hdf5storage.savemat(str(path), variables, store_python_metadata=False)
        else:
            scipy.io.savemat(path, variables, do_compression=version == "7")
        return path

    film = saved("film", film=np.moveaxis(stack, 0, -1), note="text")
    assert_reads_only_whole(film, stack)
    long = saved("long", film=stack[0].reshape(12, 16, 96))
    assert_refused(long, 'axes="yxn"')
    assert_reads(long, np.moveaxis(stack[0].reshape(12, 16, 96), -1, 0), axes="yxn")
    colours = np.moveaxis(stack[:3], 0, -1)
    assert_reads(saved("colour", x=colours), [luma(colours)])

    cell = np.empty(2, object)
    cell[:] = list(stack[:2])
    assert_reads(saved("cell", c=cell), stack[:2])
    scans = np.array([(image, 1.0) for image in stack[:3]], [("image", object), ("gain", object)])
    mixed = saved("mixed", c=cell, s={"inner": {"image": stack[5]}}, scans=scans)
    assert_refused(mixed, r"variable=.*s\.inner\.image")
    assert_reads(mixed, stack[1:2], variable="c{2}")
    assert_reads(mixed, stack[5:6], variable="s.inner.image")
    assert_reads(mixed, stack[:3], variable="scans.image")
    assert_reads(mixed, stack[2:3], variable="scans(3).image")


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("dtype", ["<i2", ">i2", "<f4", ">f8"])
def test_nifti(signed, tmp_path, name, kind, dtype):
    volumes = signed[:6].reshape(2, 3, *signed.shape[1:]).astype(dtype)
    header = kind.header_class(endianness=dtype[0])
    kind(volumes.T, np.eye(4), header, dtype=dtype).to_filename(tmp_path / name)
    assert_reads_only_whole(tmp_path / name, signed[:6])


def test_nifti_pairs_scales_and_single_slices(signed, tmp_path):
    nibabel.Nifti1Pair(signed.T, np.eye(4)).to_filename(tmp_path / "a.img")
    for paths in tmp_path, tmp_path / "a.img", sorted(tmp_path.iterdir()):
        assert_reads(paths, signed)
    nibabel.Nifti1Image(signed[0].T / 7, np.eye(4), dtype="i2").to_filename(tmp_path / "b.nii")
    assert_reads(tmp_path / "b.nii", [nibabel.load(tmp_path / "b.nii").get_fdata().T])


@pytest.mark.parametrize(("name", "compression"), [("a.mrc", None), ("a.map", None), ("a.mrc.gz", "gzip")])
@pytest.mark.parametrize("dtype", ["i1", "<i2", ">u2", "<f2", ">f4"])
def test_mrc(stack, tmp_path, name, compression, dtype):
    values = (stack // 2).astype(dtype)
    with mrcfile.new(tmp_path / name, values, compression=compression) as file:
        file.set_extended_header(np.zeros(100, "u1"))
    assert_reads(tmp_path, values)
    if name != "a.map":
        assert_reads_only_whole(tmp_path / name, values)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "u4", "f4", "f8"])
@pytest.mark.parametrize("compression", [None, "RICE_1", "GZIP_1", "GZIP_2", "HCOMPRESS_1"])
def test_fits(stack, tmp_path, dtype, compression):
    values = stack[:2].astype(dtype)
    unit = fits.CompImageHDU(values, compression_type=compression) if compression else fits.PrimaryHDU(values)
    unit.writeto(tmp_path / "a.fits")
    assert_reads_only_whole(tmp_path / "a.fits", fits.getdata(tmp_path / "a.fits"))


def test_fits_extensions_blanks_and_scales(signed, tmp_path):
    science = [fits.ImageHDU(image, name="SCI") for image in signed[:2]]
    errors = fits.ImageHDU(signed[2], name="ERR")
    errors.header.update(BLANK=-200, BSCALE=0.5, BZERO=10)
    path = tmp_path / "a.fits.gz"
    fits.HDUList([fits.PrimaryHDU(), science[0], errors, science[1]]).writeto(path)
    assert_refused(tmp_path, "variable=.*SCI.*ERR")
    assert_reads_only_whole(path, signed[:2], variable="SCI")
    assert np.isnan(fits.getdata(path, 2)).any()
    assert_reads(path, [fits.getdata(path, 2)], variable="2")


def dicom(values, photometric="MONOCHROME2", bits=12, **attributes):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.CTImageStorage
    dataset.PatientName = "Private^Person"
    dataset.ReferencedImageSequence = [pydicom.Dataset()]
    dataset.ReferencedImageSequence[0].Rows = 1
    dataset["ReferencedImageSequence"].is_undefined_length = True
    dataset.set_pixel_data(values, photometric, bits)
    dataset.update(attributes)
    return dataset


@pytest.mark.parametrize(
    "syntax",
    [
        uid.ImplicitVRLittleEndian,
        uid.ExplicitVRLittleEndian,
        uid.DeflatedExplicitVRLittleEndian,
        uid.RLELossless,
    ],
)
def test_dicom(stack, signed, tmp_path, syntax):
    colours = np.moveaxis(stack[:3], 0, -1)
    for dataset, expected in [(dicom(signed[:2]), signed[:2]), (dicom(colours, "RGB", 8), [luma(colours)])]:
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)
        assert_reads_only_whole(tmp_path / "a.dcm", expected)


def test_dicom_with_jpeg(stack, signed, tmp_path):
    def lossless(frame):
        return imagecodecs.jpeg8_encode(frame.view("u2") & 0xFFF, lossless=True, bitspersample=12)

    def wavelets(frame):
        return imagecodecs.jpeg2k_encode(frame, codecformat="j2k", reversible=True, bitspersample=12)

    for syntax, encode in [(uid.JPEGLosslessSV1, lossless), (uid.JPEG2000Lossless, wavelets)]:
        for values in signed[:2], stack[:2].astype("u2") * 16:
            dataset = dicom(values)
            dataset.PixelData = pydicom.encaps.encapsulate([bytes(encode(frame)) for frame in values], 2)
            dataset.file_meta.TransferSyntaxUID = syntax
            dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)
            assert_reads_only_whole(tmp_path / "a.dcm", values)


def test_a_dicom_frame_that_claims_a_huge_size_is_refused(signed, tmp_path):
    stream = bytearray(imagecodecs.jpeg2k_encode(signed[0], codecformat="j2k"))
    stream[8:16] = stream[24:32] = bytes([0, 0x10, 0, 0] * 2)  # the sides of the image and of its tile
    dataset = dicom(signed[0])
    dataset.PixelData = pydicom.encaps.encapsulate([bytes(stream)])
    dataset.file_meta.TransferSyntaxUID = uid.JPEG2000Lossless
    dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    assert_refused(tmp_path, "damaged")


def test_a_dicom_series_is_in_slice_order_without_its_padding_or_its_names(signed, tmp_path):
    for name, index in enumerate([3, 0, 5, 1, 4, 2]):
        geometry = {
            "ImagePositionPatient": [0, 2.5 * index - 4, 0],
            "ImageOrientationPatient": [1, 0, 0, 0, 0, -1],
        }
        dataset = dicom(signed[index], InstanceNumber=name, **geometry)
        dataset.add_new("PixelPaddingValue", "SS", -1000)
        dataset.add_new("PixelPaddingRangeLimit", "SS", -900)
        dataset.save_as(tmp_path / f"1.2.{name}", enforce_file_format=True)
    assert (signed[:6] <= -900).any()
    assert_reads(tmp_path, np.where(signed[:6] <= -900, np.nan, signed[:6]))
    assert "Private" not in repr(vars(mirate.estimate(tmp_path, model="gaussian", effort="quick")))


@needs_samples
def test_sample_files_read_as_their_own_libraries_read_them():
    for file in (SAMPLES / "formats/scientific").glob("*.map"):
        assert_reads(file, mrcfile.read(file))
    with h5py.File(SAMPLES / "formats/scientific/tooth.h5") as file:
        assert_reads(file.filename, file["exchange/data"], variable="exchange/data")
    slices = [pydicom.dcmread(file) for file in (SAMPLES / "volumes/ct-phantom").iterdir()]
    slices.sort(key=lambda dataset: dataset.ImagePositionPatient[2])
    assert_reads(SAMPLES / "volumes/ct-phantom", [dataset.pixel_array for dataset in slices])
