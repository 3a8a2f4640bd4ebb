"""Fitted models."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._files import FilePath, paths
from ._images import Images, from_native, to_native
from ._options import Grouping, Reading, Running, check_keys, scoring_json
from ._results import Scores, fields_of
from ._work import work

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._native import _Described, _Pixels


@dataclass(frozen=True, repr=False)
class Model:
    """A model with its preprocessing, from `fit` or `load`."""

    _json: str

    @property
    def kind(self) -> str:
        """The name of the model, such as "network"."""
        return str(json.loads(self._json)["model"])

    @property
    def warnings(self) -> list[str]:
        """What a user of the model should know about its fit."""
        return list(json.loads(self._json)["warnings"])

    def score(
        self, images: Images, *, adapt: bool = True, csv: FilePath | None = None, **options: Unpack[Grouping]
    ) -> Scores:
        """The code length and the redundancy of other images.

        With ``adapt``, a network goes on learning from the earlier pixels of each image. ``csv`` is a
        file for the scores of each image. The other options are those of `read`, and the ``groups`` or
        ``group_by`` of `estimate`.
        """
        check_keys(options, Grouping)
        result, _ = self._score(images, options, adapt=adapt, csv=csv)
        return Scores(**fields_of(result))

    def surprise(
        self, images: Images, *, adapt: bool = True, **options: Unpack[Reading]
    ) -> NDArray[np.float32] | list[NDArray[np.float32]]:
        """The bits that each pixel costs, over all its channels, with NaN where there is none.

        One image gives one array; several images or slices, or a list, give a list of arrays.
        """
        check_keys(options, Reading)
        _, found = self._score(images, options, adapt=adapt, with_maps=True)
        maps = [from_native(pixels, np.float32) for pixels in found]
        return maps[0] if len(maps) == 1 and not isinstance(images, list | tuple) else maps

    def sample(
        self,
        width: int = 256,
        height: int = 256,
        *,
        slices: int | None = None,
        seed: int = 0,
        **options: Unpack[Running],
    ) -> NDArray[np.float64]:
        """A new image of shape (height, width), in the units of the fitted images.

        Channels add a last axis. Slices add a first one: by default 16, if the model is of volumes.
        """
        check_keys(options, Running)
        with work(options) as running:
            return from_native(_native.sample(self._json, width, height, slices, seed, running), np.float64)

    def save(self, path: FilePath) -> None:
        """Writes the file that `load` and the command read, whole or not at all."""
        _native.save(self._json, path)

    def _score(
        self,
        images: Images,
        options: Reading,
        *,
        adapt: bool,
        with_maps: bool = False,
        csv: FilePath | None = None,
    ) -> tuple[_Described, list[_Pixels]]:
        scoring = scoring_json(options, adapt=adapt)
        with work(options) as running:
            return _native.score(self._json, to_native(images), scoring, with_maps, paths(csv=csv), running)

    def __repr__(self) -> str:
        return f"<mirate.Model: {self.kind}>"


def load(path: FilePath) -> Model:
    """The model in a file from `Model.save` or ``mirate fit``."""
    return Model(_native.load(path))
