"""Images on their way into and out of the native module."""

# Other libraries' images are known by their attributes, so that none has to be installed.
# ruff: noqa: ANN401

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from ._native import _Input, _Pixels

Image: TypeAlias = "str | PathLike[str] | ArrayLike"
Images: TypeAlias = "Image | Iterable[Image]"

Float = TypeVar("Float", np.float32, np.float64)

# Pillow's modes whose channels are not those of a file, and the modes that they become.
CONVERSIONS = {
    "P": "RGBA",
    "PA": "RGBA",
    "La": "LA",
    "RGBa": "RGBA",
    "RGBX": "RGB",
    "HSV": "RGB",
    "LAB": "RGB",
}


@dataclass
class NativeArray:
    """An array as the native module takes it. ``kind`` and ``size`` are those of its NumPy type."""

    name: str
    shape: tuple[int, ...]
    kind: str
    size: int
    content: bytes
    mask: bytes | None
    dimensions: list[str]
    pillow_mode: str | None


def to_native(images: Images) -> list[_Input]:
    if not _is_collection(images):
        return _inputs(images, "images")
    assert isinstance(images, Iterable)
    return [item for index, image in enumerate(images) for item in _inputs(image, f"images[{index}]")]


def from_native(pixels: _Pixels, dtype: type[Float]) -> NDArray[Float]:
    shape, content = pixels
    return np.frombuffer(content, dtype).reshape(shape)


def _is_collection(images: Any) -> bool:
    """Whether it holds images, and is not itself one image or stack."""
    if isinstance(images, str) or not isinstance(images, Iterable):
        return False
    if not hasattr(images, "__array__"):
        return True
    # A pandas Series or a NumPy array, of paths or of arrays.
    kind = getattr(getattr(images, "dtype", None), "kind", None)
    return getattr(images, "ndim", None) == 1 and kind in ("O", "U", "T")


def _inputs(image: Any, name: str) -> list[_Input]:
    if isinstance(image, str | PathLike):
        return [image]
    if hasattr(image, "getbands"):
        return _pillow_frames(image, name)
    dimensions = [str(dimension) for dimension in getattr(image, "dims", ())]
    return [_native_array(_to_numpy(image), name, dimensions)]


def _to_numpy(image: Any) -> NDArray[Any]:
    if hasattr(image, "detach"):
        # torch refuses tensors that have gradients, lie on a GPU, or are bfloat16.
        image = image.detach().cpu()
        return np.asarray(image.float() if "bfloat16" in str(image.dtype) else image)
    if hasattr(image, "dims") and hasattr(image, "data"):
        image = image.data
    # A dask array loses its mask in any other way.
    computed: object = image.compute() if hasattr(image, "compute") else image
    return np.asanyarray(computed)


def _pillow_frames(image: Any, name: str) -> list[_Input]:
    # The further frames of a camera's JPEG are previews.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if count == 1:
        return [_pillow_frame(image, name)]
    current = image.tell()
    frames: list[_Input] = []
    try:
        for index in range(count):
            image.seek(index)
            frames.append(_pillow_frame(image, f"{name}[{index}]"))
    finally:
        image.seek(current)
    return frames


def _pillow_frame(image: Any, name: str) -> NativeArray:
    if image.mode in CONVERSIONS:
        image = image.convert(CONVERSIONS[image.mode])
    array = np.asarray(image)
    if image.mode == "1":
        # Pillow's booleans hold 255.
        array = array.view(np.uint8) != 0
    transparent = image.info.get("transparency")
    if transparent is not None and image.mode in ("L", "I", "I;16", "RGB"):
        mask = (np.atleast_3d(array) == transparent).all(axis=-1, keepdims=True)
        array = np.ma.masked_array(array, np.broadcast_to(mask, np.atleast_3d(array).shape))
    return _native_array(array, name, pillow_mode=image.mode)


def _native_array(
    array: NDArray[Any], name: str, dimensions: Sequence[str] = (), pillow_mode: str | None = None
) -> NativeArray:
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be a path or an array of real numbers, not of {array.dtype}")
    dtype = array.dtype.newbyteorder("=") if array.itemsize <= 8 else np.dtype(np.float64)
    return NativeArray(
        name=name,
        shape=array.shape,
        kind=dtype.kind,
        size=dtype.itemsize,
        content=np.asarray(array, dtype).tobytes(),
        mask=np.ma.getmaskarray(array).tobytes() if np.ma.is_masked(array) else None,
        dimensions=list(dimensions),
        pillow_mode=pillow_mode,
    )
