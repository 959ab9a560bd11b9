"""The model that users hold. It keeps a Model, and replaces it as verbs such as `fit` change it in place."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self
from zipfile import ZipFile

import numpy as np

from pykeras3r._core import registry
from pykeras3r._core.checks import listing
from pykeras3r._core.console import note, printed, warn
from pykeras3r._core.errors import InputError, ProcessError
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._data.columns import Chosen
from pykeras3r._data.copies import sketch
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.inputs import Wanted
from pykeras3r._data.labels import Name
from pykeras3r._data.rows import UNNAMED, Rows
from pykeras3r._io.sources import read_source
from pykeras3r._model.design import NetworkDesign
from pykeras3r._model.details import check_details
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import Encoder, HasNetwork, HasVocabulary, Members
from pykeras3r._model.recipe import Fitted, Pretrained, Recipe, Resumable, trainable
from pykeras3r._model.task import Task
from pykeras3r._pipe import is_symbolic
from pykeras3r._text.vectorizer import Vectorizer


class _OfTask:
    """An attribute that is read from the task, and that replaces the task when it is set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, model: TextModel | None, owner: type) -> Any:
        value = getattr(model._core.task if model and model._core else Task(), self.name)
        return list(value) if isinstance(value, tuple) else value

    def __set__(self, model: TextModel, value: object) -> None:
        core = model.core
        model._core = replace(core, task=core.task.set(self.name, value))


class TextModel(Pickled):
    """Goes from raw texts to class names. Without a vectorizer it starts from ids or features."""

    class_names = _OfTask()
    multi_label = _OfTask()
    threshold = _OfTask()
    label_thresholds = _OfTask()
    _refusal = ""  # why this process could not unpickle its network

    def __init__(self, core: Model | None, recipe: Recipe | None = None) -> None:
        self._core, self._recipe = core, recipe
        self.details = {"recipe": self._recipe_name, "options": _plain_options(recipe)} if recipe else {}
        self.training_sketches: list[np.ndarray] = []  # they tell of the texts, so they are never stored

    @property
    def core(self) -> Model:
        if self._refusal:
            raise ProcessError(self._refusal)
        if self._core is None:
            raise InputError("The classifier is not trained yet. Call `fit(model, texts, labels)` first.")
        return self._core

    def core_for(self, dataset: Dataset) -> Model:
        """A stack of layers may only learn from the data what its input is."""
        return self.core

    def recipe_for(self, dataset: Dataset) -> Recipe:
        if isinstance(self._recipe, Pretrained):
            return self._recipe.prepared(self._core)
        return self._recipe or NetworkDesign(self.core_for(dataset))

    @property
    def details(self) -> dict[str, Any]:
        """A classifier's recipe and what training chose, and whatever the user adds."""
        return self._details

    @details.setter
    def details(self, details: dict[str, Any]) -> None:
        self._details = check_details(details)

    @property
    def fitted(self) -> bool:
        return bool(self._core and self._core.trained)

    @property
    def classes(self) -> list[Name]:
        return self.core.classes

    @property
    def columns(self) -> list[str]:
        """The names of the columns that it learned from, as far as they had any."""
        return [name for name in self._core.inputs if name != UNNAMED] if self._core else []

    def wanted(self, text: Chosen = None, features: Chosen = None, to_learn: bool = False) -> Wanted:
        """What it reads of a table. A `fit` keeps to the columns of the last, unless it names others."""
        inputs = self._core.inputs if self._core else {}
        is_open = to_learn and bool(self._recipe or len(inputs) < 2)
        given = Wanted(text, features, takes_texts=bool(self._recipe or self.vectorizer), is_open=is_open)
        if is_open and given.names_columns:
            own = [name for name in self.columns if inputs[name].takes_texts]
            return given._replace(text=own) if text is None and own else given
        return given._replace(learned={name: encoder.takes_texts for name, encoder in inputs.items()})

    @property
    def layers(self) -> list[Any]:
        """The network's stock Keras layers, which share the model's weights."""
        predictor = self.core.predictor
        return predictor.keras_model.layers if isinstance(predictor, HasNetwork) else []

    @property
    def vectorizer(self) -> Vectorizer | Encoder | None:
        """What turns its texts into numbers: of several columns, the first."""
        encoders = self._core.inputs.values() if self._core else ()
        encoder = next((encoder for encoder in encoders if encoder.takes_texts), None)
        return encoder.vectorizer if isinstance(encoder, HasVocabulary) else encoder

    def __call__(self, x: Any, /) -> Any:
        """Extend a model under construction with this one, or predict."""
        if is_symbolic(x):
            return x.then(self, x)
        return self.core_for(dataset := read_source(x, self.wanted(), label=False)).predict(dataset)

    def _compile(self, arguments: dict[str, Any]) -> None:
        trainable(self._core if self._recipe else self.core).compile(arguments)

    def _fit(self, options: FitOptions) -> None:
        recipe, threshold = self.recipe_for(options.training), self.threshold
        resume = recipe.resume if self._core and isinstance(recipe, Resumable) else None
        earlier = self.training_sketches if resume else []
        witness = _Witness(options.training, next(iter(self.core.inputs)) if resume else UNNAMED)

        def keep(core: Model) -> None:
            self._core = (
                core if len(core.inputs) > 1 else replace(core, inputs={witness.column: core.encoder})
            )
            self.training_sketches = earlier + witness.sketches

        training = options.training.reading(witness.read, options.training.known)
        options = replace(options, training=training, sketches=witness.sketches, on_start=keep)
        fitted = resume(self.core, options) if resume else recipe.fit(options)
        keep(fitted.model)
        self._report(fitted, bool(options.verbose))
        if threshold:
            warn(
                f"Training cleared the threshold of {threshold:.3g}, which was set for the model as it was. "
                "Call choose_threshold() again."
            )

    def _report(self, fitted: Fitted, verbose: bool) -> None:
        if fitted.chosen:
            self.details = self.details | {"chosen": dict(fitted.chosen)}
        if fitted.summary and verbose:
            note(fitted.summary)

    def _save(self, members: Members) -> State:
        # Only a pickle can be of an untrained classifier, and it keeps an encoder that was given.
        options = self._recipe and (_plain_options(self._recipe) if self._core else dict(vars(self._recipe)))
        recipe = self._recipe and {"kind": self._recipe_name, "state": options}
        core = self.core.save(members) if self._core or not recipe else {}
        return core | {"recipe": recipe, "details": check_details(self.details)}

    @classmethod
    def _restored(cls, core: Model | None, state: State) -> Self:
        stored = state["recipe"]
        model = cls(core, stored and registry.find(registry.RECIPES, stored["kind"])(**stored["state"]))
        model.details = state["details"]
        return model

    def state(self) -> State:
        with ZipFile(content := io.BytesIO(), "w") as members:
            state = self._save(members)
        return state | {"members": content.getvalue()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        if "predictor" not in state:
            return cls._restored(None, state)
        kind = registry.find(registry.PREDICTORS, state["predictor"]["kind"])
        try:
            predictor = kind.load(state["predictor"]["state"], ZipFile(io.BytesIO(state["members"])), True)
        except ProcessError as error:  # told at first use: a Pool waits for ever if a task fails to unpickle
            model = cls(None)
            model._refusal = str(error)
            return model
        return cls._restored(Model.assemble(state, predictor), state)

    @property
    def _recipe_name(self) -> str:
        return registry.name_of(registry.RECIPES, self._recipe)

    __str__ = printed

    def __repr__(self) -> str:
        classes = self.class_names and f"classes {listing(self.class_names)}"
        if self._recipe:
            return f"<text_classifier({self._recipe_name!r}): {classes or 'not trained yet'}>"
        return (
            f"<TextModel: takes {'texts' if self.vectorizer else 'numbers'}, {classes or 'no classes yet'}>"
        )


def _plain_options(recipe: Recipe) -> dict[str, Any]:
    """An encoder goes by its name, since a model that has it holds it anyway."""
    return {name: getattr(value, "name", value) for name, value in vars(recipe).items()}


class _Witness:
    """Notes what training reads of a dataset. A pass of its own would run a user's mapped function again."""

    def __init__(self, source: Dataset, column: str) -> None:
        self.source, self.column, self.sketches = source, column, list[np.ndarray]()

    def read(self) -> Iterator[Rows]:
        for index, rows in enumerate(self.source.chunks()):
            if index == len(self.sketches):
                self.column = next(iter(rows.inputs)) or self.column
                self.sketches.append(sketch(rows))
            yield rows
