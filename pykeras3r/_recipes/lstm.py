"""A bidirectional LSTM that skips the padding, and max pooling."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pykeras3r._recipes.network import NetworkRecipe, Seeded

if TYPE_CHECKING:
    import keras


class RecurrentRecipe(NetworkRecipe):
    def body(self, make: Seeded, tokens: int, units: int) -> Iterator[keras.Layer]:
        def lstm(go_backwards: bool) -> keras.Layer:
            recurrent = make.keras.initializers.Orthogonal(seed=next(make.seeds))
            seeded = {"recurrent_initializer": recurrent, "seed": next(make.seeds), **make.kernel()}
            return make.layers.LSTM(64, return_sequences=True, go_backwards=go_backwards, **seeded)

        yield from make.embedding(tokens, mask_zero=True)
        yield make.layers.Bidirectional(lstm(False), backward_layer=lstm(True))
        yield make.layers.GlobalMaxPooling1D("channels_last")
