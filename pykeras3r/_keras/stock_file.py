"""Opening a file of stock Keras. A stand-in replaces its TextVectorization, which needs TensorFlow."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from pykeras3r._core.checks import describe, listing
from pykeras3r._core.refusals import Refusal, damaged, gist
from pykeras3r._io.decoding import decode
from pykeras3r._keras.from_keras import as_vectorizer, model_of, text_layers
from pykeras3r._keras.members import check_stock, read_config, restore
from pykeras3r._keras.network.padding import read_padding
from pykeras3r._keras.predictor import keras_model_of
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import Members
from pykeras3r._text.leftovers import impossible_tokens
from pykeras3r._text.vectorizer import Vectorizer

_VOCABULARY = "vocabulary.txt"
_ASSET = re.compile(rf"assets/(?:\w+/)+{re.escape(_VOCABULARY)}", re.ASCII)
_MARK = re.compile(r"\[\w+\]|</?\w+>")  # such as [MASK], which is added to a learned vocabulary by hand
_CHARACTER_LINE = re.compile(r"(.(?: .)*)(?:\n|\Z)", re.DOTALL)  # a line break can be a token, or part of one


class TextVectorization(keras.Layer):
    """The stand-in. Keras finds a layer's vocabulary and weights in the archive by the name of its class."""

    def __init__(self, width: int | None, gives_ids: bool, name: str) -> None:
        super().__init__(name=name)
        self.width, self.gives_ids = width, gives_ids
        self.saved_vocabulary: bytes | None = None
        self.idf_weights: np.ndarray | None = None
        self.built = True

    def compute_output_spec(self, inputs: Any) -> Any:
        return keras.KerasTensor((inputs.shape[0], self.width), "int64" if self.gives_ids else "float32")

    def load_own_variables(self, store: Any) -> None:
        self.idf_weights = np.array(store["idf_weights"]) if "idf_weights" in store else None

    def load_assets(self, folder: str | None) -> None:
        self.saved_vocabulary = Path(folder, _VOCABULARY).read_bytes() if folder else None


def open_stock_model(members: Members, names: list[str], compile: bool, supplied: dict[str, Any]) -> Model:
    """The settings that fill a gap in the file are taken out of `supplied`."""
    config = read_config(members, compile)
    layers = list(_vectorization_layers(config))
    if len({layer.get("shared_object_id", id(layer)) for layer in layers}) > 1:
        raise Refusal("has several TextVectorization layers, and a model here has one.")
    if not layers:
        check_stock(config)
        stock = restore(config, members)
        with _converting():
            return model_of(stock, None, None)
    lacks_cleaning = isinstance(layers[0]["config"]["standardize"], dict)
    settings = _completed(layers[0]["config"], supplied)
    # The layer's settings never reach Keras. The rest is checked with a harmless layer in its place.
    for layer in layers:
        layer.update(class_name="Identity", config=_stand_in_config(settings), registered_name=None)
    check_stock(config)
    for layer in layers:
        layer["registered_name"] = "pykeras3r>TextVectorization"
    stand_ins = {"pykeras3r>TextVectorization": TextVectorization}
    stock = restore(config, members, filter(_ASSET.fullmatch, names), stand_ins)
    stand_in = next(text_layers(stock, TextVectorization))
    with _converting():
        vectorizer = _vectorizer(settings, stand_in)
        model = model_of(stock, stand_in, vectorizer)
    if lacks_cleaning and not vectorizer.vocabulary_is_given:
        _check_cleaning(vectorizer)
    if not stand_in.width and (padding := read_padding(keras_model_of(model.predictor))) and padding.blocker:
        raise Refusal(
            "pads texts to the longest of their batch, and its network sees that padding, so an answer would "
            "depend on the other texts. Choose a length: `load_model(path, output_sequence_length=200)`."
        )
    return replace(model, trained=True)


@contextlib.contextmanager
def _converting() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refusal(f"cannot be used here. {gist(error)}") from None


def _vectorization_layers(model: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if model["class_name"] in ("Sequential", "Functional"):
        for layer in model["config"]["layers"]:
            yield from _vectorization_layers(layer)
    elif (model.get("module"), model["class_name"]) == ("keras.layers", "TextVectorization"):
        yield model


def _completed(settings: dict[str, Any], supplied: dict[str, Any]) -> dict[str, Any]:
    if isinstance(settings["split"], dict):
        raise Refusal("splits texts with a function, which a model file cannot hold.")
    if isinstance(function := settings["standardize"], dict):
        if "standardize" not in supplied:
            name = describe(function["config"]) if isinstance(function.get("config"), str) else "lambda"
            raise Refusal(
                f"names a cleaning function ({name}) that it does not hold. Pass that function, or the same "
                "cleaning as steps: `load_model(path, standardize=text_lower() | text_strip_punctuation())`."
            )
        settings["standardize"] = supplied.pop("standardize")
    if settings["output_mode"] == "int" and not settings["output_sequence_length"]:
        settings["output_sequence_length"] = supplied.pop("output_sequence_length", None)
    return settings


def _stand_in_config(settings: dict[str, Any]) -> dict[str, Any]:
    gives_ids = settings["output_mode"] == "int"
    columns = "max_tokens" if settings["pad_to_max_tokens"] else "vocabulary_size"
    width = settings["output_sequence_length" if gives_ids else columns]
    return {"width": width, "gives_ids": gives_ids, "name": settings["name"]}


def _vectorizer(settings: dict[str, Any], stand_in: TextVectorization) -> Vectorizer:
    given = settings["vocabulary"]
    if stand_in.saved_vocabulary is not None:
        tokens = _lines(decode(stand_in.saved_vocabulary, None, "its vocabulary"), settings["split"])
    elif isinstance(given, list):
        tokens = [token if isinstance(token, str) else token["config"]["value"] for token in given]
    else:
        raise Refusal("does not hold its vocabulary. Save it again with the vocabulary given as a list.")
    vectorizer = as_vectorizer(settings, tokens, stand_in.idf_weights)
    size = len(vectorizer.vocabulary.tokens) + vectorizer.options.reserved
    if size != settings.get("vocabulary_size", size):
        raise damaged(
            f"its vocabulary has {size:,} tokens instead of {describe(settings['vocabulary_size'])}"
        )
    return vectorizer


def _check_cleaning(vectorizer: Vectorizer) -> None:
    learned = [token for token in vectorizer.vocabulary.tokens.to_pylist() if not _MARK.fullmatch(token)]
    if impossible := impossible_tokens(vectorizer.cleaning, learned, vectorizer.options.unicode):
        raise Refusal(
            f"was made with another cleaning than `standardize`, which cannot leave its tokens "
            f"{listing(impossible, 3)}. Pass the one that it was trained with. If its tokens were set "
            "by hand, open it with Keras and pass that model to save_model()."
        )


def _lines(text: str, split: str | None) -> list[str]:
    """The tokens after the special ones."""
    _, unknown, text = text.partition("[UNK]")
    if not unknown:
        raise damaged("its vocabulary lacks the unknown token")
    if text.startswith("\r\n"):  # written on Windows
        text = text.replace("\r\n", "\n")
    return _CHARACTER_LINE.findall(text[1:]) if split == "character" else text.split("\n")[1:]
