"""Keyword options, and their form for the native module."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np


class Running(TypedDict, total=False):
    """How work runs. No result depends on these."""

    threads: int | None
    progress: bool | Callable[[str, float], object] | None


class Reading(Running, total=False):
    """How files and arrays become grey images."""

    channel: int | Literal["r", "g", "b"] | None
    nodata: float | Sequence[float] | Literal["auto", "none"] | None
    axes: str | None
    variable: str | None
    raw: str | None
    skip_unreadable: bool


class Settings(Reading, total=False):
    """What is fitted."""

    model: str | Sequence[str] | None
    effort: Literal["quick", "standard", "thorough"]
    radius: int | None
    transform: Literal["auto", "log", "rank", "none"]
    seed: int


def reading_json(options: Mapping[str, Any]) -> str:
    check_keys(options, Reading)
    return _dumps(_reading(options))


def settings_json(options: Mapping[str, Any]) -> str:
    check_keys(options, Settings)
    settings = {key: options[key] for key in ("effort", "radius", "transform", "seed") if key in options}
    model = options.get("model") or []
    settings["models"] = [model] if isinstance(model, str) else list(model)
    settings["read"] = _reading(options)
    return _dumps(settings)


def check_keys(options: Mapping[str, Any], allowed: type) -> None:
    known = allowed.__annotations__
    for key in options:
        if key not in known:
            raise TypeError(f"unexpected keyword {key!r}; the options are {', '.join(known)}")


def _reading(options: Mapping[str, Any]) -> dict[str, Any]:
    read = {
        key: options[key]
        for key in Reading.__annotations__.keys() - Running.__annotations__.keys()
        if key in options
    }
    if read.get("channel") in ("r", "g", "b"):
        read["channel"] = "rgb".index(read["channel"])
    if not isinstance(read.get("nodata"), str | None):
        values = np.asarray(read["nodata"], np.float64).ravel()
        read["nodata"] = values[np.isfinite(values)].tolist()  # NaN and infinities are always missing.
    return read


def _dumps(options: dict[str, Any]) -> str:
    return json.dumps(options, default=np.generic.item)
