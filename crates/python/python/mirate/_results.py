"""Results, with the fields of the command's JSON. All figures are in bits per pixel."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._display import table_html, text_html
from ._files import FilePath, paths

if TYPE_CHECKING:
    from ._native import _Described

Interval: TypeAlias = tuple[float, float]


@dataclass(frozen=True, repr=False)
class Result:
    _text: str = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The object that the command prints with ``--json``."""
        names = [entry.name for entry in fields(self) if not entry.name.startswith("_")]
        return {name: _plain(getattr(self, name)) for name in names}

    def _json(self) -> str:
        return json.dumps(self.to_dict())

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return text_html(self._text)


@dataclass(frozen=True, repr=False)
class Estimate(Result):
    """A lower bound on the multi-information rate.

    ``redundancy`` and its 95% ``interval`` are the headline. ``models`` maps each model's name to
    its figures, and ``per_image`` is a list of records that ``pandas.DataFrame`` takes as it is.
    """

    format: int
    version: str
    images: int
    model: str
    redundancy: float
    interval: Interval
    second_order: float
    second_order_interval: Interval | None
    higher_order: float
    higher_order_interval: Interval | None
    within_image_redundancy: float | None
    within_image_interval: Interval | None
    within_image_higher_order: float | None
    within_image_higher_order_interval: Interval | None
    pixel_entropy: float | None
    entropy_rate: float | None
    entropy_rate_interval: Interval | None
    marginal_entropy: float
    bits_per_pixel: float | None
    bits_per_sample: float | None
    across_channels: float | None
    across_channels_interval: Interval | None
    noise: list[dict[str, float]]
    noise_entropy: float | None
    information: float | None
    information_interval: Interval | None
    redundancy_ceiling: float | None
    channels: list[dict[str, Any]]
    models: dict[str, dict[str, Any]]
    per_image: list[dict[str, Any]]
    pixels_scored: int
    data: dict[str, Any]
    warnings: list[str]
    settings: dict[str, Any]

    def report(self, path: FilePath) -> None:
        """Writes the HTML report. For one with maps and samples, give ``report=`` to `estimate`."""
        _native.write_estimate(self._json(), paths(report=path))

    def to_csv(self, path: FilePath) -> None:
        """Writes the figures of each image."""
        _native.write_estimate(self._json(), paths(csv=path))


@dataclass(frozen=True, repr=False)
class Benchmark(Result):
    """The ``redundancy`` that your model finds, and its paired ``margin`` over the estimate ``ours``."""

    format: int
    redundancy: float
    interval: Interval
    within_image_redundancy: float | None
    within_image_interval: Interval | None
    entropy_rate: float
    margin: float
    margin_interval: Interval
    pixels_scored: int
    ours: Estimate


@dataclass(frozen=True, repr=False)
class Scores(Result):
    """How well a model predicts some images. ``bits_per_pixel`` is None for continuous data."""

    format: int
    model: str
    images: int
    bits_per_pixel: float | None
    bits_per_sample: float | None
    log_density: float
    redundancy: float | None
    interval: Interval | None
    within_image_redundancy: float | None
    pixels_scored: int
    per_image: list[dict[str, Any]]
    warnings: list[str]

    def to_csv(self, path: FilePath) -> None:
        """Writes the scores of each image."""
        _native.write_scores(self._json(), paths(csv=path))

    def _repr_html_(self) -> str:
        return table_html(self._text)


class Inspection(list[dict[str, Any]]):
    """A record for each image, as the command prints with ``--json``, that shows as a table."""

    def __init__(self, described: _Described, warnings: list[str]) -> None:
        super().__init__(json.loads(described["json"]))
        self.warnings = warnings
        self._text = "\n".join([described["text"], *warnings])

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return table_html(self._text)


def fields_of(result: _Described) -> dict[str, Any]:
    """The arguments that make a result from what the native module returns."""
    return {"_text": result["text"], **with_tuples(json.loads(result["json"]))}


def with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    """The same fields, with each interval as a tuple."""
    intervals = {key: tuple(value) for key, value in values.items() if key.endswith("interval") and value}
    return values | intervals


def _plain(value: object) -> object:
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return value
