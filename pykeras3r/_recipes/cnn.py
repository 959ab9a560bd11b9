"""A convolution over three words, and max pooling."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pykeras3r._recipes.network import NetworkRecipe, Seeded

if TYPE_CHECKING:
    import keras


class ConvolutionalRecipe(NetworkRecipe):
    def body(self, make: Seeded, tokens: int, units: int) -> Iterator[keras.Layer]:
        along_words = {"data_format": "channels_last"}  # whatever Keras's settings say of images
        yield from make.embedding(tokens)
        yield make.layers.Conv1D(256, 3, padding="same", activation="relu", **along_words, **make.kernel())
        yield make.layers.GlobalMaxPooling1D(**along_words)
