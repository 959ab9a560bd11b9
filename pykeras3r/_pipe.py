"""Steps, and the decorators that give a function its two forms: `f(x, ...)` and `x | f(...)`."""

from __future__ import annotations

import functools
import inspect
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Number
from types import UnionType
from typing import (
    Annotated,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    overload,
)

import numpy as np

from pykeras3r._core.checks import Data, Targets, describe
from pykeras3r._core.console import printed
from pykeras3r._core.errors import ArgumentTypeError, InputTypeError
from pykeras3r._core.texts import TextSource, is_frame

P = ParamSpec("P")
S = TypeVar("S")
S_contra = TypeVar("S_contra", contravariant=True)
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
L = TypeVar("L", bound="Layer")
L_co = TypeVar("L_co", bound="Layer", covariant=True)


@dataclass(frozen=True)
class Subject(Generic[S]):
    """The kind of value that a verb works on."""

    description: str
    accepts: Callable[[Any], bool]


class Step(Generic[R_co]):
    """A call that waits for its subject: `subject | step`."""

    # NumPy and pandas would otherwise take `|` as an element-wise "or".
    __array_ufunc__ = None
    __pandas_priority__ = 10_000

    __str__ = printed

    def __call__(self, subject: Any, /) -> R_co:
        raise NotImplementedError

    def __ror__(self, subject: Any) -> R_co:
        return self(subject)

    def __or__(self, other: Any) -> Any:
        if isinstance(other, Pending) and other.subject.accepts(self):
            return other(self)
        return Chain(self, other) if callable(other) else NotImplemented


class Pending(Step[R_co]):
    """A verb with every argument but its subject."""

    def __init__(self, name: str, subject: Subject[Any], run: Callable[[Any], R_co]) -> None:
        self.name, self.subject, self._run = name, subject, run

    def __call__(self, subject: Any, /) -> R_co:
        return self._run(subject)

    def __repr__(self) -> str:
        return f"<{self.name}(...), waiting for {self.subject.description}>"


class Chain(Step[Any]):
    """One step after another."""

    def __init__(self, first: Step[Any], second: Callable[[Any], Any]) -> None:
        self.first, self.second = first, second

    def __call__(self, subject: Any, /) -> Any:
        return subject | self.first | self.second

    def __repr__(self) -> str:
        return f"{self.first!r} | {self.second!r}"


class Symbolic:
    """A model under construction, to which layers are added."""

    def then(self, layer: Any, *inputs: Any, **arguments: Any) -> Any:
        """Add `layer`, called on `inputs`, of which this is the first."""
        raise NotImplementedError


class Layer(Step[Any]):
    """A step with state of its own. It extends a model under construction, and computes on data."""

    def __call__(self, subject: Any, /, *others: Any, **arguments: Any) -> Any:
        if is_symbolic(subject):
            head = subject if isinstance(subject, Symbolic) else subject[0]
            return head.then(self, subject, *others, **arguments)
        return self.compute(subject, *others, **arguments)

    def compute(self, values: Any, /) -> Any:
        raise NotImplementedError


def is_symbolic(value: Any) -> bool:
    """Whether `value` is a model under construction, or a list of its branches."""
    return isinstance(value[0] if isinstance(value, list | tuple) and value else value, Symbolic)


class Verb(Protocol[S_contra, P, R_co]):
    """What editors see of a verb."""

    @overload
    def __call__(self, subject: S_contra, /, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Step[R_co]: ...

    def run(self, subject: Any, /, *args: P.args, **kwargs: P.kwargs) -> R_co:
        """The form that runs now."""


def verb(subject: Subject[S]) -> Callable[[Callable[Concatenate[Any, P], R]], Verb[S, P, R]]:
    """Make a function whose first argument is `subject` return a Step when it is called without one."""

    def decorate(function: Callable[..., R]) -> Verb[S, P, R]:
        signature = inspect.signature(function)
        parameters = list(signature.parameters.values())
        name, first = function.__name__, parameters[0].name

        required = ", ".join(p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL)

        def wrong_subject(value: Any) -> ArgumentTypeError:
            problem = f"of {name}() must be {subject.description}. Received: {describe(value)}."
            return ArgumentTypeError(first, f"{problem} The call is `{name}({required})`.")

        @functools.lru_cache
        def mistake_in(count: int, *names: str) -> str | None:
            try:
                signature.bind(*range(count), **dict.fromkeys(names))
            except TypeError as error:
                return str(error)
            return None

        def run(value: Any, /, *args: Any, **kwargs: Any) -> R:
            if not subject.accepts(value):
                raise wrong_subject(value)
            return function(value, *args, **kwargs)

        @functools.wraps(function)
        def either_form(*args: Any, **kwargs: Any) -> Any:
            if first in kwargs:
                return run(kwargs.pop(first), *args, **kwargs)
            given = bool(args) and subject.accepts(args[0])
            mistake = mistake_in(len(args), *kwargs)
            if given and not mistake:
                return function(*args, **kwargs)
            piped_mistake = mistake_in(len(args) + 1, *kwargs)
            if given:
                # Only their number tells `a | dataset_concatenate(b)` from a call that lacks an argument.
                is_step = not piped_mistake and parameters[1].annotation == parameters[0].annotation
            else:
                is_step = not piped_mistake and (bool(mistake) or _suit_a_step(function, subject, args))
            if is_step:
                return Pending(name, subject, lambda value: run(value, *args, **kwargs))
            if not mistake:
                raise wrong_subject(args[0])
            raise InputTypeError(f"{name}(): {mistake if given else piped_mistake}.")

        either_form.run = run  # type: ignore[attr-defined]
        return cast(Verb[S, P, R], either_form)

    return decorate


def _suit_a_step(function: Callable[..., Any], subject: Subject[Any], args: tuple[Any, ...]) -> bool:
    """Whether arguments that could also be a call with a wrong subject are what follows the subject."""
    if args and isinstance(args[0], str | os.PathLike):  # a model's file or name, and not a lone text
        is_model_file = os.fspath(args[0]).endswith(".keras") and "filepath" not in function.__annotations__
        if any(map(is_frame, args[1:])) or (is_model_file and len(args) > 1):
            return False
    for place, (value, name) in enumerate(
        zip(args, list(inspect.signature(function).parameters)[1:], strict=False)
    ):
        hint = eval(function.__annotations__[name], inspect.unwrap(function).__globals__)
        if not _is_of(value, hint):
            return False
        # Anything goes for data and settings, but a misplaced model, function or dataset is neither.
        is_misplaced = isinstance(value, TextSource) if place else value is None or callable(value)
        if hint in (Any, Data, Targets) and (
            is_misplaced or isinstance(value, Symbolic) or subject.accepts(value)
        ):
            return False
    return True


def _is_of(value: Any, hint: Any) -> bool:
    """Lenient about numbers, which the verb checks with a better message."""
    kind = get_origin(hint) or hint
    if kind in (Union, UnionType, Annotated):
        return any(_is_of(value, part) for part in get_args(hint)[: 1 if kind is Annotated else None])
    if kind in (bool, int, float):
        return isinstance(value, Number | np.generic)
    return kind is Any or isinstance(value, Iterable if kind is Sequence else kind)


class LayerVerb(Protocol[P, L_co]):
    """What editors see of a `layer_*` function."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> L_co: ...
    @overload
    def __call__(
        self, subject: Symbolic | list[Any] | tuple[Any, ...], /, *args: P.args, **kwargs: P.kwargs
    ) -> Any: ...


def layer_verb(make: Callable[P, L], first: str = "object") -> LayerVerb[P, L]:
    """Let a function that makes a Layer take, as an optional first argument, the model to add it to."""

    @functools.wraps(make)
    def either_form(*args: Any, **kwargs: Any) -> Any:
        subject = kwargs.pop(first, None)
        if given := list(itertools.takewhile(is_symbolic, args)):
            subject, args = given[0] if len(given) == 1 else given, args[len(given) :]
        layer = make(*args, **kwargs)
        return layer if subject is None else layer(subject)

    signature = inspect.signature(make)
    parameters = [inspect.Parameter(first, inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    either_form.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=[*parameters, *signature.parameters.values()]
    )
    either_form.makes_layer = True  # type: ignore[attr-defined]
    return cast(LayerVerb[P, L], either_form)
