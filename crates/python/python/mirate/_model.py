"""Fitted models."""

from __future__ import annotations

import json
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._images import Images, from_native, to_native
from ._options import Reading, Running, check_keys, reading_json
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

    def score(self, images: Images, **options: Unpack[Reading]) -> Scores:
        """The code length of other images. The options are those of `read`."""
        result, _ = self._score(images, options, with_maps=False)
        return Scores(**fields_of(result))

    def surprise(
        self, images: Images, **options: Unpack[Reading]
    ) -> NDArray[np.float32] | list[NDArray[np.float32]]:
        """The bits that each pixel costs, with NaN where there is none.

        One image gives one array; several, or a list, give a list of arrays.
        """
        _, found = self._score(images, options, with_maps=True)
        maps = [from_native(pixels, np.float32) for pixels in found]
        return maps[0] if len(maps) == 1 and not isinstance(images, list | tuple) else maps

    def sample(
        self, width: int = 256, height: int = 256, *, seed: int = 0, **options: Unpack[Running]
    ) -> NDArray[np.float64]:
        """A new image of shape (height, width), in the units of the fitted images."""
        check_keys(options, Running)
        with work(options) as running:
            return from_native(_native.sample(self._json, width, height, seed, running), np.float64)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the file that `load` and the command read, whole or not at all."""
        _native.save(self._json, path)

    def _score(
        self, images: Images, options: Reading, *, with_maps: bool
    ) -> tuple[_Described, list[_Pixels]]:
        with work(options) as running:
            return _native.score(self._json, to_native(images), reading_json(options), with_maps, running)

    def __repr__(self) -> str:
        return f"<mirate.Model: {self.kind}>"


def load(path: str | PathLike[str]) -> Model:
    """The model in a file from `Model.save` or ``mirate fit``."""
    return Model(_native.load(path))
