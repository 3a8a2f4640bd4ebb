"""The functions that start from one set of images."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._files import paths
from ._images import Images, from_native, to_native
from ._model import Model
from ._options import (
    Estimating,
    Reading,
    Settings,
    check_keys,
    labels_of_one_set,
    reading_json,
    settings_json,
)
from ._results import Benchmark, Estimate, Inspection, fields_of, with_tuples
from ._work import work

if TYPE_CHECKING:
    from typing_extensions import Unpack


def estimate(images: Images, **options: Unpack[Estimating]) -> Estimate:
    """A lower bound on the redundancy of images, scored on held-out pixels.

    The options are those of the command, and have its defaults:

    model
        One name or several, such as "gsm" or "network". An unknown name raises an error that lists all.
    effort
        "quick", "standard" or "thorough".
    radius, transform, seed
        The neighbourhood's radius; "auto", "log", "rank" or "none"; the root of all randomness.
    noise
        The sensor's noise in stored units, to bound the information about the scene: "gaussian:SIGMA",
        "poisson[:GAIN[,OFFSET[,READ]]]" or "repeats". A comparison takes one, or one for each set.
    groups, group_by
        Images that are not independent: a label for each, or a regular expression whose first capture
        in an image's path names its group. A group stays in one fold, and counts once in an interval.
    report, csv
        Files for the HTML report, and for the figures of each image. They are checked before the work.
    channel, nodata, axes, variable, raw, skip_unreadable
        How images are read; see `read`.
    threads, progress
        The number of threads; a bool, or a function of the stage and the share of it that is done.

    Raises `MirateError` if the images or options cannot be used, and `OSError` if a path cannot.
    """
    check_keys(options, Estimating)
    settings = settings_json(options, labels_of_one_set(options))
    files = paths(report=options.get("report"), csv=options.get("csv"))
    with work(options) as running:
        result = _native.estimate(to_native(images), settings, files, running)
    return Estimate(**fields_of(result))


def evaluate(images: Images, bits: ArrayLike | Iterable[ArrayLike], **options: Unpack[Settings]) -> Benchmark:
    """The redundancy that your own model finds, and its paired margin over ours on the same pixels.

    ``bits`` has an array for each image, of its height and width, with -log2 of the probability that
    your model gives to each pixel's stored value. Pixels without a complete neighbourhood are not
    scored, and may be NaN. The result is a bound only if the model saw neither later pixels nor these
    images. The options are those of `estimate`, but for its files.
    """
    check_keys(options, Settings)
    settings = settings_json(options, labels_of_one_set(options))
    with work(options) as running:
        result, our_text = _native.evaluate(to_native(images), _native_maps(bits), settings, running)
    values = fields_of(result)
    values["ours"] = Estimate(our_text, **with_tuples(values["ours"]))
    return Benchmark(**values)


def fit(images: Images, **options: Unpack[Settings]) -> Model:
    """A model fitted to all the images. The options are those of `estimate`, but for its files."""
    check_keys(options, Settings)
    settings = settings_json(options, labels_of_one_set(options))
    with work(options) as running:
        return Model(_native.fit(to_native(images), settings, running))


def inspect(images: Images, **options: Unpack[Reading]) -> Inspection:
    """The size, type, range and grey levels of each image. The options are those of `read`."""
    with work(options) as running:
        return Inspection(*_native.inspect(to_native(images), reading_json(options), running))


def read(images: Images, **options: Unpack[Reading]) -> list[NDArray[np.float64]]:
    """Each image or slice with its stored values, and NaN for missing pixels.

    channel
        "r", "g", "b" or a number from 0, in place of the luma of colour images. A list of those, or
        "all", gives several, along the last axis.
    volume
        Whether each stack, series or folder of slices is one volume or film.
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


def _native_maps(bits: ArrayLike | Iterable[ArrayLike]) -> list[tuple[int, bytes]]:
    """The width and the bytes of each map, in an array, a stack or a list of those."""
    entries = bits if isinstance(bits, Iterable) and not hasattr(bits, "__array__") else [bits]
    maps: list[tuple[int, bytes]] = []
    for entry in entries:
        array = np.ma.filled(np.ma.asarray(entry, np.float32), np.nan)
        if array.ndim not in (2, 3):
            raise _native.MirateError(f"bits must have rows and columns, not the shape {array.shape}")
        stack = array if array.ndim == 3 else [array]
        maps.extend((array.shape[-1], one.tobytes()) for one in stack)
    return maps
