"""Writes a folder of files in each format, and times the usual Python reader on them.

Usage: formats.py FOLDER. Each line of the output has a name, a folder, a reader and its seconds.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped]
import mrcfile  # type: ignore[import-untyped]
import nibabel
import numpy as np
import pydicom
import scipy.io  # type: ignore[import-untyped]
import tifffile
from astropy.io import fits  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image
from timing import fastest

FILES = 4
SHAPE = (16, 512, 512)

Stack = NDArray[Any]


@dataclass
class Format:
    name: str
    extension: str
    write: Callable[[Path, Stack], object]
    reader: str
    read: Callable[[Path], object]


def texture(seed: int) -> Stack:
    """Smooth 12-bit images with noise."""
    random = np.random.default_rng(seed)
    smooth = random.normal(size=SHAPE).cumsum(1).cumsum(2)
    return np.asarray(np.clip(2000 + smooth + random.normal(0, 8, SHAPE), 0, 4095), np.uint16)


def write_colour(path: Path, stack: Stack) -> None:
    channels = (stack[:12] >> 4).astype(np.uint8).reshape(3, -1, SHAPE[2])
    Image.fromarray(np.moveaxis(channels, 0, -1)).save(path, quality=90, method=0)


def read_grey(path: Path) -> object:
    image = Image.open(path)
    return np.asarray(image.convert("L") if image.mode == "RGB" else image)


def write_tall(path: Path, stack: Stack) -> None:
    Image.fromarray(stack.reshape(-1, SHAPE[2])).save(path, compress_level=1)


def write_hdf5(path: Path, stack: Stack, **options: object) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=stack, **options)


def read_hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return file["x"][...]


def write_nifti(path: Path, stack: Stack) -> None:
    images: Any = nibabel
    images.Nifti1Image(stack.T, np.eye(4)).to_filename(path)


def read_nifti(path: Path) -> object:
    image: Any = nibabel.load(path, mmap=False)
    return np.asarray(image.dataobj)


def write_dicom(path: Path, stack: Stack) -> None:
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(stack, "MONOCHROME2", 12)
    dataset.save_as(path, enforce_file_format=True)


def tiff(name: str, compression: str | None = None, tile: tuple[int, int] | None = None) -> Format:
    write = partial(tifffile.imwrite, compression=compression, predictor=bool(compression), tile=tile)
    return Format(name, "tif", write, "tifffile", partial(tifffile.imread, maxworkers=1))


def pillow(name: str, extension: str, write: Callable[[Path, Stack], object]) -> Format:
    return Format(name, extension, write, "Pillow", read_grey)


def astropy(name: str, write: Callable[[Path, Stack], object]) -> Format:
    return Format(name, "fits", write, "astropy", partial(fits.getdata, memmap=False))


FORMATS = [
    pillow("PNG, 16-bit", "png", write_tall),
    pillow("PGM, 16-bit", "pgm", write_tall),
    pillow("JPEG, colour", "jpg", write_colour),
    pillow("WebP, colour", "webp", write_colour),
    pillow("BMP, colour", "bmp", write_colour),
    tiff("TIFF"),
    tiff("TIFF, Deflate", compression="zlib"),
    tiff("TIFF, LZW tiles", compression="lzw", tile=(256, 256)),
    tiff("TIFF, Zstandard", compression="zstd"),
    Format("NumPy", "npy", np.save, "NumPy", np.load),
    Format("NumPy, compressed", "npz", np.savez_compressed, "NumPy", lambda path: np.load(path)["arr_0"]),
    Format(
        "MATLAB 7",
        "mat",
        lambda path, stack: scipy.io.savemat(path, {"x": stack.reshape(2048, -1)}, do_compression=True),
        "SciPy",
        scipy.io.loadmat,
    ),
    Format("HDF5", "h5", write_hdf5, "h5py", read_hdf5),
    Format("HDF5, gzip", "h5", partial(write_hdf5, compression="gzip", shuffle=True), "h5py", read_hdf5),
    Format("NIfTI", "nii", write_nifti, "NiBabel", read_nifti),
    Format("NIfTI, gzip", "nii.gz", write_nifti, "NiBabel", read_nifti),
    Format("MRC", "mrc", mrcfile.write, "mrcfile", mrcfile.read),
    Format(
        "MRC, float",
        "mrc",
        lambda path, stack: mrcfile.write(path, stack / np.float32(7)),
        "mrcfile",
        mrcfile.read,
    ),
    astropy("FITS", fits.writeto),
    astropy("FITS, Rice tiles", lambda path, stack: fits.CompImageHDU(stack).writeto(path)),
    Format("DICOM", "dcm", write_dicom, "pydicom", lambda path: pydicom.dcmread(path).pixel_array),
]


def measure(form: Format, folder: Path, stack: Stack) -> float:
    folder.mkdir()
    paths = [folder / f"{index}.{form.extension}" for index in range(FILES)]
    form.write(paths[0], stack)
    for path in paths[1:]:
        path.write_bytes(paths[0].read_bytes())
    return fastest(lambda: [form.read(path) for path in paths])


if __name__ == "__main__":
    stack = texture(0)
    for index, form in enumerate(FORMATS):
        folder = Path(sys.argv[1]) / str(index)
        print(form.name, folder, form.reader, measure(form, folder, stack), sep="\t")
