"""Pictures, NumPy's and MATLAB's archives, and folders, against independent encoders and decoders."""

import imagecodecs
import numpy as np
import png
import pytest
import scipy.io
from PIL import Image
from reading import SAMPLES, assert_reads, assert_reads_only_whole, assert_refused, luma, needs_samples

import mirate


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


@pytest.mark.parametrize("lossless", [False, True])
def test_webp(stack, tmp_path, lossless):
    Image.fromarray(np.moveaxis(stack[:3], 0, -1)).save(tmp_path / "a.webp", lossless=lossless)
    assert_reads_only_whole(tmp_path / "a.webp", [luma(np.array(Image.open(tmp_path / "a.webp")))])


@pytest.mark.parametrize("width", [141, 142, 144])
def test_bmp(stack, tmp_path, width):
    colours = np.moveaxis(stack[:3, :, :width], 0, -1)
    Image.fromarray(colours).save(tmp_path / "a.bmp")
    assert_reads_only_whole(tmp_path / "a.bmp", [luma(colours)])


def test_12_bit_jpeg(stack, tmp_path):
    content = imagecodecs.jpeg8_encode(stack[0].astype("u2") * 16, bitspersample=12)
    (tmp_path / "a.jpg").write_bytes(content)
    assert_reads_only_whole(tmp_path / "a.jpg", [imagecodecs.jpeg8_decode(content)])


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_the_frames_of_an_animation_are_not_dropped_in_silence(stack, tmp_path, name):
    Image.fromarray(stack[0]).save(tmp_path / name, save_all=True, append_images=[Image.fromarray(stack[1])])
    assert_refused(tmp_path, "animated")


def test_files_that_look_like_data_are_counted(stack, tmp_path):
    for name in ["a.nrrd", "b.nrrd", "c.zip", "notes.txt"]:
        (tmp_path / name).write_text("content")
    assert_refused(tmp_path, "3 files that look like data")
    np.save(tmp_path / "images.npy", stack)
    (tmp_path / "broken.png").symlink_to("absent")
    result = mirate.estimate(tmp_path, model="gaussian", effort="quick", skip_unreadable=True)
    assert "3 files that look like data were passed over (2 .nrrd, 1 .zip)." in result.warnings
    assert any("broken.png" in warning for warning in result.warnings)
    assert_reads([tmp_path / "broken.png", tmp_path / "images.npy"], stack, skip_unreadable=True)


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


@needs_samples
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
