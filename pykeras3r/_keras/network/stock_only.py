"""The check that a Keras object is made of known, stock parts alone, so that a file of it holds no code.

What passes when a layer is made passes again when its file is opened.
"""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

import keras

from pykeras3r._core import limits
from pykeras3r._core.checks import describe
from pykeras3r._core.errors import InputError
from pykeras3r._core.warning_filters import filtered

# The layers left out run code or open paths, or work on images and sound.
_LAYERS = re.compile(
    r"(Conv|Convolution|ConvLSTM|DepthwiseConv|SeparableConv|SeparableConvolution)[123]D(Transpose)?"
    r"|((Adaptive|Global)?(Average|Avg|Max)Pool(ing)?|Cropping|SpatialDropout|UpSampling|ZeroPadding)[123]D"
    r"|(Batch|Group|Layer|RMS|Spectral|Unit)?Normalization|(Additive|Group(ed)?Query|MultiHead)?Attention"
    r"|(GRU|LSTM|SimpleRNN)(Cell)?|RNN|StackedRNNCells|Bidirectional|TimeDistributed|Wrapper"
    r"|(Einsum|Ternary)?Dense|(Reversible)?Embedding|(Alpha|Gaussian)?Dropout|GaussianNoise"
    r"|Activation|ELU|(Leaky|P)?ReLU|Softmax|ActivityRegularization|Identity|InputLayer|Masking"
    r"|Add|Average|Concatenate|Dot|Maximum|Minimum|Multiply|Subtract|Flatten|Permute|RepeatVector|Reshape"
    r"|CategoryEncoding|Discretization|Rescaling"
)
_FAMILIES = (
    "constraints",
    "dtype_policies",
    "initializers",
    "losses",
    "metrics",
    "optimizers",
    "regularizers",
)
_OTHER_CLASSES = {  # as files name them
    ("keras", "DTypePolicy"),
    ("keras", "FloatDTypePolicy"),
    ("keras", "Sequential"),
    ("keras.src.models.functional", "Functional"),
    ("keras.src.ops.core", "Cast"),
    ("keras.src.ops.core", "StopGradient"),
}
_OPERATION_MODULES = ("keras.src.ops.math", "keras.src.ops.nn", "keras.src.ops.numpy")  # as files name them
_FUNCTION_MODULES = ("builtins", "keras.activations", "keras.losses", "keras.metrics", "keras.ops")
_PLAIN_VALUES = ("__ellipsis__", "__keras_tensor__", "__slice__", "__tuple__")
_ARRAYS = ("__numpy__", "__tensor__")
_NUMBER_TYPES = ("bool", "int", "uint", "float", "bfloat")
# Keras looks other plain names up in its own tables at once, and these only when they are first used.
_NAMED_LATE = {"loss": keras.losses, "metrics": keras.metrics, "weighted_metrics": keras.metrics}
_LAMBDA_WARNING = "The object being serialized includes a `lambda`"  # which is refused in our own words
_LARGEST = {"num_classes": limits.CLASSES, "num_thresholds": 100_000}  # these size lists, and not weights


def check_savable(value: Any, what: str, example: str) -> None:
    """Refuse, before any training, what a model file could not hold."""
    if part := unsavable_part(value):
        raise InputError(
            f"{what} cannot be saved, because a model file holds no code and {part} is not among the stock "
            f"parts of Keras that it takes. Use those, as in `{example}`."
        )


def unsavable_part(value: Any) -> str | None:
    try:
        with filtered("ignore", _LAMBDA_WARNING):
            return next(foreign_parts(keras.saving.serialize_keras_object(value)), None)
    except (TypeError, ValueError, NotImplementedError, OSError):
        return type(value).__name__


def check_compilation(keras_model: Any) -> None:
    with filtered("ignore", _LAMBDA_WARNING):
        compilation = keras_model.get_compile_config()
    check_savable(compilation, "The model's compilation", 'compile(model, optimizer="adam")')


def foreign_parts(config: Any) -> Iterator[str]:
    """Each class, function or setting in a serialized object that is not known to be harmless."""
    if isinstance(config, str):
        # Keras swaps any string for the object that the program has registered under that name.
        if keras.saving.get_registered_object(config) is not None:
            yield describe(config)
    elif isinstance(config, list | tuple):
        for part in config:
            yield from foreign_parts(part)
    elif isinstance(config, dict):
        if "class_name" in config and not _is_stock(config):
            yield _description(config)
        elif config.get("class_name") not in _ARRAYS:
            for setting, value in config.items():
                yield from _foreign_settings(setting, value)
                yield from foreign_parts(value)


def portable(part: dict[str, Any]) -> dict[str, Any]:
    """A serialized object under the name that every backend knows. PyTorch has optimizers of its own."""
    if str(part.get("module")).startswith("keras.src.backend.torch.optimizers."):
        return part | {"module": "keras.optimizers", "registered_name": None}
    return part


def _is_stock(config: dict[str, Any]) -> bool:
    module, name, inner = str(portable(config).get("module")), str(config["class_name"]), config.get("config")
    if name in _ARRAYS:
        # Its values can be millions, and are not searched. So there must be no room for anything else.
        is_bare = len(config) == 2 and isinstance(inner, dict) and set(inner) == {"value", "dtype"}
        return is_bare and str(config["config"]["dtype"]).rstrip("0123456789") in _NUMBER_TYPES
    if name == "function":
        return module in _FUNCTION_MODULES and str(inner) in _functions()
    is_known = name in _PLAIN_VALUES or (module, name) in _classes()
    return is_known and config.get("registered_name") in (None, name)


def _description(config: dict[str, Any]) -> str:
    if config["class_name"] == "function":
        return f"the function {describe(config.get('config'))}"
    return "a lambda function" if config["class_name"] == "__lambda__" else describe(config["class_name"])


def _foreign_settings(setting: Any, value: Any) -> Iterator[str]:
    if setting in _LARGEST and isinstance(value, int | float) and value > _LARGEST[setting]:
        yield f"{setting}={value}"
    elif setting == "inbound_nodes" and not all(map(_has_symbol, value)):
        yield "a layer without an input"  # which Keras would run while it builds the model
    elif setting in _NAMED_LATE:
        names = [name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)]
        yield from (describe(name) for name in names if not _is_known_name(_NAMED_LATE[setting], name))


def _is_known_name(family: Any, name: str) -> bool:
    try:
        return name.lower() in ("acc", "accuracy", "ce", "crossentropy") or family.get(name) is not None
    except (TypeError, ValueError):
        return False


def _has_symbol(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("class_name") == "__keras_tensor__" or any(map(_has_symbol, value.values()))
    return isinstance(value, list | tuple) and any(map(_has_symbol, value))


@functools.cache
def _classes() -> set[tuple[str, str]]:
    """Each known class, by the module and the name that a file gives it."""
    modules = [getattr(keras, family) for family in _FAMILIES] + [keras.optimizers.schedules]
    known = {(m.__name__, name) for m in modules for name, _ in inspect.getmembers(m, inspect.isclass)}
    operations = keras.Operation.__subclasses__()
    for kind in operations:  # the list grows
        operations += kind.__subclasses__()
    known |= {
        (kind.__module__, kind.__name__) for kind in operations if kind.__module__ in _OPERATION_MODULES
    }
    known |= {("keras.layers", name) for name in filter(_LAYERS.fullmatch, dir(keras.layers))}
    return known | _OTHER_CLASSES


@functools.cache
def _functions() -> set[str]:
    families = (keras.activations, keras.losses, keras.metrics)
    names = {name for family in families for name, _ in inspect.getmembers(family, inspect.isfunction)}
    return names - {"deserialize", "get", "serialize"}
