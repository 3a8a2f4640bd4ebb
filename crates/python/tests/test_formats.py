"""Our readers against files from independent encoders and decoders."""

import os
from pathlib import Path

import numpy as np
import png
import pytest
import scipy.io
import tifffile
from PIL import Image

import mirate

SAMPLES = Path(os.environ.get("MIRATE_DATA", "absent")).parent


@pytest.fixture(scope="module")
def stack():
    return np.stack([image[100:228, 100:244] for image in mirate.demo()])


def luma(colours):
    return (colours[..., :3].astype(int) @ [299, 587, 114] + 500) // 1000


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"byteorder": ">"},
        {"bigtiff": True, "compression": "zlib"},
        {"tile": (48, 64)},
        {"rowsperstrip": 7},
    ],
)
def test_tiff_stacks(stack, tmp_path, dtype, layout):
    values = (stack // 2 - (0 if dtype[0] == "u" else 60.0)).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="minisblack", **layout)
    assert np.array_equal(mirate.read(tmp_path), values)


def test_other_kinds_of_tiff(stack, tmp_path):
    def written(values, **options):
        tifffile.imwrite(tmp_path / "a.tif", values, **options)
        return mirate.read(tmp_path / "a.tif")

    colours = np.moveaxis(stack[:3], 0, -1)
    assert np.array_equal(
        written(colours, photometric="rgb", compression="zlib", predictor=True), [luma(colours)]
    )
    assert np.array_equal(written(stack[:3], photometric="rgb", planarconfig="separate"), [luma(colours)])
    assert np.array_equal(written(stack[0], photometric="miniswhite"), stack[:1])
    assert np.array_equal(written(stack[0, :, :101] > 99), stack[:1, :, :101] > 99)
    assert np.array_equal(written(stack, imagej=True), stack)
    Image.fromarray(stack[0]).save(tmp_path / "b.tif", compression="tiff_lzw")
    assert np.array_equal(mirate.read(tmp_path / "b.tif"), stack[:1])


@pytest.mark.parametrize("layout", [{}, {"byteorder": ">"}, {"bigtiff": True, "compression": "zlib"}])
def test_a_tiff_palette_gives_its_colours(stack, tmp_path, layout):
    for colours in [np.outer(range(256), [0, 1, 0]), np.random.default_rng(0).integers(256, size=(256, 3))]:
        colormap = 257 * colours.T.astype("u2")
        tifffile.imwrite(tmp_path / "a.tif", stack, photometric="palette", colormap=colormap, **layout)
        assert np.array_equal(mirate.read(tmp_path), luma(colours[stack]))


def test_palettes_as_pillow_and_imagej_save_them(stack, tmp_path):
    for count, channels in [(5, [0, 1, 2]), (256, [0, 1, 2]), (256, [0, 0, 0])]:
        image = Image.fromarray(np.moveaxis(stack[channels], 0, -1)).quantize(count)
        image.save(tmp_path / "a.tif", compression="tiff_lzw")
        assert np.array_equal(mirate.read(tmp_path), [luma(np.array(image.convert("RGB")))])
    green = np.outer([0, 256, 0], range(256)).astype("u2")
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, colormap=green, metadata={"axes": "ZYX"})
    assert np.array_equal(mirate.read(tmp_path), stack)
    tifffile.imwrite(tmp_path / "a.tif", stack[0], imagej=True, colormap=green * 37)
    with pytest.raises(mirate.MirateError, match="Grays"):
        mirate.read(tmp_path)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u2", "i4", "u4", "i8", "f4", "f8"])
def test_matlab_and_numpy_archives(stack, tmp_path, dtype, compressed):
    values = stack.astype(dtype)
    scipy.io.savemat(
        tmp_path / "a.mat", {"note": "text", "gain": 2.0, "x": values}, do_compression=compressed
    )
    (np.savez_compressed if compressed else np.savez)(
        tmp_path / "b.npz", np.asfortranarray(values), labels=range(7)
    )
    assert np.array_equal(mirate.read(tmp_path), [*values, *values])


def test_one_set_of_pictures_gives_one_answer_however_it_is_saved(stack, tmp_path):
    versions = [
        (stack, "png"),
        (stack, "bmp"),
        (stack.astype("u2") * 257, "png"),
        (np.round(stack * (4095 / 255)).astype("u2"), "pgm"),
        ((stack / 255).astype("f4"), "tif"),
        (stack.astype("i4") - 128, "tif"),
        (np.repeat(stack[..., None], 3, axis=-1), "ppm"),
    ]
    answers = []
    for number, (images, extension) in enumerate(versions):
        (folder := tmp_path / str(number)).mkdir()
        for index, image in enumerate(images):
            Image.fromarray(image).save(folder / f"{index}.{extension}")
        answers.append(mirate.estimate(folder, effort="quick").redundancy)
    assert np.ptp(answers) < 0.025


def test_mixed_depths_are_refused(stack, tmp_path):
    Image.fromarray(stack[0]).save(tmp_path / "a.png")
    Image.fromarray(stack[1].astype("u2") * 257).save(tmp_path / "b.png")
    with pytest.raises(mirate.MirateError, match=r"mixed bit depths.*a\.png is 8-bit.*b\.png is 16-bit"):
        mirate.estimate(tmp_path)


@pytest.mark.skipif(not (SAMPLES / "formats").is_dir(), reason="no sample files beside MIRATE_DATA")
def test_sample_files_read_as_other_decoders_read_them():
    files = sorted((SAMPLES / "formats").rglob("*.png"))
    assert files
    for file in files:
        width, height, rows, info = png.Reader(bytes=file.read_bytes()).read()
        stored = np.array([list(row) for row in rows]).reshape(height, width, -1)
        if stored.shape[-1] == 1 and not info["greyscale"]:
            stored = np.array([(*colour, 255)[:4] for colour in info["palette"]])[stored[..., 0]]
        expected = (luma(stored) if stored.shape[-1] > 2 else stored[..., 0]).astype(float)
        if stored.shape[-1] % 2 == 0:
            expected[stored[..., -1] == 0] = np.nan
        elif "transparent" in info:
            expected[(stored == info["transparent"]).all(axis=-1)] = np.nan
        assert np.array_equal(mirate.read(file)[0], expected, equal_nan=True), file.name
    for file in SAMPLES.rglob("*.imc"):
        assert np.array_equal(mirate.read(file)[0], np.fromfile(file, ">u2").reshape(1024, 1536))


@pytest.mark.parametrize(("flavour", "axes"), [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CZYX")])
def test_the_channels_of_a_hyperstack_are_never_pooled(stack, tmp_path, flavour, axes):
    values = stack[:6].reshape(3, 2, *stack.shape[1:])
    tifffile.imwrite(
        tmp_path / "a.tif", values, photometric="minisblack", metadata={"axes": axes}, **{flavour: True}
    )
    with pytest.raises(mirate.MirateError, match="--channel"):
        mirate.read(tmp_path)
    assert np.array_equal(mirate.read(tmp_path, channel=1), values.take(1, axes.index("C")))
    assert np.array_equal(mirate.read(tmp_path, axes="nyx"), stack[:6])


def test_frames_that_cannot_be_reached_are_not_dropped_in_silence(stack, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", stack, truncate=True)
    tifffile.imwrite(tmp_path / "b.tif", stack, volumetric=True)
    Image.fromarray(stack[0]).save(
        tmp_path / "c.png", save_all=True, append_images=[Image.fromarray(stack[1])]
    )
    for name, cause in [("a.tif", "only the first"), ("b.tif", "volumetric"), ("c.png", "animated")]:
        with pytest.raises(mirate.MirateError, match=cause):
            mirate.read(tmp_path / name)
