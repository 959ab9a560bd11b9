"""Cleaning as data: a list of named steps that a model file can hold."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import Data, describe, invalid, is_instance, one_of, whole
from pykeras3r._core.errors import ArgumentError, InputTypeError
from pykeras3r._core.pickling import Pickled
from pykeras3r._core.texts import Texts, as_texts
from pykeras3r._pipe import Step
from pykeras3r._text.operations import OPERATIONS

P = ParamSpec("P")

_FOLLOW_UNICODE = ("lower", "strip_punctuation")


class Cleaning(Step[Any], Pickled):
    """Steps such as `{"step": "replace", "pattern": "a", "replacement": "b"}`, run in order."""

    def __init__(self, steps: Iterable[Mapping[str, Any]] = ()) -> None:
        self.steps = [dict(step) for step in steps]
        for step in self.steps:
            one_of("step", step["step"], OPERATIONS)

    def run(self, texts: Texts, unicode: bool = True) -> Texts:
        """Steps that do not fix their own `unicode` follow the one given here."""
        for step in self.steps:
            arguments = dict(step)
            name = arguments.pop("step")
            if name in _FOLLOW_UNICODE:
                arguments.setdefault("unicode", unicode)
            texts = OPERATIONS[name](texts, **arguments)
        return texts

    def __call__(self, subject: Any, /) -> Any:
        if isinstance(subject, Cleaning):
            return Cleaning(subject.steps + self.steps)
        if is_instance(subject, "tensorflow", "__internal__.SymbolicTensor"):
            return self._marked(subject)
        cleaned = self.run(as_texts(subject)).to_numpy(zero_copy_only=False)
        return cleaned[0] if isinstance(subject, str) else cleaned

    def _marked(self, tensor: Any) -> Any:
        """Stand in for these steps inside a graph that `tracing.py` reads."""
        if not hasattr(tensor.graph, "cleanings"):
            raise InputTypeError(
                "text_*() steps do not run inside TensorFlow graphs. Pass them as `standardize`."
            )
        marked = sys.modules["tensorflow"].identity(tensor)
        tensor.graph.cleanings[marked.op.name] = self
        return marked

    def __or__(self, other: Any) -> Any:
        return other(self) if isinstance(other, Cleaning) else super().__or__(other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cleaning) and self.steps == other.steps

    def __repr__(self) -> str:
        calls = (f"{name}({', '.join(map(repr, rest))})" for name, *rest in map(dict.values, self.steps))
        return f"<Cleaning: {' | '.join(calls) or 'none'}>"


class CleaningVerb(Protocol[P]):
    """What editors see of a `text_*` step."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Cleaning: ...
    @overload
    def __call__(self, x: Any, /, *args: P.args, **kwargs: P.kwargs) -> np.ndarray: ...


def _cleaning_verb(function: Callable[Concatenate[Any, P], Any]) -> CleaningVerb[P]:
    """Without texts, run the function on an empty Cleaning: the result is the step, as data."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def either_form(*args: Any, **kwargs: Any) -> Any:
        try:
            signature.bind(*args, **kwargs)
        except TypeError:
            args = (Cleaning(), *args)
        return function(*args, **kwargs)

    either_form.makes_cleaning = True  # type: ignore[attr-defined]
    return cast(CleaningVerb[P], either_form)


def step(name: str, **arguments: Any) -> Cleaning:
    return Cleaning([{"step": name, **arguments}])


@_cleaning_verb
def text_lower(x: Data) -> Any:
    """Turn letters into lower case.

    Args:
        x: Texts to clean now, or earlier steps to follow. Left out, the result is a step for `standardize`.

    Returns:
        The cleaned texts, or the steps.
    """
    return step("lower")(x)


@_cleaning_verb
def text_replace(x: Data, pattern: str, replacement: str, *, fixed: bool = False) -> Any:
    r"""Replace every match of a regular expression.

    Args:
        x: Texts to clean now, or earlier steps to follow. Left out, the result is a step for `standardize`.
        pattern: A regular expression in RE2's syntax, which has no look-around.
        replacement: What to put in its place. `\1` stands for the first group.
        fixed: Whether to take `pattern` and `replacement` literally.

    Returns:
        The cleaned texts, or the steps.
    """
    for argument, value in (("pattern", pattern), ("replacement", replacement)):
        if not isinstance(value, str):
            raise invalid(argument, "one string", value)
    if fixed:
        pattern = re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", pattern)
        replacement = replacement.replace("\\", "\\\\")
    cleaning = step("replace", pattern=pattern, replacement=replacement)
    try:
        pa.compute.replace_substring_regex(pa.array([""]), pattern, replacement)
    except pa.ArrowInvalid as error:
        raise ArgumentError(
            "pattern",
            f"{describe(pattern)} with `replacement` {describe(replacement)} is not valid RE2 "
            f"({error}). To take both literally, pass `fixed=True`.",
        ) from None
    return cleaning(x)


@_cleaning_verb
def text_strip_punctuation(x: Data) -> Any:
    """Delete punctuation: the 32 ASCII signs, and all that Unicode counts as punctuation.

    Args:
        x: Texts to clean now, or earlier steps to follow. Left out, the result is a step for `standardize`.

    Returns:
        The cleaned texts, or the steps.
    """
    return step("strip_punctuation")(x)


@_cleaning_verb
def text_strip_html(x: Data) -> Any:
    """Replace HTML tags, comments, scripts and styles by a space, and spell out entities such as `&amp;`.

    Args:
        x: Texts to clean now, or earlier steps to follow. Left out, the result is a step for `standardize`.

    Returns:
        The cleaned texts, or the steps.
    """
    return step("strip_html")(x)


@_cleaning_verb
def text_strip_accents(x: Data) -> Any:
    """Take the accents off Latin, Greek and Cyrillic letters.

    Args:
        x: Texts to clean now, or earlier steps to follow. Left out, the result is a step for `standardize`.

    Returns:
        The cleaned texts, or the steps.
    """
    return step("strip_accents")(x)


@_cleaning_verb
def text_truncate(x: Data, max_length: int) -> Any:
    """Keep the start of each text.

    Args:
        x: Texts to clean now, or earlier steps to follow. Left out, the result is a step for `standardize`.
        max_length: How many characters to keep.

    Returns:
        The cleaned texts, or the steps.
    """
    return step("slice_characters", start=0, stop=whole("max_length", max_length, 1, sys.maxsize))(x)
