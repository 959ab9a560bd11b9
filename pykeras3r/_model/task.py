"""What a model is to decide: its classes and its thresholds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, one_of
from pykeras3r._data.labels import Labels, Name, class_key
from pykeras3r._model.head import Head

NEVER = 1.01  # the threshold that no probability reaches


@dataclass(frozen=True, eq=False)
class Task:
    """Users set these, and files hold them, so each is checked whenever a Task is made."""

    class_names: tuple[Name, ...] | None = None
    multi_label: bool = False
    threshold: float = 0.0  # a label less probable than this is marked for review
    label_thresholds: np.ndarray | None = None  # where each label of several starts to apply

    def __post_init__(self) -> None:
        one_of("multi_label", self.multi_label, (False, True))
        if not isinstance(self.threshold, Real) or not 0 <= self.threshold <= NEVER:
            raise invalid("threshold", "a probability from 0 to 1, such as 0.7", self.threshold)
        vars(self)["threshold"] = float(self.threshold)
        if self.class_names is not None:
            names = np.array(self.class_names, object, ndmin=1).tolist()
            names = [name.item() if isinstance(name, np.generic) else name for name in names]
            if not all(isinstance(n, str | int) for n in names) or len({*names}) < len(names):
                raise invalid("class_names", "different strings, booleans or whole numbers", self.class_names)
            vars(self)["class_names"] = tuple(names)
        if self.label_thresholds is not None:
            cuts = np.array(self.label_thresholds, object, ndmin=1)
            if not all(isinstance(cut, Real) and 0 <= float(cut) <= NEVER for cut in cuts):
                raise invalid("label_thresholds", "probabilities from 0 to 1", cuts.tolist())
            vars(self)["label_thresholds"] = cuts.astype(float)

    @classmethod
    def of(cls, labels: Labels, label_thresholds: np.ndarray | None = None) -> Task:
        return cls(labels.names, labels.multi_label, label_thresholds=label_thresholds)

    def set(self, name: str, value: object) -> Task:
        """Stricter than for a file, whose classes may be alike but for their case."""
        task = replace(self, **dict[str, Any]({name: value}))
        names = task.class_names or ()
        if name == "class_names" and len({*map(class_key, names)}) < len(names):
            raise invalid(name, "different in more than their case", value)
        return task

    def check(self, head: Head) -> None:
        wanted = head.units if self.multi_label else head.classes
        if self.class_names is not None and len(self.class_names) != wanted:
            raise invalid("class_names", f"{wanted} names, one for each class", list(self.class_names))
        if self.label_thresholds is not None and self.label_thresholds.shape != (head.units,):
            raise invalid("label_thresholds", f"{head.units} probabilities", self.label_thresholds.tolist())
