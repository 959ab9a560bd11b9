"""One hidden layer on a bag of words and word pairs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pykeras3r._core.texts import Texts
from pykeras3r._recipes.network import NetworkRecipe, Seeded

if TYPE_CHECKING:
    import keras


class BagRecipe(NetworkRecipe):
    def vectorizing(self, texts: Texts) -> dict[str, Any]:
        return {"output_mode": "multi_hot", "ngrams": 2}

    def body(self, make: Seeded, tokens: int, units: int) -> Iterator[keras.Layer]:
        yield make.layers.Dense(max(64, 2 * units), "relu", **make.kernel())
