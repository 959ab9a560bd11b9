from typing import Any

from pykeras3r._model.text_model import TextModel
from pykeras3r._recipes.classifier import text_classifier


def _untrained(recipe: str, options: dict[str, Any]) -> TextModel:
    return text_classifier(recipe, **options)
