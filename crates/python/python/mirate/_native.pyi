from collections.abc import Callable
from os import PathLike
from typing import TypeAlias, TypedDict

from ._images import NativeArray

_Path: TypeAlias = str | PathLike[str]
_Input: TypeAlias = _Path | NativeArray
_Pixels: TypeAlias = tuple[int, bytearray]

class _Work(TypedDict):
    threads: int | None
    report: Callable[[str, float], object]

class _Described(TypedDict):
    json: str
    text: str

__all__ = ["VERSION", "MirateError", "compare", "estimate", "fit", "load", "read", "sample", "save", "score"]

VERSION: str

class MirateError(ValueError): ...

def estimate(images: list[_Input], options: str, work: _Work) -> _Described: ...
def compare(
    a: list[_Input], b: list[_Input], paired: bool, options: str, work: _Work
) -> list[_Described]: ...
def fit(images: list[_Input], options: str, work: _Work) -> str: ...
def load(path: _Path) -> str: ...
def save(model: str, path: _Path) -> None: ...
def score(
    model: str, images: list[_Input], read: str, with_maps: bool, work: _Work
) -> tuple[_Described, list[_Pixels]]: ...
def sample(model: str, width: int, height: int, seed: int, work: _Work) -> _Pixels: ...
def read(images: list[_Input] | None, read: str, work: _Work) -> list[_Pixels]: ...
