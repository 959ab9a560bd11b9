"""Taking in objects that were made with stock Keras. A TextVectorization layer becomes our vectorizer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import keras
import numpy as np

from pykeras3r._core.errors import InputError
from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.graph import walk
from pykeras3r._keras.network.keras_network import KerasNetwork
from pykeras3r._keras.network.stock_only import check_compilation, check_savable
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.vectorization import set_vocabulary, text_vectorization
from pykeras3r._text.vectorizer import Vectorizer

_EXAMPLE = "keras_model(inputs, inputs | layer_dense(1))"
_SAME_SETTINGS = (
    "max_tokens",
    "standardize",
    "split",
    "ngrams",
    "output_sequence_length",
    "pad_to_max_tokens",
)
_KEEP_TEXTS = ("ExpandDims", "Flatten", "Identity", "Reshape", "Squeeze")
_TEXTS = "texts"


def model_from_keras(keras_model: Any) -> TextModel:
    """A model that shares the stock model's weights."""
    layers = set(text_layers(keras_model, keras.layers.TextVectorization))
    if len(layers) > 1:
        raise InputError("The Keras model has several TextVectorization layers, and a model here has one.")
    if layers:
        layer = layers.pop()
        model = text_model_of(keras_model, layer, vectorizer_from_keras(layer))
        if model.network.input_shape == (None,) and not model.network.id_limit:
            raise InputError(
                "Ids that go to no Embedding need `output_sequence_length` on the TextVectorization."
            )
    elif keras_model.built:
        model = TextModel(KerasNetwork(keras_model))
    else:
        raise InputError("The Keras model has no input yet. Start it with `keras.Input`.")
    check_savable(model.network.keras_model, "The Keras model", _EXAMPLE)
    return model


def vectorizer_from_keras(layer: Any) -> Vectorizer:
    """A copy of a stock TextVectorization layer, which gives the same ids."""
    store: dict[str, np.ndarray] = {}
    tokens = [str(token) for token in layer.get_vocabulary(include_special_tokens=False)]
    if tokens:
        layer.save_own_variables(store)
    return as_vectorizer(layer.get_config(), tokens, store.get("idf_weights"))


def as_vectorizer(
    settings: Mapping[str, Any], tokens: list[str], idf_weights: np.ndarray | None
) -> Vectorizer:
    """From a stock layer's config. Its IDF weights start with the unknown token's, and may be padded."""
    mode = settings["output_mode"]
    if mode == "one_hot" and settings["split"] is not None:
        raise InputError("A TextVectorization that splits texts into one-hot rows has no counterpart here.")
    vectorizer = text_vectorization(
        **{name: settings[name] for name in _SAME_SETTINGS},
        output_mode="multi_hot" if mode == "one_hot" else mode,
        name=settings["name"],
        unicode=False,
    )
    special = ["", "[UNK]"][-vectorizer.options.reserved :]
    tokens = tokens if tokens[: len(special)] == special else special + tokens
    if tokens == special:
        raise InputError("The TextVectorization layer has no vocabulary. Adapt it first.")
    weights: Any = None if idf_weights is None else idf_weights[: len(tokens)]
    set_vocabulary.run(vectorizer, tokens, weights)
    vectorizer.vocabulary_is_given = settings["vocabulary"] is not None
    return vectorizer


def text_model_of(stock: Any, text_layer: Any, vectorizer: Vectorizer) -> TextModel:
    """`vectorizer`, followed by the layers that follow `text_layer` in the stock model."""
    if isinstance(stock, keras.Function) and len(stock.inputs) > 1:
        raise InputError(f"The Keras model has {len(stock.inputs)} inputs, and a model here has one.")
    options = vectorizer.options
    width, dtype = (options.output_sequence_length, "int32") if options.gives_ids else (vectorizer.size, None)
    start = keras.Input((width,), dtype=dtype, name=text_layer.name)
    owners = {text_layer.name: text_layer}

    def visit(layer: Any, *args: Any, **kwargs: Any) -> Any:
        if layer is text_layer:
            return start
        if any(value is _TEXTS for value in keras.tree.flatten([args, kwargs])):
            if type(layer).__name__ not in _KEEP_TEXTS:
                raise InputError(f"The layer {layer.name!r} takes raw texts, as only a vectorizer can.")
            return _TEXTS
        # Nested models are opened up, and their layers may have the same names.
        while owners.setdefault(layer.name, layer) is not layer:
            layer.name += "_"
        return layer(*args, **kwargs)

    with quiet_masks():
        outputs = walk(stock, visit, _TEXTS)
        if outputs is start:
            raise InputError("The Keras model only vectorizes. A model needs a network after that.")
        network = keras.Model(start, outputs, name=stock.name)
    if stock.compiled:
        _compile_like(network, stock)
    vectorizer.frozen = True
    return TextModel(KerasNetwork(network), vectorizer)


def _compile_like(network: Any, stock: Any) -> None:
    check_compilation(stock)
    arguments = keras.saving.deserialize_keras_object(stock.get_compile_config())
    # A file holds an optimizer's state in the order of the weights.
    if [*map(id, network.trainable_variables)] == [*map(id, stock.trainable_variables)]:
        arguments["optimizer"] = stock.optimizer
    network.compile(**arguments | {"jit_compile": "auto"})


def text_layers(layer: Any, kind: type) -> Iterator[Any]:
    """The vectorizing layers, at any depth. Another layer that could not be saved is refused on the way."""
    if isinstance(layer, kind):
        yield layer
    elif isinstance(layer, keras.Sequential | keras.Function):
        for inner in layer.layers:
            yield from text_layers(inner, kind)
    else:
        check_savable(layer, "The Keras model", _EXAMPLE)
