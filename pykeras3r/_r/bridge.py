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
from pathlib import Path
from typing import Any

import pykeras3r
from pykeras3r._core import console, seeds
from pykeras3r._core.errors import ArgumentTypeError
from pykeras3r._keras.backend import load_keras
from pykeras3r._r import arrays, snapshots
from pykeras3r._r.arguments import RError, bind, from_r
from pykeras3r._r.requirements import complaint
from pykeras3r._r.result_classes import finish
from pykeras3r._r.results import for_r
from pykeras3r._r.spelling import code_in_r, in_r
from pykeras3r._r.values import Described

_PRINTING = ("summary",)  # what these print is their result, not a note
_INVISIBLE = ("fit", "save_model", "export_savedmodel")


def connect(requirements: list[str], python_versions: str, python: str, r_home: str) -> dict[str, Any]:
    """The functions that R/ calls, by name."""
    bridge = _Bridge(lambda: complaint(requirements, python_versions, python))
    patterns = ("lib/libR.so", "lib/libR.dylib", "bin/*/R.dll")
    library = ctypes.PyDLL(next((str(path) for p in patterns for path in Path(r_home).glob(p)), None))
    if under_rpy2 := "rpy2.rinterface" in sys.modules:
        _end_before_rpy2(library)
    return {
        "call": bridge.call,
        "attach_snapshot": snapshots.LazyLists(library).attach,
        "fill": arrays.fill,
        "dump": snapshots.dump,
        "restore": snapshots.restore,
        # R leaves without shutting Python down, which would leave its temporary files behind.
        "clean_up": lambda: None if under_rpy2 else atexit._run_exitfuncs(),
        "follow_seed": _follow_seed,
        "tensorflow": _tensorflow,
        "run": lambda layer, /, *args, **kwargs: layer(*args, **kwargs),
        "show": lambda value: in_r(text) if (text := repr(value)).startswith("<") else text,
        "length": lambda value: len(value),
        "attribute": lambda value, name: getattr(value, name),
        "set_attribute": _set_attribute,
        "attribute_names": lambda value: [name for name in dir(value) if not name.startswith("_")],
    }


class _Bridge:
    def __init__(self, complain: Callable[[], str | None]) -> None:
        self.complain = complain

    def call(
        self, target: Any, names: list[str], described: list[Described], relay: Any, watched: bool
    ) -> dict[str, Any]:
        name = target if isinstance(target, str) else ""
        console.watched = watched
        kwargs: dict[str, Any] = {}
        prints = name in _PRINTING
        notes = _Notes(lambda line: from_r(relay(line if prints else code_in_r(line), prints), "note"))
        reply: dict[str, Any]
        with warnings.catch_warnings(record=True) as caught, _same_ctrl_c_after():
            warnings.simplefilter("default", UserWarning)
            try:
                function = getattr(pykeras3r, name) if name else target
                args, kwargs = bind(function, names, described)
                _require_subject(function, args, kwargs)
                with notes.of_stdout():
                    result = function(*args, **kwargs)
                given = [item["value"] if item["kind"] == "python" else None for item in described]
                value = for_r(result, given)
                visible = result is not None and value["kind"] != "argument" and name not in _INVISIBLE
                reply = {"value": finish(name, value, names, kwargs), "visible": visible}
            except RError as error:
                reply = {"error": str(error), "cause": error.cause}
            except Exception as error:
                reply = {"error": self._message(error, target, kwargs)}
        return reply | {"warnings": list(dict.fromkeys(in_r(str(warning.message)) for warning in caught))}

    def _message(self, error: Exception, target: Any, kwargs: dict[str, Any]) -> str:
        if isinstance(error, ImportError | AttributeError) and (lacking := self.complain()):
            return f"{error}\n{lacking}"
        text = re.sub(r"\x1b\[\d*m", "", str(error)) or type(error).__name__
        parameters = (
            inspect.signature(getattr(pykeras3r, target)).parameters if isinstance(target, str) else {}
        )
        for name in kwargs:
            if text.startswith(f"`{name}`") and "Position" in str(
                getattr(parameters.get(name), "annotation", "")
            ):
                text = re.sub(r"(?<=Received: )\d+", lambda match: str(int(match[0]) + 1), text)
        return in_r(text)


def _require_subject(function: Any, args: list[Any], kwargs: dict[str, Any]) -> None:
    """R's pipe always passes the subject, so a verb without one is a mistake rather than a step."""
    if hasattr(function, "run") and not args:
        first = next(iter(inspect.signature(function).parameters))
        if first not in kwargs:
            raise ArgumentTypeError(first, "is missing, with no default.")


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
    api = ctypes.pythonapi
    api.PyOS_getsig.restype = ctypes.c_void_p
    handler = ctypes.c_void_p(api.PyOS_getsig(signal.SIGINT))
    try:
        yield
    finally:
        api.PyOS_setsig(signal.SIGINT, handler)


def _end_before_rpy2(library: ctypes.PyDLL) -> None:
    """At exit, reticulate would hang for the GIL, or go on polling an R that rpy2 has shut down."""
    os.environ["RETICULATE_ENABLE_PYTHON_FINALIZER"] = "true"
    atexit.register(library.R_RunExitFinalizers)


def _follow_seed(seed: int) -> None:
    # Two reads of one folder must split it alike, whatever R has drawn between them.
    steady = seeds.last_seed
    pykeras3r.set_random_seed(seed)
    seeds.last_seed = steady


def _tensorflow() -> Any:
    load_keras()
    import tensorflow

    return tensorflow


def _set_attribute(value: Any, name: str, content: Any) -> None:
    getattr(value, name)  # a misspelled name is an error
    setattr(value, name, content)
