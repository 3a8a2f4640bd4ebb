"""The functions that start from images."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._images import Images, from_native, to_native
from ._model import Model
from ._options import Reading, Settings, reading_json, settings_json
from ._results import Comparison, Estimate, fields_of
from ._work import work

if TYPE_CHECKING:
    from typing_extensions import Unpack


def estimate(images: Images, **options: Unpack[Settings]) -> Estimate:
    """A lower bound on the redundancy of images, scored on held-out pixels.

    The options are those of the command, and have its defaults:

    model
        One name or several, such as "gsm" or "network". An unknown name raises an error that lists all.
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
        result = _native.estimate(to_native(images), settings_json(options), running)
    return Estimate(**fields_of(result))


def compare(a: Images, b: Images, *, paired: bool = False, **options: Unpack[Settings]) -> Comparison:
    """Whether two sets of images differ in redundancy. The options are those of `estimate`.

    With ``paired``, files are matched by name and arrays by position.
    """
    with work(options) as running:
        results = _native.compare(to_native(a), to_native(b), paired, settings_json(options), running)
    comparison, estimate_a, estimate_b = map(fields_of, results)
    comparison["a"] = Estimate(**estimate_a)
    comparison["b"] = Estimate(**estimate_b)
    return Comparison(**comparison)


def fit(images: Images, **options: Unpack[Settings]) -> Model:
    """A model fitted to all the images. The options are those of `estimate`."""
    with work(options) as running:
        return Model(_native.fit(to_native(images), settings_json(options), running))


def read(images: Images, **options: Unpack[Reading]) -> list[NDArray[np.float64]]:
    """Each image in grey with its stored values, and NaN for missing pixels.

    channel
        "r", "g", "b" or a number from 0, in place of the luma of colour images.
    nodata
        A stored value that marks missing pixels, or several; or "none", to take every value as data.
    axes
        One letter for each axis of an array, such as "yxn": rows, columns, images; "c" is channels.
    variable
        The array to read from .npz, .mat, HDF5, NetCDF and FITS files.
    raw
        The size and type of headerless files, such as "640x480:u16le".
    skip_unreadable
        Whether to leave out files that cannot be used, in place of raising an error.
    """
    with work(options) as running:
        stored = _native.read(to_native(images), reading_json(options), running)
    return [from_native(pixels, np.float64) for pixels in stored]


def demo() -> list[NDArray[np.uint8]]:
    """The built-in grey photographs, which are CC0 or in the public domain."""
    with work({"progress": False}) as running:
        stored = _native.read(None, "{}", running)
    return [from_native(pixels, np.float64).astype(np.uint8) for pixels in stored]
