"""A network's runners. Each takes a while to trace, so it is kept until the network is compiled anew."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from typing import Any

import keras

from pykeras3r._keras.backend import check_process
from pykeras3r._keras.network.metrics import as_meant
from pykeras3r._keras.network.own_metrics import ARGUMENTS, OwnMetrics
from pykeras3r._keras.network.runner import Mode, Runner
from pykeras3r._model.head import Head

_ACCELERATE = "pykeras3r._keras.accelerate"


class Runners:
    """One for each mode, so that a callback that evaluates leaves the scores of training alone."""

    def __init__(self, network: keras.Model) -> None:
        self._network = network
        self.own_metrics: OwnMetrics = {}
        self._kept: dict[Mode, tuple[object, Runner]] = {}

    def for_outputs(self) -> Runner:
        return self._runner("predict", None, lambda: None)

    def for_scores(self, mode: Mode, head: Head, multi_label: bool) -> Runner:
        network = self._network
        config = network.get_compile_config() | {"optimizer": None}

        def compilation() -> dict[str, Any]:
            arguments = keras.saving.deserialize_keras_object(config)
            for name in ARGUMENTS:
                given = keras.tree.flatten(arguments.get(name) or [])
                stock = [as_meant(metric, head, multi_label) for metric in given]
                arguments[name] = stock + self.own_metrics.get(name, []) or None
            return arguments | {"optimizer": network.optimizer if mode == "train" else None}

        # A stock model can be compiled again, or have layers frozen, behind our back.
        state = (
            config,
            self.own_metrics,
            multi_label,
            network.optimizer,
            [*map(id, network.trainable_variables)],
        )
        return self._runner(mode, state, compilation)

    def _runner(self, mode: Mode, state: object, compilation: Callable[[], dict[str, Any] | None]) -> Runner:
        check_process()
        if mode not in self._kept or self._kept[mode][0] != state:
            arguments = compilation()
            kind = _runner_class(arguments) if len(self._network.inputs) == 1 else Runner
            self._kept[mode] = state, kind(self._network, arguments)
        return self._kept[mode][1]


def _runner_class(compilation: dict[str, Any] | None) -> type[Runner]:
    if importlib.util.find_spec(_ACCELERATE):
        from pykeras3r._keras.accelerate import is_available

        if is_available(compilation or {}):
            from pykeras3r._keras.accelerate.runner import TracedRunner

            return TracedRunner
    return Runner
