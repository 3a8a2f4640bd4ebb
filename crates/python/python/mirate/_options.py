"""Keyword options, and their form for the native module."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from ._native import MirateError

if TYPE_CHECKING:
    from ._native import _Work

ModelName = Literal["gaussian", "gsm", "conditional-gsm", "mcgsm", "network"]

MAX_THREADS = 1024


class Running(TypedDict, total=False):
    """How work runs. No result depends on these."""

    threads: int | None
    progress: bool | Callable[[str, float], object] | None


class Reading(Running, total=False):
    """How files and arrays become grey images."""

    channel: int | Literal["r", "g", "b"] | None
    nodata: float | None
    axes: str | None
    variable: str | None
    raw: str | None
    skip_unreadable: bool


class Settings(Reading, total=False):
    """What is fitted."""

    model: ModelName | Sequence[ModelName] | None
    effort: Literal["quick", "standard", "thorough"]
    radius: int | None
    transform: Literal["auto", "log", "rank", "none"]
    seed: int


def reading_json(options: Mapping[str, Any]) -> str:
    check_keys(options, Reading)
    return _dumps(_reading(options))


def settings_json(options: Mapping[str, Any]) -> str:
    check_keys(options, Settings)
    model = options.get("model") or []
    chosen = {key: options[key] for key in ("effort", "radius", "transform", "seed") if key in options}
    return _dumps(
        {"models": [model] if isinstance(model, str) else list(model), "read": _reading(options), **chosen}
    )


def check_keys(options: Mapping[str, Any], allowed: type) -> None:
    for key in options.keys() - allowed.__annotations__.keys():
        raise TypeError(f"unexpected keyword {key!r}; the options are {', '.join(allowed.__annotations__)}")


@contextmanager
def work(options: Mapping[str, Any]) -> Iterator[_Work]:
    """The threads and the progress callback. By default, terminals and notebooks get a status line."""
    threads, progress = options.get("threads"), options.get("progress")
    if threads is not None and not 1 <= threads <= MAX_THREADS:
        raise MirateError(f"threads must be from 1 to {MAX_THREADS}")
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    line = ""

    def show(stage: str, share: float) -> None:
        nonlocal line
        if callable(progress):
            progress(stage, share)
        elif progress and stage and line != (latest := f"{stage:24} {share:4.0%}"):
            line = latest
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield threads or 0, show
    finally:
        if line:
            print("\r" + " " * len(line) + "\r", end="", file=sys.stderr, flush=True)


def _reading(options: Mapping[str, Any]) -> dict[str, Any]:
    read = {
        key: options[key]
        for key in Reading.__annotations__.keys() - Running.__annotations__.keys()
        if key in options
    }
    if read.get("channel") in ("r", "g", "b"):
        read["channel"] = "rgb".index(read["channel"])
    if read.get("nodata") is not None and not math.isfinite(read["nodata"]):
        del read["nodata"]  # NaN and infinities are always missing.
    return read


def _dumps(options: dict[str, Any]) -> str:
    return json.dumps(options, default=np.generic.item)
