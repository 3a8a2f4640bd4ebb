"""Colour and volumes, from arrays and from files."""

import numpy as np
import pytest
from PIL import Image

import mirate

CHEAP = {"model": "gaussian", "effort": "quick", "radius": 1}


def film(frames=12, side=48):
    steps = np.random.default_rng(0).normal(0, 3, (frames, side, side))
    steps[0] *= 8
    return (128 + steps.cumsum(0)).round().clip(0, 255).astype("u1")


def colour():
    return np.stack([film(3, 64).transpose(1, 2, 0)[:, :, order] for order in ([0, 1, 2], [2, 1, 0])])


def test_channels_are_named_in_any_way():
    images = colour()
    whole = mirate.estimate(images, channel="all", **CHEAP)
    assert [figures["channel"] for figures in whole.channels] == [1, 0, 2]
    assert whole.bits_per_sample == pytest.approx(whole.bits_per_pixel / 3)
    assert whole.across_channels > 4
    for channel in ("g,r,b", ["g", "r", "b"], (1, 0, 2), np.array([1, 0, 2])):
        assert mirate.estimate(images, channel=channel, **CHEAP).redundancy == whole.redundancy
    with pytest.raises(mirate.MirateError, match="listed twice"):
        mirate.estimate(images, channel=[0, "r"])


def test_channels_are_read_along_the_last_axis_and_opacity_is_not_one(tmp_path):
    image = colour()[0]
    Image.fromarray(image).convert("RGBA").save(tmp_path / "a.png")
    assert np.array_equal(mirate.read(tmp_path, channel="all")[0], image)
    assert np.array_equal(
        mirate.read(image.transpose(2, 0, 1), axes="cyx", channel=[2, 0])[0], image[..., ::2]
    )
    assert 'channel="all"' in mirate.estimate(colour(), **CHEAP).warnings[0]


def test_a_folder_of_slices_is_read_by_the_numbers_in_their_names(tmp_path):
    frames = film()
    for number, frame in enumerate(frames):
        Image.fromarray(frame).save(tmp_path / f"frame{number}.png")
    of_stack = mirate.estimate(frames, volume=True, **CHEAP)
    assert of_stack.images == 1
    for images in (tmp_path, sorted(tmp_path.iterdir()), list(frames)):
        assert mirate.estimate(images, volume=True, **CHEAP).redundancy == of_stack.redundancy
    assert any("volume=True" in warning for warning in mirate.estimate(frames, **CHEAP).warnings)


def test_models_draw_and_map_their_planes():
    of_colour = mirate.fit(colour(), channel="all", **CHEAP)
    assert of_colour.sample(20, 10).shape == (10, 20, 3)
    assert of_colour.surprise(colour()[0]).shape == (64, 64)
    with pytest.raises(mirate.MirateError, match="3 channels were expected"):
        of_colour.score(colour(), channel="r")

    of_film = mirate.fit(film(), volume=True, **CHEAP)
    assert of_film.sample(20, 10, slices=4).shape == (4, 10, 20)
    assert len(of_film.surprise(film())) == 12


def test_each_channel_and_slice_adds_its_noise():
    counts = np.random.default_rng(0).poisson([10, 40], (2, 8, 64, 64, 2))
    options = {"axes": "nzyxc", "channel": "all", "volume": True, "model": "gaussian", "effort": "quick"}
    entropy = sum(0.5 * np.log2(2 * np.pi * np.e * light) - 0.12 / light for light in (10, 40))
    for noise in ("poisson", "repeats"):
        result = mirate.estimate(counts, noise=noise, **options)
        assert result.noise_entropy == pytest.approx(entropy, abs=0.05)
        assert result.information < 0.06
        assert result.redundancy_ceiling == pytest.approx(result.redundancy + result.information)
        assert len(result.noise) == 2
    with pytest.raises(mirate.MirateError, match="shorter than the noise"):
        mirate.estimate(counts, noise="gaussian:9", **options)
