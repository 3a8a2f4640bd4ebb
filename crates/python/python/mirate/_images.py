"""Images on their way into and out of the native module."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from ._native import _Input, _Pixels

Image: TypeAlias = "str | PathLike[str] | ArrayLike"
Images: TypeAlias = "Image | Iterable[Image]"

Float = TypeVar("Float", np.float32, np.float64)


def to_native(images: Images) -> list[_Input]:
    if isinstance(images, Iterable) and not isinstance(images, str) and not hasattr(images, "__array__"):
        return [_one(image, f"images[{index}]") for index, image in enumerate(images)]
    return [_one(images, "images")]


def from_native(pixels: _Pixels, dtype: type[Float]) -> NDArray[Float]:
    width, content = pixels
    return np.frombuffer(content, dtype).reshape(-1, width)


def _one(image: object, name: str) -> _Input:
    if isinstance(image, str | PathLike):
        return image
    array = np.asanyarray(image)
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be a path or an array of real numbers, not of {array.dtype}")
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    dtype = array.dtype.newbyteorder("=") if array.itemsize <= 8 else np.dtype(np.float64)
    return name, array.shape, dtype.kind, dtype.itemsize, np.asarray(array, dtype).tobytes()
