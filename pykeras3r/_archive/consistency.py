"""The check that the parts of a loaded model fit together, so that a fault shows now and not as an answer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.refusals import damaged
from pykeras3r._core.texts import from_utf8
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.vectorizer import Vectorizer


def check_consistent(model: TextModel) -> None:
    if part := next(_misfits(model), None):
        raise damaged(f"its {part} and the rest of the model do not fit together")


def _misfits(model: TextModel) -> Iterator[str]:
    head, names, cuts = model.network.head, model.class_names, model.label_thresholds
    if (
        type(model.multi_label) is not bool
        or type(model.fitted) is not bool
        or type(model.details) is not dict
    ):
        yield "description"
    if names is not None and not (
        type(names) is list
        and all(isinstance(name, str | int) for name in names)
        and len(set(names)) == len(names) == (head.units if model.multi_label else head.classes)
    ):
        yield "class names"
    if not isinstance(model.threshold, int | float) or not model.threshold >= 0:
        yield "threshold"
    if cuts is not None and getattr(cuts, "shape", None) != (head.units,):
        yield "label thresholds"
    length = model.id_length
    if length is not None and not (type(length) is int and 0 <= length <= limits.SEQUENCE_LENGTH):
        yield "sequence length"
    if model.bag and (
        type(model.bag.drop_padding) is not bool or (model.bag.size,) != model.network.input_shape
    ):
        yield "bag of words"
    if isinstance(model.vectorizer, Vectorizer):
        yield from _vectorizer_misfits(model, model.vectorizer)
    elif model.vectorizer and (model.bag or (model.vectorizer.size,) != model.network.input_shape):
        yield "features"


def _vectorizer_misfits(model: TextModel, vectorizer: Vectorizer) -> Iterator[str]:
    # Step by step, since a chain of them can make a text grow without bound.
    for step in vectorizer.cleaning.steps:
        Cleaning([step]).run(from_utf8(np.frombuffer(b"a", np.uint8), np.arange(2)))
    options = vectorizer.options
    if options.gives_ids and not model.bag:
        length, network = options.output_sequence_length, model.network
        if network.input_shape not in ((None,), (length,)) or not (length or network.id_limit):
            yield "sequence length"
    elif model.bag and not options.gives_ids:
        yield "bag of words"
    if vectorizer.is_adapted:
        model.check_vocabulary()
        size = len(vectorizer.vocabulary.tokens) + options.reserved
        if size > vectorizer.size:
            yield "vocabulary"
        shape = (size,) if options.output_mode == "tf_idf" else None
        if getattr(vectorizer.idf_weights, "shape", None) != shape:
            yield "IDF weights"
