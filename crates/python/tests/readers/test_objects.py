"""Images as other Python libraries hold them."""

import dask.array
import numpy as np
import pandas
import pytest
import xarray
from PIL import Image
from reading import assert_reads, assert_refused, luma

import mirate


@pytest.fixture
def colours(stack):
    return np.moveaxis(stack[:3], 0, -1)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr", "I", "F"])
def test_a_pillow_image_equals_its_file(stack, colours, tmp_path, mode):
    image = Image.fromarray(colours).convert(mode)
    if mode.endswith("A"):
        image.putalpha(Image.fromarray(stack[3] // 64))
    image.save(tmp_path / "a.tif")
    assert_reads(image, mirate.read(tmp_path))


@pytest.mark.parametrize("mode", ["L", "P", "RGB"])
def test_a_pillow_image_keeps_its_transparent_colour(colours, tmp_path, mode):
    image = Image.fromarray(colours).convert(mode)
    image.save(tmp_path / "a.png", transparency=image.getpixel((0, 0)))
    assert np.isnan(mirate.read(tmp_path)[0][0, 0])
    assert_reads(Image.open(tmp_path / "a.png"), mirate.read(tmp_path))


def test_a_pillow_image_gives_all_its_frames(stack, tmp_path):
    first, *others = map(Image.fromarray, stack)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    image = Image.open(tmp_path / "a.tif")
    image.seek(2)
    assert_reads(image, stack)
    assert image.tell() == 2


def test_xarray_s_dimensions_name_the_axes(stack, colours):
    assert_reads(xarray.DataArray(np.moveaxis(stack, 0, 1), dims=["lat", "time", "lon"]), stack)
    assert_reads(xarray.DataArray(stack[:3], dims=["rgb", "y", "x"]), [luma(colours)])
    bands = xarray.DataArray(stack[:3], dims=["band", "y", "x"])
    assert_refused(bands, "channel=")
    assert_reads(bands, stack[1:2], channel=1)


def test_masks_hide_pixels_and_change_no_others(stack, colours):
    masked = dask.array.ma.masked_less(dask.array.from_array(stack), 99)
    assert_reads(masked, np.where(stack < 99, np.nan, stack))
    masked = np.ma.masked_array(colours)
    masked[0, 0, 1] = np.ma.masked
    expected = luma(colours).astype(float)
    expected[0, 0] = np.nan
    assert_reads(masked, [expected])


def test_a_series_or_array_of_paths(stack, tmp_path):
    paths = [tmp_path / f"{index}.png" for index in range(2)]
    for path, image in zip(paths, stack, strict=False):
        Image.fromarray(image).save(path)
    for collection in pandas.Series(paths), pandas.Series(map(str, paths)), np.array(list(map(str, paths))):
        assert_reads(collection, stack[:2])


def test_torch_tensors(stack):
    torch = pytest.importorskip("torch")
    assert_reads(torch.tensor(stack, dtype=torch.bfloat16, requires_grad=True), stack)
