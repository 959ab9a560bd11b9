"""A user's `standardize` function, traced into cleaning steps so that it can be saved."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import Any

from pykeras3r._core.checks import describe, one_of
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.texts import as_texts, native
from pykeras3r._text.cleaning import Cleaning, step

_PRESETS = {
    "lower_and_strip_punctuation": ("lower", "strip_punctuation"),
    "lower": ("lower",),
    "strip_punctuation": ("strip_punctuation",),
}
_PROBES = [
    "  The FILM<br /><br />wasn't bad: 10/10, (really)!\tSee http://a.example/b?c=d @me #tag\n" * 4,
    "Café CRÈME — ΟΔΟΣ 好吃 😀 &amp; <b>x</b> ...",
    "short and plain text",
]


class Untraceable(Exception):
    """The function does something that cleaning steps cannot say."""


def as_cleaning(standardize: Any) -> Cleaning:
    """Any form of `standardize`, as steps."""
    if standardize is None:
        return Cleaning()
    if isinstance(standardize, Cleaning):
        return standardize
    if isinstance(standardize, list | tuple):
        return Cleaning(step for part in standardize for step in as_cleaning(part).steps)
    if not callable(standardize):
        return Cleaning({"step": name} for name in _PRESETS[one_of("standardize", standardize, _PRESETS)])
    try:
        return _trace(standardize)
    except Exception as error:
        reason = error if isinstance(error, Untraceable) else f"it raised {describe(error)}"
        raise ArgumentError(
            "standardize",
            f"cannot be saved with the model: {reason}. "
            "It must be one chain of text_*() steps, "
            "or of tf.strings.lower, regex_replace, strip and substr. For example: "
            '`standardize=text_lower() | text_replace("<br />", " ") | text_strip_punctuation()`.',
        ) from error


def _trace(function: Callable[[Any], Any]) -> Cleaning:
    try:
        cleaning, probes = function(Cleaning()), _PROBES
    except Exception:
        # A function that uses TensorFlow has imported it by now.
        if "tensorflow" not in sys.modules:
            raise
        cleaning, probes = _trace_graph(function), sys.modules["tensorflow"].constant(_PROBES)
    if not isinstance(cleaning, Cleaning):
        raise Untraceable("its result does not come from its argument through such steps")
    # TensorFlow's substr can cut a character in two; the step leaves the rest of it out.
    results = [r.decode(errors="ignore") if isinstance(r, bytes) else r for r in native(function(probes))]
    if results != cleaning.run(as_texts(_PROBES)).to_pylist():
        raise Untraceable("it treats real texts differently from the steps that it was traced to")
    return cleaning


def _trace_graph(function: Callable[[Any], Any]) -> Cleaning:
    tf = sys.modules["tensorflow"]
    with tf.Graph().as_default() as graph:
        graph.cleanings = {}
        source = tf.compat.v1.placeholder(tf.string, [None])
        tensor = getattr(function, "python_function", function)(source)
    cleaning = Cleaning()
    while tensor is not source:
        if not tf.is_symbolic_tensor(tensor) or not tensor.op.inputs:
            raise Untraceable("its result does not come from its argument through such steps")
        operation = tensor.op
        cleaning = (graph.cleanings.get(operation.name) or _as_step(operation)) | cleaning
        tensor = operation.inputs[0]
    return cleaning


def _as_step(operation: Any) -> Cleaning:
    def constant(index: int) -> Any:
        value = sys.modules["tensorflow"].get_static_value(operation.inputs[index])
        if value is None:
            raise Untraceable(f"an argument of {operation.type} is not a constant")
        return value.item() if hasattr(value, "item") else value

    match operation.type:
        case "Identity":
            return Cleaning()
        case "StringLower":
            return step("lower", unicode=bool(operation.get_attr("encoding")))
        case "StringStrip":
            return step("strip_space")
        case "StaticRegexReplace":
            return _replace(*map(operation.get_attr, ("pattern", "rewrite", "replace_global")))
        case "RegexReplace":
            return _replace(constant(1), constant(2), operation.get_attr("replace_global"))
        case "Substr" if min(constant(1), constant(2)) >= 0:
            start, length = constant(1), constant(2)
            name = "slice_bytes" if operation.get_attr("unit") == b"BYTE" else "slice_characters"
            return step(name, start=start, stop=start + length)
    raise Untraceable(f"it uses TensorFlow's {operation.type} in a way that has no cleaning step")


def _replace(raw_pattern: bytes, rewrite: bytes, everywhere: bool) -> Cleaning:
    pattern, replacement = raw_pattern.decode(), rewrite.decode()
    if not everywhere:
        # Anchored, it matches once. Two new groups come first, so the old ones move up.
        pattern = f"^((?s:.*?))({pattern})"
        shifted = re.sub(r"\\(.)", lambda m: rf"\{int(m[1]) + 2}" if m[1].isdigit() else m[0], replacement)
        replacement = rf"\1{shifted}"
    return step("replace", pattern=pattern, replacement=replacement)
