"""The one entrance for R: it runs a function, and reports its result, notes, warnings and error."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import inspect
import io
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import pykeras3r
from pykeras3r._core import console, seeds
from pykeras3r._core.environment import check_installed
from pykeras3r._core.errors import ArgumentTypeError, Error
from pykeras3r._keras.backend import load_keras
from pykeras3r._r import arrays, attributes, snapshots
from pykeras3r._r.arguments import RError, bind, from_r
from pykeras3r._r.mistakes import call_mistake
from pykeras3r._r.parameters import Parameter, parameters_of
from pykeras3r._r.requirements import complaint
from pykeras3r._r.result_classes import complete
from pykeras3r._r.results import for_r
from pykeras3r._r.spelling import in_r, r_name, spelled_for_r
from pykeras3r._r.values import Described

_PRINTING = ("summary",)  # what these print is their result, not a note
_INVISIBLE = ("fit", "save_model", "export_savedmodel")
_get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_set_handler = ctypes.PYFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", ctypes.pythonapi))


def connect(requirements: list[str], python_versions: str, python: str) -> dict[str, Any]:
    """The functions that R/ calls, by name."""
    bridge = _Bridge(lambda: complaint(requirements, python_versions, python))
    if under_rpy2 := "rpy2.rinterface" in sys.modules:
        _end_before_rpy2()
    return {
        "call": bridge.call,
        "fill": arrays.fill,
        "dump": snapshots.dump,
        "restore": snapshots.restore,
        # R leaves without shutting Python down, which would leave its temporary files behind.
        "clean_up": lambda: None if under_rpy2 else atexit._run_exitfuncs(),
        "follow_seed": _follow_seed,
        "tensorflow": _tensorflow,
        "run": lambda layer, /, *args, **kwargs: layer(*args, **kwargs),
        "show": lambda object: repr(object),
        "length": lambda object: len(object),
        "attribute": attributes.read,
        "set_attribute": attributes.write,
        "attribute_names": attributes.names,
    }


class _Bridge:
    def __init__(self, complain: Callable[[], str | None]) -> None:
        self.complain = complain

    def call(
        self, target: Any, names: list[str], described: list[Described], relay: Any, watched: bool
    ) -> dict[str, Any]:
        name = target if isinstance(target, str) else ""
        console.watched = watched
        prints = name in _PRINTING
        notes = _Notes(lambda line: from_r(relay(line if prints else in_r(line), prints), Parameter("note")))
        reply: dict[str, Any]
        with warnings.catch_warnings(record=True) as caught, _same_ctrl_c_after():
            warnings.simplefilter("default", UserWarning)
            try:
                function = getattr(pykeras3r, name) if name else target
                with spelled_for_r(parameters_of(function).positions), notes.of_stdout():
                    args, kwargs = bind(function, names, described)
                    with _mistakes_for_r(function, names):
                        result = _run_now(function, args, kwargs)
                given = [item["value"] if item["kind"] == "python" else None for item in described]
                value = for_r(result, given)
                visible = result is not None and value["kind"] != "argument" and name not in _INVISIBLE
                reply = {"value": complete(name, value, names, kwargs), "visible": visible}
            except RError as error:
                reply = {"error": str(error), "cause": error.cause}
            except Error as error:
                reply = {"error": in_r(str(error)), "argument": error.argument and r_name(error.argument)}
            except Exception as error:
                reply = {"error": self._foreign_message(error)}
        return reply | {"warnings": list(dict.fromkeys(in_r(str(warning.message)) for warning in caught))}

    def _foreign_message(self, error: Exception) -> str:
        """Another library's words stay as they are, but for the colours that Keras gives them."""
        if isinstance(error, ImportError | AttributeError) and (lacking := self.complain()):
            return f"{error}\n{lacking}"
        return re.sub(r"\x1b\[\d*m", "", str(error)) or type(error).__name__


def _run_now(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """R's pipe always passes the subject, so a verb is never a step."""
    if not hasattr(function, "run"):
        return function(*args, **kwargs)
    left = dict(list(inspect.signature(function).parameters.items())[len(args) :])
    for name, parameter in left.items():
        is_required = parameter.default is parameter.empty and parameter.kind < parameter.VAR_POSITIONAL
        if is_required and name not in kwargs:
            raise ArgumentTypeError(name, "is missing, with no default.")
    others = dict(kwargs)
    return function.run(*(args or [others.pop(next(iter(left)))]), **others)


@contextlib.contextmanager
def _mistakes_for_r(function: Callable[..., object], names: list[str]) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise call_mistake(error, function, names) or error from None


class _Notes(io.TextIOBase):
    """Hands each printed line to R."""

    def __init__(self, relay: Callable[[str], None]) -> None:
        self.relay, self.pending, self.stdout = relay, "", sys.stdout

    def write(self, text: str) -> int:
        if threading.current_thread() is not threading.main_thread():
            return self.stdout.write(text)
        *lines, self.pending = (self.pending + text).split("\n")
        for line in filter(None, lines):
            self.relay(line)
        return len(text)

    @contextlib.contextmanager
    def of_stdout(self) -> Iterator[None]:
        with contextlib.redirect_stdout(self):
            yield
        self.write("\n")


@contextlib.contextmanager
def _same_ctrl_c_after() -> Iterator[None]:
    """`signal.signal` replaces the C handler by which R hears of Ctrl-C, and cannot put it back."""
    handler = _get_handler(signal.SIGINT)
    try:
        yield
    finally:
        _set_handler(signal.SIGINT, handler)


def _end_before_rpy2() -> None:
    """At exit, reticulate would hang for the GIL, or go on polling an R that rpy2 has shut down."""
    from rpy2.rinterface_lib.openrlib import ffi, rlib

    os.environ["RETICULATE_ENABLE_PYTHON_FINALIZER"] = "true"
    address = int(ffi.cast("uintptr_t", rlib.R_RunExitFinalizers))
    atexit.register(ctypes.PYFUNCTYPE(None)(address))  # with the GIL held, which cffi would never get back


def _follow_seed(seed: int) -> None:
    # Two reads of one folder must split it alike, whatever R has drawn between them.
    steady = seeds.last_seed
    pykeras3r.set_random_seed(seed)
    seeds.last_seed = steady


def _tensorflow() -> Any:
    check_installed("tensorflow", "`tf`")
    load_keras()
    import tensorflow

    return tensorflow
