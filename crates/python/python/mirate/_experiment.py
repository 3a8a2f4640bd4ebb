"""Experiments from TOML configs."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._display import picture_html
from ._files import FilePath
from ._options import Running, check_keys
from ._results import Result, fields_of
from ._work import work

if TYPE_CHECKING:
    from typing_extensions import Unpack


def run(
    config: FilePath,
    *,
    data: FilePath | Iterable[FilePath] = (),
    out: FilePath = "results",
    quick: bool = False,
    shard: str | None = None,
    **options: Unpack[Running],
) -> Run:
    """Runs the experiment in a TOML file, as ``mirate run`` does.

    data
        Images to use in place of the config's.
    out
        The folder for the figure, the table and the store of finished jobs.
    quick
        One repeat, with at most 100,000 patches.
    shard
        Such as "2/8", to do only one part of the jobs.
    """
    check_keys(options, Running)
    folders = [data] if isinstance(data, str | PathLike) else list(data)
    with work(options) as running:
        outcome, files = _native.run(config, folders, out, quick, shard, running)
    by_suffix = {file.suffix: file for file in files}
    return Run(
        **fields_of(outcome),
        files=[str(file) for file in files],
        rows=_read_rows(by_suffix[".csv"]) if ".csv" in by_suffix else [],
        _figure=by_suffix[".svg"].read_bytes() if ".svg" in by_suffix else None,
    )


@dataclass(frozen=True, repr=False)
class Run(Result):
    """The jobs that were ``computed`` and ``reused``, and the ``files`` that were written.

    ``rows`` are those of the CSV, as records that ``pandas.DataFrame`` takes as they are.
    """

    computed: int
    reused: int
    warnings: list[str]
    files: list[str]
    rows: list[dict[str, Any]]
    _figure: bytes | None = field(compare=False)

    def _repr_html_(self) -> str:
        figure = picture_html(self._figure, "The figure of the experiment") if self._figure else ""
        return super()._repr_html_() + figure


def _read_rows(table: Path) -> list[dict[str, Any]]:
    with table.open(newline="", encoding="utf-8") as lines:
        return [{column: _value(text) for column, text in row.items()} for row in csv.DictReader(lines)]


def _value(text: str) -> int | float | str | None:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return float(text)
    return text or None
