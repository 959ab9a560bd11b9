"""Handing the padding mask to each layer that needs it, as part of the saved graph.

Keras passes masks on by itself through most layers, but not from one recurrent layer to the next. And it
takes them from a setting of the embedding, which other models may share.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import keras
from keras import layers

from pykeras3r._keras.network.graph import input_of, walk

RECURRENT = (layers.RNN, layers.Bidirectional)
ATTENTION = (layers.Attention, layers.MultiHeadAttention, layers.GroupQueryAttention)
_TAKE_MASK = (*RECURRENT, layers.GlobalAveragePooling1D, layers.BatchNormalization, layers.TimeDistributed)
# The embeddings of networks that end in a sequence, which are masked where such a network is a layer.
_still_open: WeakKeyDictionary[keras.Model, dict[keras.Layer, bool | None]] = WeakKeyDictionary()


def with_masks(network: Any, embeddings: Mapping[Any, bool | None]) -> Any:
    """The network with each embedding's `mask_zero` carried out. None means: if every later layer can."""
    inherited = {
        layer: choice for part in network.layers for layer, choice in _still_open.get(part, {}).items()
    }
    masking = {layer: True for layer in network.layers if isinstance(layer, layers.Masking)}
    embeddings = inherited | dict(embeddings) | masking
    wanted = {layer for layer, mask_zero in embeddings.items() if mask_zero is not False}
    outputs, honoured = _rewire(network, wanted)
    if not honoured:
        wanted = {layer for layer in wanted if embeddings[layer]}
        outputs, _ = _rewire(network, wanted)
    network = keras.Model(input_of(network), outputs, name=network.name) if wanted else network
    if network.outputs[0].ndim > 2:
        _still_open[network] = embeddings
    return network


def _rewire(network: Any, embeddings: set[Any]) -> tuple[Any, bool]:
    masks: dict[Any, Any] = {}
    honoured = True

    def all_have(mask: Any, args: Any) -> bool:
        """The sequences of two inputs end in different places."""
        return all(masks.get(x) is mask for x in keras.tree.flatten(args) if getattr(x, "ndim", 0) > 2)

    def visit(layer: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal honoured
        mask = next((masks[x] for x in keras.tree.flatten(args) if x in masks), None)
        if layer in embeddings and isinstance(layer, layers.Masking):
            mask = keras.ops.any(keras.ops.not_equal(args[0], layer.mask_value), axis=-1)
        elif layer in embeddings:
            mask = keras.ops.not_equal(args[0], 0)
        elif mask is not None and len(network.inputs) > 1 and not all_have(mask, args):
            honoured, mask = False, None
        elif mask is not None and (arguments := _mask_arguments(layer, mask)) is not None:
            kwargs = arguments | kwargs
        elif mask is not None:
            honoured, mask = False, None
        outputs = layer(*args, **kwargs)
        if mask is not None:
            masks.update((output, mask) for output in keras.tree.flatten(outputs) if output.ndim > 2)
        return outputs

    return walk(network, visit, input_of(network)) if embeddings else None, honoured


def _mask_arguments(layer: Any, mask: Any) -> dict[str, Any] | None:
    """How the layer is told of the mask; None if it would ignore it."""
    if getattr(layer, "go_backwards", False) and layer.return_sequences:
        return None
    if isinstance(layer, _TAKE_MASK):
        return {"mask": mask}
    if isinstance(layer, layers.Attention):
        return {"mask": [mask, mask]}
    if isinstance(layer, ATTENTION):
        return {"query_mask": mask, "value_mask": mask}
    return {} if works_step_by_step(layer) else None


def works_step_by_step(layer: Any) -> bool:
    """Whether, outside training, the layer treats each position of a sequence on its own."""
    if isinstance(layer, _ALONG_AN_AXIS):
        return set(keras.tree.flatten(layer.axis)) <= {-1, 2}
    return isinstance(layer, _POINTWISE)


_ALONG_AN_AXIS = (
    layers.BatchNormalization,
    layers.Concatenate,
    layers.LayerNormalization,
    layers.RMSNormalization,
    layers.Softmax,
    layers.UnitNormalization,
)
_POINTWISE = (
    layers.Activation,
    layers.Add,
    layers.AlphaDropout,
    layers.Average,
    layers.Dense,
    layers.Dropout,
    layers.ELU,
    layers.GaussianDropout,
    layers.GaussianNoise,
    layers.Identity,
    layers.LeakyReLU,
    layers.Maximum,
    layers.Minimum,
    layers.Multiply,
    layers.ReLU,
    layers.Subtract,
    layers.TimeDistributed,
)
