"""Reading what a network's outputs mean from its last layer and its loss."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

import keras

from pykeras3r._model.head import Head

_PASS_THROUGH = (keras.layers.Dropout, keras.layers.Identity, keras.layers.Flatten, keras.layers.Reshape)
_named_loss = functools.cache(keras.losses.get)


def read_head(layers: Sequence[keras.Operation], units: int, loss: object) -> Head:
    last = next((layer for layer in reversed(layers) if not isinstance(layer, _PASS_THROUGH)), None)
    activation = getattr(getattr(last, "activation", None), "__name__", type(last).__name__.lower())
    return Head(units, activation, *loss_facts(loss))


def loss_facts(loss: object) -> tuple[str | None, bool]:
    """A loss's name in snake case, and whether it takes logits."""
    if loss is None:
        return None, False
    found = _named_loss(loss) if isinstance(loss, str) else keras.tree.flatten(loss)[0]
    name = getattr(found, "__name__", type(found).__name__)
    settings = found.get_config() if isinstance(found, keras.Loss) else {}
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower(), bool(settings.get("from_logits"))
