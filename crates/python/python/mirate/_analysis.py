"""The functions that start from images."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._images import Images, from_native, to_native
from ._model import Model
from ._options import Reading, Settings, reading_json, settings_json, work
from ._results import Comparison, Estimate, with_tuples

if TYPE_CHECKING:
    from typing_extensions import Unpack


def estimate(images: Images, **options: Unpack[Settings]) -> Estimate:
    """A lower bound on the redundancy of images, scored on held-out pixels.

    The options are those of the command, and have its defaults:

    model
        One or more of "gaussian", "gsm", "conditional-gsm", "mcgsm" and "network".
    effort
        "quick", "standard" or "thorough".
    radius, transform, seed
        The neighbourhood's radius; "auto", "log", "rank" or "none"; the root of all randomness.
    channel, nodata, axes, variable, raw, skip_unreadable
        How images are read; see `read`.
    threads, progress
        The number of threads; a bool, or a function of the stage and the share of it that is done.

    Raises `MirateError` if the images or options cannot be used, and `OSError` if a path cannot.
    """
    with work(options) as running:
        result, text = _native.estimate(to_native(images), settings_json(options), running)
    return Estimate(text, **with_tuples(json.loads(result)))


def compare(a: Images, b: Images, *, paired: bool = False, **options: Unpack[Settings]) -> Comparison:
    """Whether two sets of images differ in redundancy. The options are those of `estimate`.

    With ``paired``, files are matched by name and arrays by position.
    """
    with work(options) as running:
        result, (text, *texts) = _native.compare(
            to_native(a), to_native(b), paired, settings_json(options), running
        )
    values = with_tuples(json.loads(result))
    for key, estimate_text in zip("ab", texts, strict=True):
        values[key] = Estimate(estimate_text, **with_tuples(values[key]))
    return Comparison(text, **values)


def fit(images: Images, **options: Unpack[Settings]) -> Model:
    """A model fitted to all the images. The options are those of `estimate`."""
    with work(options) as running:
        return Model(_native.fit(to_native(images), settings_json(options), running))


def read(images: Images, **options: Unpack[Reading]) -> list[NDArray[np.float64]]:
    """Each image in grey with its stored values, and NaN for missing pixels.

    channel
        "r", "g", "b" or a number from 0, in place of the luma of colour images.
    nodata
        A stored value that marks missing pixels.
    axes
        One letter for each axis of an array, such as "yxn": rows, columns, images; "c" is channels.
    variable
        The array to read from .npz and .mat files.
    raw
        The size and type of headerless files, such as "640x480:u16le".
    skip_unreadable
        Whether to leave out files that cannot be used, in place of raising an error.
    """
    with work(options) as running:
        pictures = _native.read(to_native(images), reading_json(options), running)
    return [from_native(pixels, np.float64) for pixels in pictures]


def demo() -> list[NDArray[np.uint8]]:
    """The built-in grey photographs, which are CC0 or in the public domain."""
    with work({"progress": False}) as running:
        return [
            from_native(pixels, np.float64).astype(np.uint8) for pixels in _native.read(None, "{}", running)
        ]
