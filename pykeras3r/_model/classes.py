"""How labels meet a network's output layer: which classes it has, its targets, and its probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pykeras3r._core.checks import listing
from pykeras3r._core.errors import InputError
from pykeras3r._data.labels import Labels, Name, class_key

_REGRESSION_LOSSES = ("mean_", "huber", "log_cosh", "poisson")


@dataclass(frozen=True)
class Head:
    """A network's output layer and its loss."""

    units: int
    activation: str
    loss: str | None = None
    from_logits: bool = False

    @property
    def gives_logits(self) -> bool:
        return self.activation in ("linear", "log_softmax") or (
            self.from_logits and self.activation not in ("sigmoid", "softmax")
        )

    @property
    def is_regression(self) -> bool:
        return self.activation not in ("sigmoid", "softmax") and (self.loss or "").startswith(
            _REGRESSION_LOSSES
        )

    @property
    def classes(self) -> int:
        return max(self.units, 2)

    def check(self) -> None:
        """Refuse the pairs of output and loss that train without complaint and learn nothing."""
        loss = self.loss or ""
        if self.units == 1 and (self.activation == "softmax" or "categorical" in loss):
            raise InputError(
                "An output of 1 unit cannot work with "
                f"{'softmax' if self.activation == 'softmax' else loss}. "
                'Use `activation="sigmoid"` and `loss="binary_crossentropy"`, or a unit for each class.'
            )
        if "crossentropy" in loss and not self.from_logits and self.activation in ("linear", "relu", "tanh"):
            wanted = "sigmoid" if "binary" in loss else "softmax"
            raise InputError(
                f"The loss {loss} takes probabilities, but the output's activation is {self.activation}. "
                f'Give the last layer `activation="{wanted}"`, or use `loss_{loss}(from_logits=True)`.'
            )

    def probabilities(self, outputs: np.ndarray, multi_label: bool) -> np.ndarray:
        """A column for each class."""
        if self.gives_logits and (multi_label or self.units == 1):
            outputs = (1 + np.tanh(outputs / 2)) / 2
        elif self.gives_logits:
            outputs = np.exp(outputs - outputs.max(1, keepdims=True))
            outputs /= outputs.sum(1, keepdims=True)
        return np.hstack([1 - outputs, outputs]) if self.units == 1 and not multi_label else outputs


def choose_classes(labels: Labels, head: Head) -> tuple[list[Name], bool]:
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
        f"The labels have {len(used)} class{'es' * (len(used) != 1)}, {listing(counts)}, but an output of "
        f"{head.units} unit{'s' * (head.units > 1)} stands for {wanted}. Give the last layer a unit for each "
        "class, or leave out the classes that do not belong, as `class_names` does for a folder."
    )


def match_classes(labels: Labels, names: Sequence[Name], multi_label: bool) -> Labels:
    """The labels as positions in a model's classes: by name, or by number if only the model has names."""
    keys = {class_key(name) for name in names}
    used = labels.used_names()
    if not any(class_key(name) in keys for name in used):
        if labels.are_numbers and not any(key.lstrip("-").isdigit() for key in keys):
            if all(name in range(len(names)) for name in used):
                labels = replace(labels.recode(range(len(names))), names=tuple(names))
        elif all(isinstance(name, bool) for name in labels.names):
            labels = replace(labels, names=tuple(map(int, labels.names)))
    labels = labels.recode(names)
    if multi_label or not labels.multi_label:
        return replace(labels, codes=labels.indicators()) if multi_label else labels
    if not (labels.codes.sum(1) == 1).all():
        raise InputError("Some texts have several labels or none, but the model was trained to pick one.")
    return replace(labels, codes=labels.codes.argmax(1))


def targets(labels: Labels, head: Head) -> np.ndarray:
    """Matched labels in the form that the loss takes. One-hot rows are made batch by batch."""
    if labels.multi_label:
        return labels.codes
    return labels.codes.astype(np.float32)[:, None] if head.units == 1 else labels.codes.astype(np.int32)
