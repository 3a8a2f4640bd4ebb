"""Comparing sets of images."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._comparisons import Comparison, SetComparison, comparison_of
from ._files import paths
from ._images import Images, to_native
from ._options import Comparing, Labels, check_keys, is_collection, settings_json
from ._work import work

if TYPE_CHECKING:
    from typing_extensions import Unpack


@overload
def compare(a: Images, b: Images, **options: Unpack[Comparing]) -> Comparison: ...
@overload
def compare(a: Mapping[Any, Images], **options: Unpack[Comparing]) -> Comparison | SetComparison: ...
def compare(
    a: Images | Mapping[Any, Images], b: Images | None = None, **options: Unpack[Comparing]
) -> Comparison | SetComparison:
    """Whether sets of images differ: two sets, or a dict of named ones, each against the first.

    Two sets give a `Comparison`, and more a `SetComparison`. Both have ``sets`` and ``differences``.
    Beside the options of `estimate`, there are:

    paired
        Whether the sets show the same scenes. Files are matched by name, and arrays by position.
    quantity
        "within-image", "redundancy", "higher-order", "within-image-higher-order" or "code-length".
    groups
        The labels of each set, as a dict with the same names or in the same order; or one list of
        labels that holds for every set.
    plot
        A .svg, .png or .pdf file for the values and their differences.
    """
    check_keys(options, Comparing)
    sets = _named_sets(a, b)
    settings = settings_json(options, _labels_of_each(options.get("groups"), list(sets)))
    files = paths(report=options.get("report"), csv=options.get("csv"), plot=options.get("plot"))
    paired = bool(options.get("paired"))
    with work(options) as running:
        named = [(str(name), to_native(images)) for name, images in sets.items()]
        compared = _native.compare(named, paired, options.get("quantity"), settings, files, running)
    return comparison_of(compared)


def _named_sets(a: Images | Mapping[Any, Images], b: Images | None) -> Mapping[Any, Images]:
    if isinstance(a, Mapping) and b is None:
        if len({str(name) for name in a}) < len(a):
            raise _native.MirateError("two sets have the same name")
        return a
    if isinstance(a, Mapping) or isinstance(b, Mapping) or b is None:
        raise TypeError("give two sets of images, or one dict of named sets")
    return {"A": a, "B": b}


def _labels_of_each(groups: Iterable[Any] | None, names: list[Any]) -> list[Labels] | None:
    if groups is None:
        return None
    if isinstance(groups, Mapping):
        if set(groups) != set(names):
            raise _native.MirateError(f"groups must have the names of the sets: {names}")
        return [groups[name] for name in names]
    if not is_collection(groups):
        return [groups]  # The check of all labels refuses it.
    entries = list(groups)
    if not all(map(is_collection, entries)):
        return [entries] * len(names)
    return entries
