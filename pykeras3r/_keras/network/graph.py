"""Walking a Keras network layer by layer."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import keras

INPUT = object()
TRANSFORMER = "pykeras3r_transformer"  # how the name of a trainable `text_encoder` starts


class Call(NamedTuple):
    layer: keras.Operation
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outputs: Any


@dataclass(frozen=True)
class _Places:
    inputs: frozenset[int]  # those that a value was computed from


class _Graph(NamedTuple):
    inputs: list[keras.KerasTensor]
    calls: list[Call]
    outputs: list[keras.KerasTensor]


_graphs: WeakKeyDictionary[keras.Model, _Graph] = WeakKeyDictionary()


def walk(layer: keras.Operation, visit: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Run a network on any kind of value, with `visit(layer, *args, **kwargs)` in place of each call."""
    if not isinstance(layer, keras.Model) or is_transformer(layer):
        return visit(layer, *args, **kwargs)
    if kwargs.get("training") is not None:
        visit = functools.partial(_in_mode, kwargs["training"], visit)
    if isinstance(layer, keras.Sequential):
        return functools.reduce(lambda value, inner: walk(inner, visit, value), layer.layers, args[0])
    graph = _graphs.get(layer) or _graphs.setdefault(layer, _read_graph(layer))
    values = dict(zip(map(id, graph.inputs), keras.tree.flatten(args[0]), strict=False))
    for call in graph.calls:
        given, named = keras.tree.map_structure(lambda x: values.get(id(x), x), (call.args, call.kwargs))
        found = walk(call.layer, visit, *given, **named)
        values.update(zip(map(id, keras.tree.flatten(call.outputs)), keras.tree.flatten(found), strict=False))
    outputs = [values[id(output)] for output in graph.outputs]
    return outputs[0] if len(outputs) == 1 else outputs


def is_transformer(layer: keras.Operation) -> bool:
    """It counts as one layer, which goes from ids to a vector and leaves out the padding."""
    return isinstance(layer, keras.Model) and layer.name.startswith(TRANSFORMER)


def id_count(layer: keras.Operation) -> int | None:
    """How many ids a layer has vectors for, if it takes ids."""
    embedding = layer.get_layer("words") if is_transformer(layer) else layer
    return embedding.input_dim if isinstance(embedding, keras.layers.Embedding) else None


def input_of(network: keras.Model) -> keras.KerasTensor | list[keras.KerasTensor]:
    return network.inputs if len(network.inputs) > 1 else network.inputs[0]


def id_limits(network: keras.Model) -> list[int | None]:
    """For each input, how many ids all the layers that look it up have vectors for."""
    found: list[list[int]] = [[] for _ in network.inputs]

    def visit(layer: keras.Operation, *args: Any, **kwargs: Any) -> list[Any]:
        places = {x for x in keras.tree.flatten([args, kwargs]) if isinstance(x, _Places)}
        reached = _Places(frozenset().union(*(each.inputs for each in places)))
        if count := id_count(layer):
            for place in reached.inputs:
                found[place].append(count)
        return any_outputs(reached)

    marks = [_Places(frozenset([place])) for place in range(len(found))]
    walk(network, visit, marks if len(marks) > 1 else marks[0])
    return [min(counts, default=None) for counts in found]


def calls(network: keras.Operation) -> list[Call]:
    """Every layer in order, nested ones too. A tensor is the layer that gave it, or `INPUT`."""
    found = []

    def visit(layer: keras.Operation, *args: Any, **kwargs: Any) -> list[Any]:
        found.append(Call(layer, args, kwargs, layer))
        return any_outputs(layer)

    walk(network, visit, INPUT)
    return found


def operations(network: keras.Operation) -> list[keras.Operation]:
    return [call.layer for call in calls(network)]


def parts(network: keras.Operation) -> list[keras.Operation]:
    """The operations, and those that they wrap."""
    found = []
    for layer in operations(network):
        wrapped = (getattr(layer, name, None) for name in ("layer", "forward_layer", "backward_layer"))
        found += [layer, *(part for inner in wrapped if inner is not None for part in parts(inner))]
    return found


def connections(network: keras.Model) -> list[tuple[keras.Layer, tuple[int | None, ...], tuple[int, ...]]]:
    """Each call of a layer, its shape, and the places of what feeds it: the inputs, then these calls."""
    found: list[tuple[keras.Layer, tuple[int | None, ...], tuple[int, ...]]] = []
    places = {tensor: [place] for place, tensor in enumerate(network.inputs)}

    def visit(layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
        given = keras.tree.flatten([args, [value for name, value in kwargs.items() if "mask" not in name]])
        sources = sorted({place for x in given if isinstance(x, keras.KerasTensor) for place in places[x]})
        outputs = _Placeholder(layer).compute_output_spec(*args, **kwargs)
        if isinstance(layer, keras.Layer):
            found.append((layer, tuple(keras.tree.flatten(outputs)[0].shape), tuple(sources)))
            sources = [len(network.inputs) + len(found) - 1]
        places.update(dict.fromkeys(keras.tree.flatten(outputs), sources))
        return outputs

    walk(network, visit, network.inputs)
    return found


def any_outputs(value: object) -> list[Any]:
    """`value` for each output that a layer may have; a bidirectional LSTM with its states has five."""
    return [value] * 6


def _in_mode(mode: bool, visit: Callable[..., Any], layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
    """A nested model hands its `training` argument on to its layers."""
    if "training" in inspect.signature(layer.call).parameters:
        kwargs = {"training": mode} | kwargs
    return visit(layer, *args, **kwargs)


def _read_graph(network: keras.Model) -> _Graph:
    """Keras shows a graph's calls while it clones it. Placeholders take them, so no layer is touched."""
    found = []

    def record(layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
        outputs = _Placeholder(layer)(*args, **kwargs)
        found.append(Call(layer, args, kwargs, outputs))
        return outputs

    uncompiled = keras.Model(network.inputs, network.outputs, name=network.name)
    clone = keras.models.clone_model(uncompiled, clone_function=lambda layer: layer, call_function=record)
    return _Graph(clone.inputs, found, clone.outputs)


class _Placeholder(keras.Operation):
    def __init__(self, layer: keras.Operation) -> None:
        super().__init__()
        self.layer = layer

    def compute_output_spec(self, *args: Any, **kwargs: Any) -> Any:
        outputs = self.layer.compute_output_spec(*args, **kwargs)
        return keras.tree.map_structure(lambda x: keras.KerasTensor(x.shape, x.dtype), outputs)
