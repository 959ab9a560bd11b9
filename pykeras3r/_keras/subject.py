"""What the model verbs take as their subject."""

from __future__ import annotations

from typing import Any

from pykeras3r._core.checks import is_instance
from pykeras3r._model.history import History
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Subject

MODEL: Subject[TextModel | History] = Subject(
    "a model", lambda value: isinstance(value, TextModel | History) or is_instance(value, "keras", "Model")
)


def as_model(value: Any) -> TextModel:
    """The model behind a TextModel, a History or a stock Keras model."""
    if isinstance(value, TextModel | History):
        return value.model if isinstance(value, History) else value
    if "_text_model" not in vars(value):
        from pykeras3r._keras.building.from_keras import model_from_keras

        # Kept on the stock model, untracked, so that the class names last from one verb to the next.
        vars(value)["_text_model"] = model_from_keras(value)
    return vars(value)["_text_model"]
