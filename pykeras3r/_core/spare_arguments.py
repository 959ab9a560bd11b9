"""The arguments of keras3 that have no work to do here. Each is ignored if harmless, or refused by name."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar

from pykeras3r._core.checks import invalid

P = ParamSpec("P")
R = TypeVar("R")


class Spare(NamedTuple):
    reason: str
    default: object = None
    harmless: tuple[object, ...] | None = None  # the only values that are taken, beside the default


_ON_ITS_OWN = Spare("The package chooses how to read, and keeps the order.")
_INPUT = {
    "batch_size": Spare("A model takes batches of any size."),
    "sparse": Spare("A model takes dense and sparse rows alike."),
    "ragged": Spare("A model takes rows of ids of any length."),
    "batch_shape": Spare("Give the shape of one row.", harmless=()),
    "tensor": Spare("Give the data to fit() or predict().", harmless=()),
    "optional": Spare("A model needs all its inputs.", False, ()),
}
SPARE = {
    **_INPUT,
    **{f"input_{name}": spare for name, spare in _INPUT.items()},
    **dict.fromkeys(
        ("buffer_size", "deterministic", "num_parallel_calls", "num_parallel_reads", "parallel_records"),
        _ON_ITS_OWN,
    ),
    **dict.fromkeys(
        ("call_function", "clone_function", "input_tensors"),
        Spare("To change a design, build it anew from its layers.", harmless=()),
    ),
    "auto_scale_loss": Spare("The loss is scaled where mixed precision needs it.", True),
    "callbacks": Spare("Only fit() calls them.", harmless=([],)),
    "convert": Spare("The result always has the language's own types.", True),
    "format": Spare("It is the only format that holds a vectorizer.", "tf_saved_model", ()),
    "input_signature": Spare("The export takes a vector of texts.", harmless=()),
    "loss_weights": Spare("A model has one output, and so one loss.", harmless=(1, [1])),
    "name": Spare("A dataset has no name."),
    "record_spec": Spare("Read a table with text_dataset_from_file().", harmless=()),
    "recursive": Spare("Nested models are always cloned too.", False),
    "steps": Spare("Every text gets an answer. For fewer, use dataset_take().", harmless=()),
    "steps_per_execution": Spare("Steps are grouped where that is faster.", 1),
    "trainable": Spare("Call freeze_weights() on the model.", True, ()),
    "verbose": Spare("Nothing is printed."),
    "view_metrics": Spare("Call plot() on the result.", "auto"),
    "zipped": Spare("A model is always one file.", harmless=(True,)),
}


def with_spare(*names: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Add these keyword arguments to a function's signature and docstring. The function never sees them."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            for name in names:
                if name in kwargs:
                    _check(name, kwargs.pop(name))
            return function(*args, **kwargs)

        signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        added = [inspect.Parameter(name, keyword, default=SPARE[name].default) for name in names]
        parameters = [*signature.parameters.values(), *added]
        checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        lines = "".join(f"\n    {name}: {_use(SPARE[name])} {SPARE[name].reason}" for name in names)
        checked.__doc__ = (inspect.getdoc(function) or "").replace("\n\nReturns:", f"{lines}\n\nReturns:")
        return checked

    return decorate


def _use(spare: Spare) -> str:
    return "Accepted and ignored." if spare.harmless is None else "Leave it out."


def _check(name: str, value: object) -> None:
    reason, default, harmless = SPARE[name]
    is_plain = isinstance(value, str | int | float | list | None)  # an array cannot be compared
    if harmless is not None and not (is_plain and value in (default, *harmless)):
        raise invalid(name, "left out here", value, reason)
