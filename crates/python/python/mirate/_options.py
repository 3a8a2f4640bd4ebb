"""Keyword options, and their form for the native module."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ._files import FilePath

Labels: TypeAlias = Iterable[object]


class Running(TypedDict, total=False):
    """How work runs. No result depends on these."""

    threads: int | None
    progress: bool | Callable[[str, float], object] | None


class Reading(Running, total=False):
    """How files and arrays become images."""

    channel: int | str | Iterable[int | str] | None
    volume: bool
    nodata: float | Sequence[float] | Literal["auto", "none"] | None
    axes: str | None
    variable: str | None
    raw: str | None
    skip_unreadable: bool


class Grouping(Reading, total=False):
    """Which images are not independent of each other."""

    groups: Labels | None
    group_by: str | None


class Settings(Grouping, total=False):
    """What is fitted."""

    model: str | Sequence[str] | None
    effort: Literal["quick", "standard", "thorough"]
    radius: int | None
    transform: Literal["auto", "log", "rank", "none"]
    seed: int


class Estimating(Settings, total=False):
    """The sensor's noise, and the files that an estimate is written to."""

    noise: str | Sequence[str] | None
    report: FilePath | None
    csv: FilePath | None


class Comparing(Estimating, total=False):
    """How sets are tested against each other."""

    paired: bool
    quantity: str | None
    plot: FilePath | None


def reading_json(options: Mapping[str, Any]) -> str:
    check_keys(options, Reading)
    return _dumps(_reading(options))


def settings_json(options: Mapping[str, Any], labels: list[Labels] | None) -> str:
    """``labels`` has a list for each set."""
    settings = {key: options[key] for key in ("effort", "radius", "transform", "seed") if key in options}
    model = options.get("model") or []
    settings["models"] = [model] if isinstance(model, str) else list(model)
    noise = options.get("noise") or []
    settings["noise"] = [noise] if isinstance(noise, str) else list(noise)
    settings["read"] = _reading(options)
    settings["groups"] = _groups(options.get("group_by"), labels)
    return _dumps(settings)


def scoring_json(options: Mapping[str, Any], *, adapt: bool) -> str:
    groups = _groups(options.get("group_by"), labels_of_one_set(options))
    return _dumps({"read": _reading(options), "groups": groups, "adapt": adapt})


def labels_of_one_set(options: Mapping[str, Any]) -> list[Labels] | None:
    labels = options.get("groups")
    return None if labels is None else [labels]


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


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
    if is_collection(read.get("channel")):
        read["channel"] = list(read["channel"])
    if not isinstance(read.get("nodata"), str | None):
        values = np.asarray(read["nodata"], np.float64).ravel()
        read["nodata"] = values[np.isfinite(values)].tolist()  # NaN and infinities are always missing.
    return read


def _groups(pattern: str | None, labels: list[Labels] | None) -> str | dict[str, Any]:
    if labels is None:
        return "found" if pattern is None else {"pattern": pattern}
    if pattern is not None:
        raise TypeError("give groups= or group_by=, not both")
    if not all(map(is_collection, labels)):
        raise TypeError("groups= takes a label for each image; a regular expression goes to group_by=")
    return {"labels": [[str(label) for label in of_set] for of_set in labels]}


def _dumps(options: dict[str, Any]) -> str:
    return json.dumps(options, default=np.generic.item)
