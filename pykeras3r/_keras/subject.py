"""What the model verbs take as their subject: a TextModel, a History, or a stock Keras model."""

from __future__ import annotations

from typing import Any

from pykeras3r._core.checks import is_instance
from pykeras3r._model.history import History
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Subject

MODEL: Subject[TextModel | History] = Subject(
    "a model, such as `text_classifier()` or `load_model(path)` gives",
    lambda value: isinstance(value, TextModel | History) or is_instance(value, "keras", "Model"),
)


def as_model(value: Any) -> TextModel:
    if isinstance(value, TextModel | History):
        return value.model if isinstance(value, History) else value
    from pykeras3r._keras.from_keras import adopt

    return adopt(value)
