"""Finding the layers that a faster way fits."""

from __future__ import annotations

from collections import Counter
from typing import Any

import keras

from pykeras3r._keras.network.graph import INPUT, calls


def is_plain(layer: keras.Operation, kind: type[keras.Layer]) -> bool:
    return type(layer) is kind and layer.dtype_policy.name == "float32"


def sources(network: keras.Model) -> dict[keras.Operation, Any]:
    """For each layer that is called once and on one tensor, the layer that gave that tensor, or `INPUT`."""
    fed = [(call.layer, keras.tree.flatten(call.args)) for call in calls(network)]
    uses = Counter(layer for layer, _ in fed)
    return {layer: given[0] for layer, given in fed if uses[layer] == 1 and len(set(map(id, given))) == 1}


def readers(network: keras.Model, source: object) -> list[keras.Operation]:
    """The layer of each call that takes the output of `source`."""
    given = [(call.layer, keras.tree.flatten([call.args, call.kwargs])) for call in calls(network)]
    return [layer for layer, values in given if any(value is source for value in values)]


def on_input(network: keras.Model, kind: type) -> list[keras.Layer]:
    """The plain layers of a kind that are called once, on the network's input."""
    return [layer for layer, source in sources(network).items() if source is INPUT and is_plain(layer, kind)]
