"""The members that Keras writes and reads. It gets them only once they are known to be stock parts."""

from __future__ import annotations

import contextlib
import json
import math
import shutil
import tempfile
import threading
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import keras

from pykeras3r._core.hdf5 import count_weights
from pykeras3r._core.refusals import Refusal, damage, damaged
from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.stock_only import check_compilation, foreign_parts, portable
from pykeras3r._model.protocols import CONFIG, METADATA, WEIGHTS, Members

# A stock file may lack its optimizer's state and its metrics' counters, which Keras then makes anew.
_COPIES_OF_A_WEIGHT = 6
_SPARE_NUMBERS = 2**24
_loading = threading.RLock()


def write_network(network: keras.Model, members: Members) -> None:
    check_compilation(network)  # a stock model can be compiled again behind our back
    with tempfile.TemporaryDirectory() as folder:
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


def restore(config: dict[str, Any], members: Members, assets: Iterable[str] = ()) -> keras.Model:
    """The Keras model of a checked `config`. Keras sees the weights and these assets, and no other member."""
    with _loading, tempfile.TemporaryDirectory() as folder:
        Path(folder, CONFIG).write_text(json.dumps(config))
        Path(folder, METADATA).write_text("{}")
        for name in (WEIGHTS, *assets):
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            with members.open(name) as member, Path(folder, name).open("wb") as file:
                shutil.copyfileobj(member, file)
        with Path(folder, WEIGHTS).open("rb") as file:
            stored = count_weights(file)
        with _at_most(_COPIES_OF_A_WEIGHT * stored + _SPARE_NUMBERS), quiet_masks():
            warnings.filterwarnings("ignore", "Skipping variable loading for optimizer")
            warnings.filterwarnings("error", "Skipping nested container")  # its weights would stay random
            model = keras.saving.load_model(folder, safe_mode=True)
    if not isinstance(model, keras.Model):
        raise Refusal(f"is not a model file: it holds a lone {type(model).__name__}.")
    return model


@contextlib.contextmanager
def _at_most(numbers: int) -> Iterator[None]:
    """Refuse the variable that would go past `numbers`, before it is allocated. Only layers know sizes."""
    create, thread = keras.Variable.__init__, threading.current_thread()

    def counted(variable: Any, initializer: Any, shape: Any = None, *args: Any, **kwargs: Any) -> None:
        nonlocal numbers
        if threading.current_thread() is thread and shape is not None:
            numbers -= abs(math.prod(int(size) for size in shape))
            if numbers < 0:
                raise damaged(f"its {CONFIG} asks for far more weights than the file holds")
        create(variable, initializer, shape, *args, **kwargs)

    keras.Variable.__init__ = counted
    try:
        yield
    finally:
        keras.Variable.__init__ = create
