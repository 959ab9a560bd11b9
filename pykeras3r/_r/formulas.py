"""R's formulas, such as `team ~ subject + body + tier`, as `text`, `label` and `features`."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from pykeras3r._core.checks import describe, invalid
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.texts import is_frame
from pykeras3r._data.columns import find_column
from pykeras3r._data.frames import Frame

Tree: TypeAlias = "str | list[Tree]"  # a name, or a function followed by its arguments

_LEARNERS = ("fit", "cross_validate", "text_dataset")


class Formula(NamedTuple):
    tree: Tree


def without_formula(function: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The formula comes as `x` or `formula`, and its data frame as `data` or in the next place."""
    name = next((name for name, value in arguments.items() if isinstance(value, Formula)), None)
    if name is None:
        return arguments
    if function not in _LEARNERS or name not in ("x", "formula"):
        raise ArgumentError(name, "cannot be a formula here. Give the data frame, and name its `label`.")
    others = dict(arguments)
    _, *sides = others.pop(name).tree
    data = others.pop(next((key for key in ("data", "x", "y") if key in others), "data"), None)
    if not is_frame(data):
        raise invalid("data", "the data frame that has the formula's columns", data)
    if len(sides) != 2:
        raise InputError("The formula needs the column of labels on its left, as in team ~ subject + body.")
    for taken in {"y", "label", "features"} & others.keys():
        raise ArgumentError(taken, "must be left out, since the formula names the columns.")
    frame = Frame(data)
    labels = _columns(sides[0], frame, [])
    terms = _columns(sides[1], frame, [at for at in range(len(frame.names)) if at not in labels])
    texts, features = frame.sorted_out(terms, others.pop("text", None))
    found = {"text": texts, "label": labels, "features": features}
    return others | {"x": data} | {key: [frame.names[at] for at in found[key]] for key in found}


def _columns(tree: Tree, frame: Frame, rest: list[int]) -> list[int]:
    changes = []  # in a loop, since a formula of hundreds of columns is as deep
    while isinstance(tree, list) and len(tree) == 3 and tree[0] in ("+", "-"):
        changes.append((tree[0], _columns(tree[2], frame, rest)))
        tree = tree[1]
    found = _term(tree, frame, rest)
    for sign, columns in reversed(changes):
        found = found + columns if sign == "+" else [at for at in found if at not in columns]
    return list(dict.fromkeys(found))


def _term(tree: Tree, frame: Frame, rest: list[int]) -> list[int]:
    match tree:
        case ".":
            return rest
        case str(name):
            return [find_column(frame.names, name, "formula", frame.source)]
        case ["+" | "(" | "cbind", *parts]:
            return [at for part in parts for at in _columns(part, frame, rest)]
    raise InputError(
        "A formula can only add columns with + and drop them with -. "
        f"Received: {describe(tree and tree[0])}. Compute such a column in the data frame first."
    )
