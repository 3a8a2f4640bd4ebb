"""TIFF, against files that tifffile and Pillow write."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image
from reading import SAMPLES, assert_reads, assert_reads_only_whole, assert_refused, luma, needs_samples

import mirate

NODATA = 42113


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"byteorder": ">"},
        {"bigtiff": True, "compression": "zlib"},
        {"tile": (48, 64)},
        {"rowsperstrip": 7},
        {"compression": "lzw", "predictor": True, "tile": (32, 32), "byteorder": ">"},
        {"compression": "zstd"},
        {"compression": "lzma"},
        {"compression": "packbits"},
    ],
)
def test_stacks(stack, path, dtype, layout):
    values = (stack[:2] // 2 - (0 if dtype[0] == "u" else 60.0)).astype(dtype)
    tifffile.imwrite(path, values, photometric="minisblack", **layout)
    assert_reads_only_whole(path, values)


@pytest.mark.parametrize("layout", [{}, {"tile": (48, 64)}, {"compression": "zlib", "predictor": True}])
@pytest.mark.parametrize("planar", [False, True])
def test_extra_bands(stack, path, layout, planar):
    bands = stack[:4]
    colours = np.moveaxis(bands, 0, -1)

    def write(**options):
        config = "separate" if planar else "contig"
        tifffile.imwrite(path, bands if planar else colours, planarconfig=config, **options, **layout)

    write(photometric="rgb", extrasamples=["unspecified"])
    assert_reads(path, [luma(colours)])
    assert_reads(path, bands[3:], channel=3)
    write(photometric="minisblack")
    assert_refused(path, "4 channels.*channel=")
    assert_reads(path, bands[1:2], channel=1)
    assert_reads(path, bands, axes="nyx")


def test_other_kinds(stack, path):
    tifffile.imwrite(path, stack[0], photometric="miniswhite")
    assert_reads(path, stack[:1])
    tifffile.imwrite(path, stack[0, :, :101] > 99)
    assert_reads(path, stack[:1, :, :101] > 99)
    tifffile.imwrite(path, stack[0].astype("u2") * 16, bitspersample=12)
    assert_reads(path, stack[:1].astype("u2") * 16)
    tifffile.imwrite(path, np.moveaxis(stack[:3], 0, -1), compression="jpeg")
    assert_reads(path, [luma(tifffile.imread(path))])
    tifffile.imwrite(path, stack, volumetric=True)
    assert_refused(path, "volumetric")


@pytest.mark.parametrize("layout", [{}, {"byteorder": ">"}, {"bigtiff": True, "compression": "zlib"}])
def test_a_palette_gives_its_colours(stack, path, layout):
    for colours in [np.outer(range(256), [0, 1, 0]), np.random.default_rng(0).integers(256, size=(256, 3))]:
        colormap = 257 * colours.T.astype("u2")
        tifffile.imwrite(path, stack, photometric="palette", colormap=colormap, **layout)
        assert_reads(path, luma(colours[stack]))


def test_palettes_as_pillow_and_imagej_save_them(stack, path):
    for count, channels in [(5, [0, 1, 2]), (256, [0, 1, 2]), (256, [0, 0, 0])]:
        image = Image.fromarray(np.moveaxis(stack[channels], 0, -1)).quantize(count)
        image.save(path, compression="tiff_lzw")
        assert_reads(path, [luma(np.array(image.convert("RGB")))])
    green = np.outer([0, 256, 0], range(256)).astype("u2")
    tifffile.imwrite(path, stack, imagej=True, colormap=green, metadata={"axes": "ZYX"})
    assert_reads(path, stack)
    tifffile.imwrite(path, stack[0], imagej=True, colormap=green * 37)
    assert_refused(path, "Grays")


def test_missing_pixels(stack, path):
    image = stack[0]
    expected = image.astype(float)
    expected[:64] = np.nan

    tiles = [b""] * 3 + [zlib.compress(image[64:, left : left + 48].tobytes()) for left in (0, 48, 96)]
    tifffile.imwrite(path, iter(tiles), shape=image.shape, dtype="u1", tile=(64, 48), compression="zlib")
    assert_reads(path, [expected])

    with tifffile.TiffWriter(path) as writer:
        writer.write(image, metadata=None)
        writer.write(~np.isnan(expected), metadata=None, subfiletype=4, photometric="mask")
        writer.write(image[::2, ::2], metadata=None, subfiletype=1)
    assert_reads(path, [expected])

    filled = np.nan_to_num(expected, nan=np.finfo("f4").min).astype("f4")
    tifffile.imwrite(path, filled, extratags=[(NODATA, "s", 0, "-3.40282e+38")])
    assert_reads(path, [expected])
    assert_reads(path, [filled], nodata="none")
    assert_reads(path, [np.where(np.isin(image, [90, 91]), np.nan, expected)], nodata=[90, 91])


@pytest.mark.parametrize(
    ("flavour", "axes"), [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CZYX"), ("shaped", "TCYX")]
)
def test_the_channels_of_a_hyperstack_are_never_pooled(stack, path, flavour, axes):
    values = stack[:6].reshape(3, 2, *stack.shape[1:])
    tifffile.imwrite(path, values, photometric="minisblack", metadata={"axes": axes}, **{flavour: True})
    assert_refused(path, 'channel=.*axes="nyx"')
    assert_reads_only_whole(path, values.take(1, axes.index("C")), channel=1)
    assert_reads(path, stack[:6], axes="nyx")
    assert_reads(path, values[:, 0], axes="ncyx", channel=0)


def test_stacks_with_only_their_first_page_indexed(stack, path):
    for options in [{}, {"imagej": True, "byteorder": ">"}]:
        tifffile.imwrite(path, stack.astype("u2") * 3, truncate=True, **options)
        assert_reads_only_whole(path, stack.astype("u2") * 3)

    # MetaMorph's tag has six numbers for each plane, and the number of planes as its count.
    tags = [(33628, "I", 2, (0, 0)), (33629, "2I", 9, [1, 1, 2451545, 0, 2451545, 0] * 3)]
    tifffile.imwrite(path, stack[0], metadata=None, extratags=tags)
    content = path.read_bytes().replace(struct.pack("<HHI", 33629, 5, 9), struct.pack("<HHI", 33629, 5, 3))
    path.write_bytes(content + stack[1:3].tobytes())
    assert_reads_only_whole(path, tifffile.imread(path))


def test_imagej_in_latin_1_and_plain_stacks(stack, path):
    description = b"ImageJ=1.45s\nimages=6\nchannels=2\nslices=3\nunit=\xb5m\n"
    tifffile.imwrite(path, stack[:6], metadata=None, description=description)
    assert_reads(path, stack[1:6:2], channel=1)
    for flavour in ["imagej", "ome"]:
        tifffile.imwrite(path, stack, **{flavour: True})
        assert_reads(path, stack)


def test_ome_across_files_and_series(stack, tmp_path):
    values = stack[:6].reshape(2, 3, *stack.shape[1:])
    planes = "".join(
        f'<TiffData FirstC="{c}" FirstZ="{z}" IFD="{z}">'
        f'<UUID FileName="{c}.ome.tif">urn:uuid:{c}</UUID></TiffData>'
        for c in range(2)
        for z in range(3)
    )
    for c in range(2):
        xml = (
            '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"'
            f' UUID="urn:uuid:{c}">'
            '<Image><Pixels DimensionOrder="XYCZT" SizeX="144" SizeY="128" SizeC="2" SizeZ="3" SizeT="1">'
            f"{planes}</Pixels></Image></OME>"
        )
        options = {"description": xml, "metadata": None, "photometric": "minisblack"}
        tifffile.imwrite(tmp_path / f"{c}.ome.tif", values[c], **options)
    assert_refused(tmp_path, "2 channels")
    assert_reads(tmp_path, values[1], channel=1)

    with tifffile.TiffWriter(tmp_path / "series.ome.tif") as writer:
        for series in values, values[:, :2]:
            writer.write(series, photometric="minisblack", metadata={"axes": "CZYX"})
    assert_reads(tmp_path / "series.ome.tif", [*values[1], *values[1, :2]], channel=1)


def channels_by_tifffile(page):
    """Each channel of a page, with NaN where its alpha or its no-data tag hides it."""
    stored = np.moveaxis(np.atleast_3d(page.asarray()), page.axes.find("S"), 0)
    values = stored.astype(float)
    if NODATA in page.tags:
        nodata = float(page.tags[NODATA].value)
        values[np.isclose(values, nodata, rtol=1e-6 * (stored.dtype.kind == "f"), atol=0)] = np.nan
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
        colours = page.colormap >> (8 if page.colormap.max() > 255 else 0)
        return np.where(np.isnan(values[0]), np.nan, colours[:, stored[0].astype(int)])
    if page.extrasamples and page.extrasamples[-1] != tifffile.EXTRASAMPLE.UNSPECIFIED:
        values[:-1, stored[-1] == 0] = np.nan
    return np.where(np.isfinite(values), values, np.nan)


@needs_samples
def test_sample_files_read_as_tifffile_reads_them():
    files = sorted((SAMPLES / "formats/tiff").rglob("*.tif*"))
    files += [
        file for folder in ["volumes", "video", "multichannel"] for file in (SAMPLES / folder).glob("*.tif")
    ]
    refused = []
    for file in files:
        with tifffile.TiffFile(file) as tiff:
            pages = [channels_by_tifffile(page) for page in tiff.pages if not page.subfiletype & 5]
            for mask in (page for page in tiff.pages if page.subfiletype == tifffile.FILETYPE.MASK):
                pages[0][:, mask.asarray() == 0] = np.nan
            if tiff.series[0].axes.startswith("C") and len(pages) > 1:
                pages = [np.concatenate(pages)]
        try:
            for channel, expected in enumerate(zip(*pages, strict=True)):
                np.testing.assert_array_equal(mirate.read(file, channel=channel), expected, file.name)
        except mirate.MirateError as error:
            refused.append(str(error))
    assert not any("damaged" in message for message in refused), refused
    assert len(refused) <= 0.05 * len(files), refused
