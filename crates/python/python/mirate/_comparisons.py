"""The results of `compare`. All figures are in bits per pixel."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._display import picture_html
from ._files import FilePath, paths
from ._results import Estimate, Interval, Result, fields_of, with_tuples

if TYPE_CHECKING:
    from ._native import _Compared


@dataclass(frozen=True, repr=False)
class ComparedSet(Estimate):
    """The estimate of one set, with its ``name`` and its ``value`` of the compared quantity."""

    name: str
    value: float
    value_interval: Interval


@dataclass(frozen=True, repr=False)
class _AnyComparison(Result):
    format: int
    quantity: str
    crop: list[int] | None

    def plot(self, path: FilePath) -> None:
        """Writes the values and their differences, with whiskers, as .svg, .png or .pdf."""
        _native.write_comparison(self._sets_json(), paths(plot=path))

    def report(self, path: FilePath) -> None:
        """Writes the HTML report. For one with maps and samples, give ``report=`` to `compare`."""
        _native.write_comparison(self._sets_json(), paths(report=path))

    def to_csv(self, path: FilePath) -> None:
        """Writes a row for each image, with the figures of its set."""
        _native.write_comparison(self._sets_json(), paths(csv=path))

    def _sets_json(self) -> str:
        return self._json()

    def _repr_html_(self) -> str:
        plot = picture_html(_native.plot_svg(self._sets_json()), "The values and their differences")
        return super()._repr_html_() + plot


@dataclass(frozen=True, repr=False)
class SetComparison(_AnyComparison):
    """Several ``sets``, and the ``differences``: the first set less each other one, in ``quantity``.

    ``differences`` is a list of records that ``pandas.DataFrame`` takes as it is.
    """

    sets: list[ComparedSet]
    differences: list[dict[str, Any]]


@dataclass(frozen=True, repr=False)
class Comparison(_AnyComparison):
    """The ``difference`` of ``a`` less ``b`` in ``quantity``, with its 95% ``interval``."""

    paired: bool
    difference: float
    interval: Interval
    significant: bool
    has_verdict: bool
    a: Estimate
    b: Estimate
    _all_sets: SetComparison

    @property
    def sets(self) -> list[ComparedSet]:
        """The two sets, as in a `SetComparison`."""
        return self._all_sets.sets

    @property
    def differences(self) -> list[dict[str, Any]]:
        """The one difference, as in a `SetComparison`."""
        return self._all_sets.differences

    def _sets_json(self) -> str:
        return self._all_sets._json()


def comparison_of(compared: _Compared) -> Comparison | SetComparison:
    """The result, from what the native module returns."""
    texts = compared["set_texts"]
    values = fields_of(compared["all_sets"])
    sets = zip(texts, values["sets"], strict=True)
    values["sets"] = [ComparedSet(text, **with_tuples(figures)) for text, figures in sets]
    all_sets = SetComparison(**values)
    if compared["pair"] is None:
        return all_sets
    pair = with_tuples(json.loads(compared["pair"]))
    for side, text in zip("ab", texts, strict=True):
        pair[side] = Estimate(text, **with_tuples(pair[side]))
    return Comparison(repr(all_sets), _all_sets=all_sets, **pair)
