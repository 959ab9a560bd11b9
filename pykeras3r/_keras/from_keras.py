"""Taking in objects that were made with stock Keras. A TextVectorization layer becomes our vectorizer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import keras
import numpy as np

from pykeras3r._core.encoded import Space
from pykeras3r._core.errors import InputError
from pykeras3r._data.rows import UNNAMED
from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.graph import walk
from pykeras3r._keras.network.stock_only import check_compilation, check_savable
from pykeras3r._keras.predictor import KerasPredictor, keras_model_of
from pykeras3r._model.encoders import TokenEncoder, encoder_of_numbers
from pykeras3r._model.model import Model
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

# So that class names last from verb to verb. With each, the design and vocabulary that it was made of.
_adopted: WeakKeyDictionary[keras.Model, tuple[TextModel, Any, Any]] = WeakKeyDictionary()


def adopt(stock: keras.Model) -> TextModel:
    """A model that shares the stock model's weights, and follows it when it is adapted or compiled again."""
    layers = set(text_layers(stock, keras.layers.TextVectorization))
    if len(layers) > 1:
        raise InputError("The Keras model has several TextVectorization layers, and a model here has one.")
    layer = next(iter(layers), None)
    design, vocabulary = (*stock.layers, stock.compiled and stock.optimizer), layer and _vocabulary_of(layer)
    model, old_design, old_vocabulary = _adopted.get(stock) or (TextModel(None), None, None)
    if design != old_design:
        core = model_of(stock, layer, layer and vectorizer_from_keras(layer))
        check_savable(keras_model_of(core.predictor), "The Keras model", _EXAMPLE)
        same_layers = old_design and design[:-1] == old_design[:-1]
        model._core = replace(core, task=model.core.task, trained=model.fitted) if same_layers else core
    elif vocabulary != old_vocabulary:
        vectorizer = vectorizer_from_keras(layer)
        vectorizer.frozen = True
        model._core = replace(model.core, inputs=dict.fromkeys(model.core.inputs, TokenEncoder(vectorizer)))
    _adopted[stock] = model, design, vocabulary
    return model


def _vocabulary_of(layer: keras.Layer) -> tuple[list[str], list[float] | None]:
    """The tokens and their IDF weights."""
    store: dict[str, np.ndarray] = {}
    if tokens := [str(token) for token in layer.get_vocabulary(include_special_tokens=False)]:
        layer.save_own_variables(store)
    return tokens, np.asarray(store["idf_weights"]).tolist() if "idf_weights" in store else None


def vectorizer_from_keras(layer: Any) -> Vectorizer:
    """A copy of a stock TextVectorization layer, which gives the same ids."""
    return as_vectorizer(layer.get_config(), *_vocabulary_of(layer))


def as_vectorizer(settings: Mapping[str, Any], tokens: list[str], idf_weights: Any) -> Vectorizer:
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


def model_of(stock: keras.Model, text_layer: keras.Layer | None, vectorizer: Vectorizer | None) -> Model:
    """A network of the stock model's own layers: all of them, or those that follow `text_layer`."""
    if text_layer is None and not stock.built:
        raise InputError("The Keras model has no input yet. Start it with `keras.Input`.")
    if isinstance(stock, keras.Function) and len(stock.inputs) > 1:
        raise InputError(
            f"The Keras model has {len(stock.inputs)} inputs, and only one with a single input can be taken "
            "over. Build it here, with a named keras_input() for each column."
        )
    with quiet_masks():
        ends = _after_texts(stock, text_layer, vectorizer) if vectorizer else (stock.inputs, stock.outputs)
        network = keras.Model(*(end[0] if len(end) == 1 else end for end in ends), name=stock.name)
    if stock.compiled:
        _compile_like(network, stock)
    predictor = KerasPredictor(network)
    if vectorizer is None:
        return Model({UNNAMED: encoder_of_numbers(predictor.spaces[0])}, predictor)
    if predictor.spaces == [Space((None,))]:
        raise InputError(
            "Ids that go to no Embedding need `output_sequence_length` on the TextVectorization."
        )
    vectorizer.frozen = True
    return Model({UNNAMED: TokenEncoder(vectorizer)}, predictor)


def _after_texts(stock: keras.Model, text_layer: keras.Layer, vectorizer: Vectorizer) -> tuple[Any, Any]:
    """The inputs and the outputs of the numeric part."""
    shape, ids = TokenEncoder(vectorizer).space
    start = keras.Input(shape, dtype=ids and "int32", name=text_layer.name)
    owners = {text_layer.name: text_layer}

    def visit(layer: Any, *args: Any, **kwargs: Any) -> Any:
        if layer is text_layer:
            return start
        if any(value is _TEXTS for value in keras.tree.flatten([args, kwargs])):
            if type(layer).__name__ not in _KEEP_TEXTS:
                raise InputError(f"The layer {layer.name!r} takes raw texts, as only a vectorizer can.")
            return _TEXTS
        if owners.setdefault(layer.name, layer) is layer:
            return layer(*args, **kwargs)
        # Nested models are opened up, and their layers may have the same names. So this one stays nested.
        tensors = [x for x in keras.tree.flatten([args, kwargs]) if isinstance(x, keras.KerasTensor)]
        inner = {x: keras.Input(batch_shape=x.shape, dtype=x.dtype) for x in tensors}
        args, kwargs = keras.tree.map_structure(lambda x: inner.get(x, x), [args, kwargs])
        return keras.Model([*inner.values()], layer(*args, **kwargs))([*inner])

    if (outputs := walk(stock, visit, _TEXTS)) is start:
        raise InputError("The Keras model only vectorizes. A model needs a network after that.")
    return [start], keras.tree.flatten(outputs)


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
