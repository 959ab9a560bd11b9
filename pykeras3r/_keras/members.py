"""The members that Keras writes and reads. It gets them only once they are known to be stock parts."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import keras

from pykeras3r._core.hdf5 import count_weights
from pykeras3r._core.refusals import Refusal, damage
from pykeras3r._core.warning_filters import filtered
from pykeras3r._keras.backend import check_process, quiet_masks
from pykeras3r._keras.dry_run import check_size
from pykeras3r._keras.network.graph import operations
from pykeras3r._keras.network.locks import locked
from pykeras3r._keras.network.stock_only import check_compilation, foreign_parts, portable
from pykeras3r._model.protocols import CONFIG, METADATA, WEIGHTS, Members

# Keras builds a wrapped layer more than once, and a stock file may lack its metrics' counters.
_COPIES_OF_A_WEIGHT = 3
_SPARE_NUMBERS = 2**24


def write_network(network: keras.Model, members: Members) -> None:
    check_process()
    check_compilation(network)  # a stock model can be compiled again behind our back
    if network.compiled and network.optimizer and not network.optimizer.built:
        # Keras wants the optimizer's state in the file, and building the user's would tie it to this network.
        compilation = network.get_compile_config()
        network = keras.Model(network.input, network.output, name=network.name)
        network.compile_from_config(compilation)
    with tempfile.TemporaryDirectory() as folder:
        with locked(operations(network)):
            network.save(folder, zipped=False)
        config = Path(folder, CONFIG)
        config.write_text(json.dumps(json.loads(config.read_bytes(), object_hook=portable)))
        for name in (METADATA, CONFIG, WEIGHTS):
            with Path(folder, name).open("rb") as file, members.open(name, "w") as member:
                shutil.copyfileobj(file, member)


def read_network(members: Members, compile: bool) -> keras.Model:
    config = read_config(members, compile)
    check_stock(config)
    return restore(config, members)


@damage(ValueError)
def read_config(members: Members, compile: bool) -> dict[str, Any]:
    compilations = []

    def uncompiled(part: dict[str, Any]) -> dict[str, Any]:
        compilations.append(part.pop("compile_config", None))
        return portable(part)

    config = json.loads(members.read(CONFIG), object_hook=uncompiled)
    if not isinstance(config, dict) or "class_name" not in config:
        raise Refusal(f"is not a model file, or is damaged: its {CONFIG} describes no Keras model.")
    compilation = compilations[-1] if compile else None  # the outermost: an inner model's is never used
    # What one backend chose to compile, another may be unable to.
    return config | {"compile_config": compilation and compilation | {"jit_compile": "auto"}}


def check_stock(config: dict[str, Any]) -> None:
    for part in foreign_parts(config | {"compile_config": None}):
        raise Refusal(f"is refused: it holds {part}, and a model is made of known Keras parts only.")
    for part in foreign_parts(config.get("compile_config")):
        raise Refusal(
            f"is refused: it was compiled with {part}, which is not a known part of Keras. "
            "Load it with `compile=False`."
        )


def restore(
    config: dict[str, Any],
    members: Members,
    assets: Iterable[str] = (),
    custom_objects: Mapping[str, type] = {},
) -> keras.Model:
    """The Keras model of a checked `config`. Keras sees the weights and these assets, and no other member."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, CONFIG).write_text(json.dumps(config))
        Path(folder, METADATA).write_text("{}")
        for name in (WEIGHTS, *assets):
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            with members.open(name) as member, Path(folder, name).open("wb") as file:
                shutil.copyfileobj(member, file)
        with Path(folder, WEIGHTS).open("rb") as file:
            stored = count_weights(file)
        with (
            quiet_masks(),
            filtered("ignore", "Skipping variable loading for optimizer"),
            filtered("error", "Skipping nested container"),  # its weights would stay random
        ):
            check_size(config, _COPIES_OF_A_WEIGHT * stored + _SPARE_NUMBERS, custom_objects)
            model = keras.saving.load_model(folder, dict(custom_objects), safe_mode=True)
    if not isinstance(model, keras.Model):
        raise Refusal(f"is not a model file: it holds a lone {type(model).__name__}.")
    return model
