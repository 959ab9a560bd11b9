"""Walking a Keras network layer by layer. This is the one place that uses Keras's private graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

import keras

_INPUT = object()


def walk(layer: Any, visit: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Run a network on any kind of value, with `visit(layer, *args, **kwargs)` in place of each call."""
    if isinstance(layer, keras.Sequential):
        value = args[0]
        for inner in layer.layers:
            value = walk(inner, visit, value)
        return value
    if not isinstance(layer, keras.Model):
        return visit(layer, *args, **kwargs)
    outputs = layer._run_through_graph(args[0], call_fn=lambda inner, *a, **k: walk(inner, visit, *a, **k))
    return outputs[0] if isinstance(outputs, list | tuple) and len(outputs) == 1 else outputs


def operations(network: Any) -> list[Any]:
    return [layer for layer, _, _ in calls(network)]


def sources(network: Any) -> dict[Any, Any]:
    """For each layer that is called once and on one tensor, the layer that gave that tensor."""
    fed = [(layer, keras.tree.flatten(args)) for layer, args, _ in calls(network)]
    uses = Counter(layer for layer, _ in fed)
    return {
        layer: given[0]
        for layer, given in fed
        if given and uses[layer] == 1 and all(x is given[0] for x in given)
    }


def input_readers(network: Any) -> list[Any]:
    """The layers that are called once, on the network's input."""
    return [layer for layer, source in sources(network).items() if source is _INPUT]


def readers(network: Any, source: Any = _INPUT) -> list[Any]:
    """The layer of each call that takes the output of `source`, or else the network's input."""
    return [layer for layer, *given in calls(network) if any(x is source for x in keras.tree.flatten(given))]


def calls(network: Any) -> list[tuple[Any, tuple[Any, ...], dict[str, Any]]]:
    """Every layer in order, nested ones too, with arguments in which a tensor is the layer that gave it."""
    found = []

    def visit(layer: Any, *args: Any, **kwargs: Any) -> list[Any]:
        found.append((layer, args, kwargs))
        return any_outputs(layer)

    walk(network, visit, _INPUT)
    return found


def any_outputs(value: Any) -> list[Any]:
    """`value` for each output that a layer may have; a bidirectional LSTM with its states has five."""
    return [value] * 6
