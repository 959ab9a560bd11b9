"""Models that are built from an input to an output."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pykeras3r._core.checks import Data, Position, describe, invalid, whole_or_none
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError, InputError
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._core.texts import native
from pykeras3r._data.rows import UNNAMED
from pykeras3r._keras.backend import keras_refusals, load_keras, quiet_masks
from pykeras3r._keras.building.symbols import ModelInput, Symbol
from pykeras3r._keras.packing import MOST_IDS
from pykeras3r._keras.predictor import KerasPredictor
from pykeras3r._model.encoders import CellEncoder, encoder_of_numbers
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import Encoder, LearnsLength
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Subject, verb

_ARRAY: Subject[Any] = Subject(
    "an array, or a value inside a model", lambda value: not isinstance(value, int | float)
)


@with_spare("sparse", "ragged", "batch_shape", "tensor", "optional")
def keras_input(
    shape: int | Sequence[int | None] | None = None,
    batch_size: int | None = None,
    dtype: str | None = None,
    *,
    name: str | None = None,
) -> Symbol:
    """Start a model.

    Args:
        shape: The shape of one row: `(1,)` for a text, `(500,)` for 500 numbers, `(None,)` for any length.
        batch_size: Accepted and ignored: a model takes batches of any size.
        dtype: `"string"` for raw texts, or a type of number such as `"int64"`. By default `"float32"`.
        name: The input's name in `summary`. Among several inputs, also that of its column.

    Returns:
        A symbolic value to pipe into layers.
    """
    source = ModelInput(name)
    sizes = tuple(shape) if isinstance(shape, list | tuple | np.ndarray) else (shape,)
    dtype = "string" if dtype is str else getattr(dtype, "name", dtype)
    if dtype in ("string", "str"):
        if sizes not in ((), (1,), (None,)):
            raise invalid("shape", "`(1,)` for a string input", shape)
        return Symbol(source)
    sizes = tuple(whole_or_none("shape", size) for size in sizes)
    with keras_refusals("keras_input()"):
        source.starts[None] = load_keras().Input(sizes, dtype=dtype, name=name)
    return Symbol(source, source.starts[None])


def keras_model(inputs: Symbol | Sequence[Symbol], outputs: Symbol, *, name: str | None = None) -> TextModel:
    """Make a model of all the layers between its inputs and an output.

    Args:
        inputs: The result of `keras_input`, or a list of several. Each of several reads the column of a table
            that has its `name`: texts of a fixed length or as a bag, or one number.
        outputs: The value that came out of the last layer.
        name: The model's name in `summary`.

    Returns:
        A model.
    """
    starts = [_only("inputs", one) for one in (inputs if isinstance(inputs, list | tuple) else [inputs])]
    outputs, sources = _only("outputs", outputs), [start.source for start in starts]
    if set(sources) != outputs.reads.keys() or any(s.encoder or s.tensor is not s.start for s in starts):
        raise ArgumentError(
            "inputs", "must be the keras_input() that `outputs` was built from, or all of them."
        )
    return TextModel(build_model(outputs, name) if len(sources) == 1 else _of_columns(sources, outputs, name))


def build_model(outputs: Symbol, name: str | None) -> Model:
    if outputs.tensor is outputs.start:
        raise InputError("A model needs a network: add at least one layer such as layer_dense().")
    predictor = _predictor(outputs.start, outputs, name)
    encoder = outputs.encoder or encoder_of_numbers(predictor.spaces[0])
    if encoder.takes_texts and encoder.space.ids:
        if not predictor.spaces[0].ids:
            raise InputError("Token ids need layer_embedding() or layer_bag_of_words() after the vectorizer.")
        predictor.network.batching(encoder.space.shape[0])
    if not (inner := outputs.inner):
        return Model({UNNAMED: encoder}, predictor)
    # The outputs are those of the inner model, and so is what it has learned about its ids and classes.
    if isinstance(encoder, LearnsLength) and isinstance(inner.encoder, LearnsLength) and inner.trained:
        encoder = encoder.with_length(inner.encoder.length)
    return Model(dict.fromkeys(inner.inputs, encoder), predictor, inner.task, inner.trained)


def _of_columns(sources: list[ModelInput], outputs: Symbol, name: str | None) -> Model:
    names, reads = [source.name or "" for source in sources], outputs.reads
    if not all(names) or len(set(names)) < len(names):
        raise invalid("inputs", "named after different columns", names, "Give each keras_input() its `name`.")
    if not any(encoder and encoder.takes_texts for encoder in reads.values()):
        raise invalid("inputs", "one input of numbers, or several of which one takes texts", names)
    predictor = _predictor([source.starts[reads[source]] for source in sources], outputs, name)
    encoders: dict[str, Encoder] = {}
    for column, source, (shape, ids) in zip(names, sources, predictor.spaces, strict=True):
        encoder = encoders[column] = reads[source] or CellEncoder(column, ids)
        is_fixed = shape != (None,) if encoder.takes_texts else shape == (1,) and not reads[source]
        if not is_fixed or (ids or 0) > MOST_IDS:
            raise InputError(
                f"Among several inputs, {describe(column)} must be one number, or texts of a fixed length "
                f"and at most {MOST_IDS:,} ids. It has the shape {describe(shape)}. Give its vectorizer an "
                "`output_sequence_length`, or each number an input of `shape=(1,)`. A text_encoder() "
                "must not be trainable here."
            )
    return Model(encoders, predictor)


def _predictor(starts: object, outputs: Symbol, name: str | None) -> KerasPredictor:
    from pykeras3r._keras.network.masks import with_masks

    with quiet_masks():
        network = load_keras().Model(starts, outputs.tensor, name=name)
        return KerasPredictor(with_masks(network, outputs.embeddings))


@verb(_ARRAY)
def op_expand_dims(x: Data, axis: Position) -> Any:
    """Add an axis of length 1.

    Args:
        x: An array, or a value inside a model under construction.
        axis: Where the axis goes; -1 is the end.

    Returns:
        The same values with one more axis.
    """
    if isinstance(x, Symbol):
        return x if x.tensor is None else x._call(load_keras().ops.expand_dims, x, axis=axis)
    values = native(x)
    is_text = isinstance(values, str) or (isinstance(values, list) and isinstance(next(iter(values), 0), str))
    array = np.asarray(values, object if is_text else None)
    if axis not in range(-array.ndim - 1, array.ndim + 1):
        raise invalid("axis", f"a place among {array.ndim + 1} axes", axis)
    return np.expand_dims(array, axis)


def _only(argument: str, value: Any) -> Symbol:
    value = value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
    if not isinstance(value, Symbol):
        raise ArgumentTypeError(
            argument, f"must be one value built from keras_input(). Received: {describe(value)}."
        )
    return value
