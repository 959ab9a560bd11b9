"""Compiling a stock Keras network, with what could not work or be saved refused at once."""

from __future__ import annotations

import dataclasses
from typing import Any

import keras

from pykeras3r._core.checks import invalid
from pykeras3r._keras.backend import keras_refusals
from pykeras3r._keras.keras_network import KerasNetwork
from pykeras3r._keras.network.heads import loss_facts
from pykeras3r._keras.network.own_metrics import set_apart
from pykeras3r._keras.network.stock_only import check_savable

_EXAMPLES = {"optimizer": "adam", "loss": "binary_crossentropy", "metrics": "accuracy"}


def _check_arguments(arguments: dict[str, Any]) -> None:
    given = [("optimizer", arguments["optimizer"]), ("loss", arguments["loss"])]
    given += [("metrics", m) for name in ("metrics", "weighted_metrics") for m in arguments.get(name) or ()]
    families = {"optimizer": keras.optimizers, "loss": keras.losses, "metrics": keras.metrics}
    for argument, value in given:
        check_savable(value, f"`{argument}`", f'{argument}="{_EXAMPLES[argument]}"')
        if isinstance(value, str) and value not in ("accuracy", "acc"):
            try:
                families[argument].get(value)
            except ValueError:
                raise invalid(
                    argument, f'a name that Keras knows, such as "{_EXAMPLES[argument]}"', value
                ) from None


def compile_network(network: KerasNetwork, arguments: dict[str, Any]) -> None:
    arguments, own_metrics = set_apart(arguments)
    _check_arguments(arguments)
    head, loss = network.head, arguments["loss"]
    if loss is None:
        binary = head.units == 1 or head.activation == "sigmoid"
        kind = keras.losses.BinaryCrossentropy if binary else keras.losses.SparseCategoricalCrossentropy
        loss = kind(from_logits=head.activation == "linear")
    name, from_logits = loss_facts(loss)
    dataclasses.replace(head, loss=name, from_logits=from_logits).check()
    with keras_refusals("compile()"):
        network.keras_model.compile(**arguments | {"loss": loss})
    network.may_jit_compile = arguments.get("jit_compile") is not False
    network.use_own_metrics(own_metrics)
