from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypedDict

from ._images import NativeArray

_Path: TypeAlias = str | PathLike[str]
_Input: TypeAlias = _Path | NativeArray
_Pixels: TypeAlias = tuple[list[int], bytearray]

class _Work(TypedDict):
    threads: int | None
    report: Callable[[str, float], object]

class _Paths(TypedDict):
    report: _Path | None
    csv: _Path | None
    plot: _Path | None

class _Described(TypedDict):
    json: str
    text: str

class _Compared(TypedDict):
    all_sets: _Described
    pair: str | None
    set_texts: list[str]

__all__ = [
    "INTERRUPTED",
    "VERSION",
    "MirateError",
    "command",
    "compare",
    "estimate",
    "evaluate",
    "fit",
    "inspect",
    "load",
    "plot_svg",
    "read",
    "run",
    "sample",
    "save",
    "score",
    "stop_writes",
    "write_comparison",
    "write_estimate",
    "write_scores",
]

INTERRUPTED: int
VERSION: str

class MirateError(ValueError): ...

def estimate(images: list[_Input], options: str, paths: _Paths, work: _Work) -> _Described: ...
def compare(
    named_sets: list[tuple[str, list[_Input]]],
    paired: bool,
    quantity: str | None,
    options: str,
    paths: _Paths,
    work: _Work,
) -> _Compared: ...
def evaluate(
    images: list[_Input], bits: list[tuple[int, bytes]], options: str, work: _Work
) -> tuple[_Described, str]: ...
def fit(images: list[_Input], options: str, work: _Work) -> str: ...
def load(path: _Path) -> str: ...
def save(model: str, path: _Path) -> None: ...
def score(
    model: str, images: list[_Input], options: str, with_maps: bool, paths: _Paths, work: _Work
) -> tuple[_Described, list[_Pixels]]: ...
def sample(model: str, width: int, height: int, slices: int | None, seed: int, work: _Work) -> _Pixels: ...
def read(images: list[_Input] | None, read: str, work: _Work) -> list[_Pixels]: ...
def inspect(images: list[_Input], read: str, work: _Work) -> tuple[_Described, list[str]]: ...
def write_estimate(estimate: str, paths: _Paths) -> None: ...
def write_comparison(comparison: str, paths: _Paths) -> None: ...
def write_scores(scores: str, paths: _Paths) -> None: ...
def plot_svg(comparison: str) -> bytes: ...
def run(
    config: _Path, data: list[_Path], out: _Path, quick: bool, shard: str | None, work: _Work
) -> tuple[_Described, list[Path]]: ...
def command(command_line: list[str]) -> int: ...
def stop_writes() -> None: ...
