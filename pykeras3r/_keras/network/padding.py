"""How much trailing padding a network needs to see, for an answer that more of it would not change."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import keras
from keras import layers

from pykeras3r._keras.network.graph import any_outputs, id_count, is_transformer, operations, parts, walk
from pykeras3r._keras.network.masks import ATTENTION, RECURRENT, works_step_by_step

_CONVOLUTIONS = (layers.Conv1D, layers.SeparableConv1D, layers.DepthwiseConv1D)
_POOLINGS = (layers.MaxPooling1D, layers.AveragePooling1D)
_IDS, _MASK = "ids", "mask"


@dataclass(frozen=True)
class Padding:
    """What is known of a tensor once the positions have been pooled away."""

    margin: int = 0  # padding to keep after the longest text
    stride: int = 1  # widths that differ by a multiple of this see the same windows
    needs_token: bool = False  # an average over no token is not a number
    blocker: str | None = None  # the layer that sees all the padding, so that none can be cut
    in_loss: str | None = None  # the layer whose activity is penalized, on the padding too
    in_statistics: str | None = None  # the layer whose batch statistics count the padding
    is_dear: bool = False  # each position costs a transformer's time and memory

    def width(self, longest: int, length: int | None, steps_per_doubling: int) -> int:
        """A width that gives the answer of `length`, from a short ladder: each new shape costs time."""
        if self.blocker and length:
            return length
        rung = math.ceil(math.log2(max(longest + self.margin, 8)) * steps_per_doubling)
        width = max(math.ceil(2 ** (rung / steps_per_doubling)), longest + self.margin)
        width += ((length or 0) - width) % self.stride
        return min(width, length or width)


@dataclass(frozen=True)
class _Steps:
    """What is known of a tensor that still has positions."""

    field: int = 1  # the ids that one position sees
    stride: int = 1
    masked: bool = False
    settled: bool = True  # all positions that see only padding are equal


class _SeesAllPadding(Exception):
    pass


def read_padding(network: keras.Model) -> Padding | None:
    """None for a network without an embedding."""
    all_layers, counted = operations(network), dict[str, Any]()
    counted["is_dear"] = any(map(is_transformer, all_layers))
    if not any(map(id_count, all_layers)):
        return None

    def visit(layer: keras.Operation, *args: Any, **kwargs: Any) -> list[Any]:
        result = _visit(layer, *args, **kwargs)
        for part in parts(layer) if isinstance(result, _Steps) else ():
            if _is_penalized(part):
                counted["in_loss"] = layer.name
            if isinstance(part, layers.BatchNormalization) and not (part is layer and result.masked):
                counted["in_statistics"] = layer.name
        return any_outputs(result)

    try:
        output = keras.tree.flatten(walk(network, visit, _IDS))[0]
    except _SeesAllPadding as error:
        averages = any(isinstance(layer, layers.GlobalAveragePooling1D) for layer in all_layers)
        masks = any(getattr(layer, "mask_zero", False) or _is_not_equal(layer) for layer in all_layers)
        return Padding(needs_token=averages and masks, blocker=str(error))
    return replace(output, **counted) if isinstance(output, Padding) else Padding(blocker="output")


def _is_penalized(layer: keras.Operation) -> bool:
    if isinstance(layer, ATTENTION):  # it hands the regularizer on to its projections
        return bool(layer.get_config().get("activity_regularizer"))
    return getattr(layer, "activity_regularizer", None) is not None


def _is_not_equal(layer: keras.Operation) -> bool:
    return type(layer).__name__ == "NotEqual"


def _visit(layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
    values = keras.tree.flatten([args, kwargs])
    steps = [value for value in values if isinstance(value, _Steps)]
    pooled = [value for value in values if isinstance(value, Padding)]
    result: Any = None
    if _IDS in values:
        if isinstance(layer, layers.Embedding):
            result = _Steps(masked=layer.mask_zero)
        elif is_transformer(layer):
            result = Padding()
        elif _is_not_equal(layer) and args[1:] == (0,):
            result = _MASK
    elif not steps:
        margin, stride = max(p.margin for p in pooled), math.lcm(*(p.stride for p in pooled))
        result = Padding(margin, stride, any(p.needs_token for p in pooled))
    elif not pooled and len({step.stride for step in steps}) == 1:
        masked = _MASK in values or all(step.masked for step in steps)
        joined = _Steps(max(s.field for s in steps), steps[0].stride, masked, all(s.settled for s in steps))
        if getattr(layer, "data_format", None) != "channels_first":
            result = _after(layer, joined)
    if result is None:
        raise _SeesAllPadding(layer.name)
    return result


def _after(layer: Any, steps: _Steps) -> _Steps | Padding | None:
    passed_on = replace(steps, masked=steps.masked and layer.supports_masking)
    if works_step_by_step(layer):
        return passed_on
    if steps.masked and isinstance(layer, RECURRENT):
        inner = getattr(layer, "forward_layer", layer)
        if (
            inner.unroll
            or inner.stateful
            or inner.return_state
            or (inner.go_backwards and inner.return_sequences)
        ):
            return None
        return replace(passed_on, settled=True) if layer.return_sequences else Padding()
    if steps.masked and isinstance(layer, ATTENTION):
        return replace(passed_on, settled=False)
    if steps.masked and isinstance(layer, layers.GlobalAveragePooling1D):
        return Padding(needs_token=True)
    if not steps.settled:
        return None
    if isinstance(layer, layers.GlobalMaxPooling1D):
        # Room for one window of padding alone, wherever the text ends between two strides.
        return Padding(steps.field + steps.stride - 1, steps.stride)
    if isinstance(layer, _CONVOLUTIONS + _POOLINGS):
        size = layer.pool_size[0] if isinstance(layer, _POOLINGS) else layer.kernel_size[0]
        reach = (size - 1) * getattr(layer, "dilation_rate", (1,))[0]
        return _Steps(steps.field + reach * steps.stride, steps.stride * layer.strides[0])
    return None
