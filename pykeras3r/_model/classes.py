"""How labels meet a predictor's outputs: which classes these stand for, and which label is which class."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from pykeras3r._core.checks import counted, listing
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import InputError
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels, Name, class_key
from pykeras3r._model.head import Head
from pykeras3r._model.task import Task


def own_classes(labels: Labels) -> Labels:
    """For a model yet to be made. One-hot columns are one label a text; then unused classes are left out."""
    one_each = not labels.multi_label or (labels.ordered and bool((labels.codes.sum(1) == 1).all()))
    used = labels.used_names()
    if len(used) < (2 if one_each else 1):
        raise InputError(
            f"A classifier needs texts of at least two classes. Received: {listing(used) or 'no label'}."
        )
    return _in_classes(labels, used, False) if one_each else labels


def head_for(labels: Labels) -> Head:
    """The usual output layer for these labels."""
    if labels.multi_label or len(labels.names) == 2:
        return Head(len(labels.names) if labels.multi_label else 1, "sigmoid")
    return Head(len(labels.names), "softmax")


def match_classes(labels: Labels, task: Task, head: Head, source: Dataset) -> Labels:
    """The labels as positions in a model's classes: by name, or by number if only the model has names."""
    if task.class_names is None:
        return _in_classes(labels, *_choose_classes(labels, head))
    names, used = task.class_names, labels.used_names()
    keys = {class_key(name) for name in names}
    if not any(class_key(name) in keys for name in used):
        if labels.are_numbers and not any(key.lstrip("-").isdigit() for key in keys):
            if all(name in range(len(names)) for name in used):
                say_positions(used, names, warn if source.is_implicit else note)
                labels = replace(labels.recode(range(len(names))), names=tuple(names))
        elif all(isinstance(name, bool) for name in labels.names):
            labels = replace(labels, names=tuple(map(int, labels.names)))
    return _in_classes(labels, names, task.multi_label)


def say_positions(numbers: Sequence[Name], names: Sequence[Name], say: Callable[[str], None]) -> None:
    pairs = ", ".join(f"{number} as {names[int(number)]!r}" for number in numbers[:8])
    say(
        f"The model's classes have names, so numbers were read as their positions from 0: {pairs}"
        f"{' and so on' * (len(numbers) > 8)}. If they mean something else, give the names."
    )


def _in_classes(labels: Labels, names: Sequence[Name], multi_label: bool) -> Labels:
    labels = labels.recode(names)
    if multi_label or not labels.multi_label:
        return replace(labels, codes=labels.indicators()) if multi_label else labels
    if not (labels.codes.sum(1) == 1).all():
        raise InputError("Some texts have several labels or none, but the model was trained to pick one.")
    return replace(labels, codes=labels.codes.argmax(1))


def _choose_classes(labels: Labels, head: Head) -> tuple[list[Name], bool]:
    """The classes that the output layer will stand for, and whether a text can have several."""
    one_each = not labels.multi_label or bool((labels.codes.sum(1) == 1).all())
    exclusive = head.activation == "softmax" or "categorical" in (head.loss or "")
    if exclusive and not one_each:
        raise InputError(
            "Some texts have several labels or none, but the model picks exactly one. Give the last layer "
            '`activation="sigmoid"` and use `loss="binary_crossentropy"`.'
        )
    multi_label = not one_each or (
        labels.multi_label and not labels.ordered and not exclusive and head.units > 1
    )
    wanted = head.units if multi_label else head.classes
    used = labels.used_names()
    for names in (list(labels.names), used):
        if len(names) == wanted:
            return names, multi_label
    if labels.are_numbers and all(name in range(wanted) for name in used):
        return list(range(wanted)), multi_label
    counts = [f"{name} ({count})" for name, count in zip(labels.names, labels.counts(), strict=True) if count]
    raise InputError(
        f"The labels have {counted(len(used), 'class')}, {listing(counts)}, but an output of "
        f"{counted(head.units, 'unit')} stands for {wanted}. Give the last layer a unit for each "
        "class, or leave out the classes that do not belong, as `class_names` does for a folder."
    )
