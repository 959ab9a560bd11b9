"""The parts that users and stored data call by name. Each is imported when it is first asked for."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping
from typing import Any

from pykeras3r._core.checks import one_of

RECIPES = {
    "linear": "_recipes.linear:LinearRecipe",
    "pretrained": "_recipes.pretrained:PretrainedRecipe",
    "cnn": "_recipes.cnn:ConvolutionalRecipe",
    "lstm": "_recipes.lstm:RecurrentRecipe",
    "bag": "_recipes.bag:BagRecipe",
}
ENCODERS = {
    "tokens": "_model.encoders:TokenEncoder",
    "ids": "_model.encoders:IdEncoder",
    "array": "_model.encoders:ArrayEncoder",
    "cell": "_model.encoders:CellEncoder",
    "ngrams": "_linear.features:NgramFeatures",
    "numbers": "_linear.side:NumberEncoder",
    "categories": "_linear.side:CategoryEncoder",
    "pretrained": "_pretrained.encoder:TextEncoder",
    "pretrained_ids": "_pretrained.ids:PretrainedIds",
}
PREDICTORS = {
    "linear": "_linear.predictor:LinearPredictor",
    "keras": "_keras.predictor:KerasPredictor",
    "cascade": "_pretrained.cascade:CascadePredictor",
}
IN_GRAPH = {"vectorizer": "_export.in_graph:vectorize"}  # in TensorFlow's ops
PICKLED = ENCODERS | {
    "model": "_model.text_model:TextModel",
    "history": "_model.history:History",
    "dataset": "_data.dataset:Dataset",
    "vectorizer": "_text.vectorizer:Vectorizer",
    "cleaning": "_text.cleaning:Cleaning",
    "bag_of_words": "_text.sequences:BagOfWords",
    "layer": "_keras.building.symbols:KerasLayer",
    "report": "_assess.reports.report:Report",
    "explanation": "_assess.highlighting:Explanation",
}


def find(table: Mapping[str, str], name: str, argument: str = "kind") -> Any:
    """The class or function that `table` has under `name`."""
    return pkgutil.resolve_name(f"pykeras3r.{table[one_of(argument, name, table)]}")


def name_of(table: Mapping[str, str], value: object) -> str:
    """The name under which `table` has the class of `value`, or the nearest of its bases."""
    names = {f"pykeras3r.{path}": name for name, path in table.items()}
    paths = [f"{kind.__module__}:{kind.__name__}" for kind in type(value).__mro__]
    return names[next((path for path in paths if path in names), paths[0])]
