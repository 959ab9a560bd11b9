"""How a Model comes about: the Recipe, and the abilities of what can go on learning."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from pykeras3r._core.errors import InputError
from pykeras3r._data.dataset import Dataset
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import Predictor


class Fitted(NamedTuple):
    model: Model
    chosen: Mapping[str, Any] = {}  # for the model's `details`
    summary: str = ""  # the same in a line, for the user


class Recipe(Protocol):
    """An unchanging specification. A registered one is a dataclass of options that `text_classifier` has."""

    def fit(self, options: FitOptions) -> Fitted:
        """Train a new model on `options.training`."""


@runtime_checkable
class Resumable(Protocol):
    """A recipe whose next `fit` goes on from the last."""

    def resume(self, model: Model, options: FitOptions) -> Fitted: ...


@runtime_checkable
class Pretrained(Protocol):
    """A recipe that builds on what is costly to load and to run."""

    def start(self) -> Fitted | None:
        """The model that it has before any `fit`."""

    def prepared(self, model: Model | None) -> Recipe:
        """For one call, whose fits share their work, and take from `model` what it has loaded."""


@runtime_checkable
class Trainable(Protocol):
    """A predictor that learns step by step, with a loss, an optimizer and metrics of the user's choice."""

    def compile(self, arguments: dict[str, Any]) -> None: ...

    def train(self, model: Model, options: FitOptions) -> Model:
        """Change the weights in place. `model` has this predictor."""

    def scores(
        self, model: Model, dataset: Dataset, batch_size: int | None, count: int | None
    ) -> dict[str, Any]:
        """The loss and the metrics, on all rows or on a representative `count` of them."""

    def clone(self) -> tuple[Predictor, bool]:
        """The same design with new weights, and whether it keeps any that were given."""

    def frozen_after_training(self) -> list[str]:
        """The layers that a clone keeps although they have learned, as far as this process knows."""


def trainable(model: Model | None) -> Trainable:
    if not (model and isinstance(model.predictor, Trainable)):
        raise InputError("A text_classifier() chooses its own loss and solver. Call fit() without compile().")
    return model.predictor


def describe_task(model: Model) -> str:
    return f"{len(model.classes):,} classes{', several a text' * model.task.multi_label}"
