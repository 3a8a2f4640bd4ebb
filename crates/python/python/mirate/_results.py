"""Results, with the fields of the command's JSON. All figures are in bits per pixel."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._native import _Described


@dataclass(frozen=True, repr=False)
class _Result:
    _text: str = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The object that the command prints with ``--json``."""
        names = [entry.name for entry in fields(self) if entry.name != "_text"]
        return {name: _plain(getattr(self, name)) for name in names}

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        answer, _, details = self._text.partition("\n")
        return f"<pre><b>{html.escape(answer)}</b>\n{html.escape(details)}</pre>"


@dataclass(frozen=True, repr=False)
class Estimate(_Result):
    """A lower bound on the multi-information rate.

    ``redundancy`` and its 95% ``interval`` are the headline. ``models`` maps each model's name to
    its figures, and ``per_image`` is a list of records that ``pandas.DataFrame`` takes as it is.
    """

    format: int
    version: str
    images: int
    model: str
    redundancy: float
    interval: tuple[float, float]
    second_order: float
    higher_order: float
    within_image_redundancy: float | None
    within_image_interval: tuple[float, float] | None
    marginal_entropy: float
    bits_per_pixel: float | None
    models: dict[str, dict[str, Any]]
    per_image: list[dict[str, Any]]
    pixels_scored: int
    data: dict[str, Any]
    warnings: list[str]
    settings: dict[str, Any]


@dataclass(frozen=True, repr=False)
class Comparison(_Result):
    """The ``difference`` of ``a`` less ``b`` in ``quantity``, with its 95% ``interval``."""

    format: int
    quantity: str
    paired: bool
    difference: float
    interval: tuple[float, float]
    significant: bool
    a: Estimate
    b: Estimate


@dataclass(frozen=True, repr=False)
class Scores(_Result):
    """How well a model predicts some images. ``bits_per_pixel`` is None for continuous data."""

    format: int
    model: str
    images: int
    bits_per_pixel: float | None
    log_density: float
    pixels_scored: int
    per_image: list[dict[str, Any]]
    warnings: list[str]


def fields_of(result: _Described) -> dict[str, Any]:
    """The arguments that make a result from what the native module returns."""
    values: dict[str, Any] = json.loads(result["json"])
    for key, value in values.items():
        if key.endswith("interval") and value is not None:
            values[key] = tuple(value)
    return {"_text": result["text"], **values}


def _plain(value: object) -> object:
    if isinstance(value, _Result):
        return value.to_dict()
    return list(value) if isinstance(value, tuple) else value
