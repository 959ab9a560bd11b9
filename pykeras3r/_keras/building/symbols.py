"""The symbolic tensor. A KerasTensor would take `|` for a logical "or"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pykeras3r._core.checks import describe, invalid, is_instance
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._core.pickling import Pickled
from pykeras3r._keras.backend import load_keras, quiet_masks
from pykeras3r._keras.predictor import keras_model_of
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._keras.training.given_weights import remember_start
from pykeras3r._model.encoders import IdEncoder, TokenEncoder
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import Encoder, HasVocabulary, Staged, bag_of
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Layer, Step, Symbolic
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer


class KerasLayer(Layer, Pickled):
    """A stock Keras layer that can be piped."""

    def __init__(self, keras_layer: Any, mask_zero: bool | None = False) -> None:
        from pykeras3r._keras.network.stock_only import check_savable

        check_savable(keras_layer, f"The layer {keras_layer.name!r}", 'layer_dense(8, activation="relu")')
        for name in ("stateful", "return_state"):
            if getattr(keras_layer, name, False):
                raise invalid(name, "false, since a layer gives each text one answer of its own", True)
        self.keras_layer = keras_layer
        self.mask_zero = getattr(keras_layer, "mask_zero", False) or mask_zero
        if self.is_embedding:
            remember_start(keras_layer)

    @property
    def is_embedding(self) -> bool:
        return isinstance(self.keras_layer, load_keras().layers.Embedding)

    def compute(self, values: Any, /, *others: Any, **arguments: Any) -> Any:
        ops = load_keras().ops
        return ops.convert_to_numpy(self.keras_layer(ops.convert_to_tensor(values), *others, **arguments))

    def __repr__(self) -> str:
        return f"<Layer: {type(self.keras_layer).__name__} {self.keras_layer.name!r}>"


@dataclass(eq=False)
class ModelInput:
    """A model's input, and the network input that each way of encoding it leads to."""

    name: str | None
    starts: dict[Encoder | None, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Symbol(Symbolic):
    """A value inside a model under construction."""

    source: ModelInput
    tensor: Any = None  # None while the value is still text
    encoder: Encoder | None = None  # None while the network takes the numbers as they are given
    embeddings: Mapping[Any, bool | None] = field(default_factory=dict)  # with each one's `mask_zero`
    inner: Model | None = None  # the model whose output this is
    others: Mapping[ModelInput, Encoder | None] = field(default_factory=dict)  # the inputs joined so far

    @property
    def start(self) -> Any:
        """The input of the Keras network."""
        return self.source.starts.get(self.encoder)

    @property
    def reads(self) -> dict[ModelInput, Encoder | None]:
        return {self.source: self.encoder, **self.others}

    @property
    def shape(self) -> tuple[int | None, ...]:
        return (None, 1) if self.tensor is None else tuple(self.tensor.shape)

    def __or__(self, other: Any) -> Any:
        return other(self) if isinstance(other, Step) else self.then(other, self)

    def __add__(self, other: Symbol) -> Symbol:
        return self.then(load_keras().layers.Add(), [self, other])

    def __repr__(self) -> str:
        return "<Symbol: texts>" if self.tensor is None else f"<Symbol: shape {describe(self.shape)}>"

    def then(self, layer: Any, *inputs: Any, **arguments: Any) -> Symbol:
        layer = as_layer(layer)
        if isinstance(layer, TextModel):
            return self._then_model(layer.core)
        if isinstance(layer, KerasLayer):
            called = self._call(layer.keras_layer, *inputs, **arguments)
            added = {layer.keras_layer: layer.mask_zero} if layer.is_embedding else {}
            return replace(called, embeddings={**called.embeddings, **added})
        if isinstance(layer, BagOfWords):
            return self._then_bag(layer)
        return self._then_texts(TokenEncoder(layer) if isinstance(layer, Vectorizer) else layer)

    def _then_texts(self, encoder: Encoder) -> Symbol:
        if self.tensor is not None:
            raise InputError(
                'A vectorizer must come straight after `keras_input(shape=(1,), dtype="string")`.'
            )
        return self._starting(encoder)

    def _then_bag(self, bag: BagOfWords) -> Symbol:
        if (
            self.tensor is None
            or self.tensor is not self.start
            or (self.encoder and not self.encoder.space.ids)
        ):
            raise InputError("layer_bag_of_words() must come straight after an input or a vectorizer of ids.")
        if isinstance(self.encoder, HasVocabulary):
            return self._starting(TokenEncoder(self.encoder.vectorizer, bag))
        return self._starting(IdEncoder(bag.num_tokens, bag=bag))

    def _starting(self, encoder: Encoder) -> Symbol:
        if encoder not in self.source.starts:
            shape, ids = encoder.space
            self.source.starts[encoder] = load_keras().Input(
                shape, dtype=ids and "int32", name=self.source.name
            )
        return Symbol(self.source, self.source.starts[encoder], encoder)

    def _then_model(self, model: Model) -> Symbol:
        if isinstance(model.predictor, Staged):
            raise InputError("A pretrained classifier cannot be a layer. Use its `text_encoder(model)`.")
        if model.encoder.takes_texts:
            symbol = self._then_texts(model.encoder)
        else:
            symbol = self._then_bag(bag) if (bag := bag_of(model.encoder)) else self
        if model.trained and isinstance(symbol.encoder, HasVocabulary):
            symbol.encoder.vectorizer.frozen = symbol.encoder.vectorizer.is_adapted
        return replace(symbol._call(keras_model_of(model.predictor), symbol), inner=model)

    def _call(self, function: Any, *inputs: Any, **arguments: Any) -> Symbol:
        keras = load_keras()
        symbols = [value for value in keras.tree.flatten([inputs, arguments]) if isinstance(value, Symbol)]
        if any(symbol.tensor is None for symbol in symbols):
            raise InputError("A network cannot take raw texts. Put a vectorizer after the string input.")
        reads = {source: encoder for symbol in (self, *symbols) for source, encoder in symbol.reads.items()}
        if any(reads[source] != encoder for s in (self, *symbols) for source, encoder in s.reads.items()):
            raise InputError("The branches of one input must share one vectorizer.")
        tensors, arguments = keras.tree.map_structure(lambda x: getattr(x, "tensor", x), [inputs, arguments])
        with quiet_masks():
            tensor = function(*_attention_inputs(function, tensors, arguments), **arguments)
        if not isinstance(tensor, keras.KerasTensor):
            raise InputError(
                f"The layer {function.name!r} has several outputs. A model's layers must have one."
            )
        embeddings = {layer: choice for symbol in symbols for layer, choice in symbol.embeddings.items()}
        return replace(self, tensor=tensor, embeddings=embeddings, inner=None, others=reads)


def _attention_inputs(layer: Any, tensors: tuple[Any, ...], arguments: dict[str, Any]) -> Any:
    """Attention takes query, value and key in one list, and a lone input attends to itself."""
    from pykeras3r._keras.network.masks import ATTENTION

    if not isinstance(layer, ATTENTION) or "value" in arguments:
        return tensors
    flat = load_keras().tree.flatten(tensors)
    flat = flat * 2 if len(flat) == 1 else flat
    return [flat] if isinstance(layer, load_keras().layers.Attention) else flat


def as_layer(layer: Any) -> Any:
    """Anything that can follow a pipe in a model, as one of our layers or models."""
    if MODEL.accepts(layer):
        return as_model(layer)
    if is_instance(layer, "keras", "layers.TextVectorization"):
        from pykeras3r._keras.from_keras import vectorizer_from_keras

        return vectorizer_from_keras(layer)
    if is_instance(layer, "keras", "Layer"):
        return KerasLayer(layer)
    if not isinstance(layer, Layer):
        fix = " Pass cleaning steps to the vectorizer as `standardize`." * isinstance(layer, Cleaning)
        raise InputTypeError(
            f"Only a layer or a model can be added to a model. Received: {describe(layer)}.{fix}"
        )
    return layer
