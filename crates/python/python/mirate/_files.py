"""The files that a result is written to."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from ._native import _Paths

FilePath: TypeAlias = "str | PathLike[str]"


def paths(
    *, report: FilePath | None = None, csv: FilePath | None = None, plot: FilePath | None = None
) -> _Paths:
    return {"report": report, "csv": csv, "plot": plot}
