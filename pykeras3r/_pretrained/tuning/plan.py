"""How long an encoder is tuned, and whether that is worth it. Both follow from the data, not from a clock."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from pykeras3r._keras.backend import BACKENDS, is_forked
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.examples import Examples
from pykeras3r._pretrained.transformer import Transformer

BATCH_SIZE = 16
ENOUGH_TO_SPARE = 1500  # texts, from which the tuning that is tried on held-out ones is also the last
_EPOCHS, _MOST_EXTRA_STEPS, _MOST_BLOCKS = 2, 50, 6
_RATE = 0.23  # for a width of 1 and one block
_WARMING = 0.1  # the share of steps over which the rate rises
_MOST_OPERATIONS = 10**13  # two or three minutes on two cores
_FEWEST_A_CLASS, _FEWEST_TRIED, _ENOUGH_HELD_OUT = 4, 50, 100
_TEXTS_MEASURED, _MANY_CLASSES = 200, 30


def first_tuned(transformer: Transformer, classes: int) -> int:
    """Only the upper blocks learn, so the lower ones read each text once."""
    return max(transformer.depth - int(_MOST_BLOCKS * _strength(classes)), int(transformer.depth > 1))


def learning_rates(transformer: Transformer, texts: int, classes: int) -> np.ndarray:
    """One for each step."""
    done = (np.arange(steps(texts)) + 0.5) / steps(texts)
    blocks = transformer.depth - first_tuned(transformer, classes)
    peak = _RATE * _strength(classes) / transformer.width / blocks
    return peak * np.minimum(done / _WARMING, (1 - done) / (1 - _WARMING))


def held_out(folds: np.ndarray, tried: np.ndarray) -> np.ndarray:
    """Which texts a trial tuning leaves out: one fold, two small ones, or none if they could say little."""
    if len(tried) < _FEWEST_TRIED:
        return np.zeros(len(folds), bool)
    return np.isin(folds, [0] if np.sum(folds[tried] == 0) >= _ENOUGH_HELD_OUT else [0, 1])


def objection(encoder: TextEncoder, examples: Examples, multi_label: bool, share: float) -> str | None:
    """Why the default is not to tune. A fold, which has a `share` of the data, answers for the whole."""
    if encoder.settings.is_tuned:
        return "it came tuned"
    if multi_label:
        return "a text can have several labels"
    if (classes := examples.classes.shape[1]) > _MANY_CLASSES:
        return f"that gains little with more than {_MANY_CLASSES} classes"
    if round(np.median(examples.classes.sum(0)) / share) < _FEWEST_A_CLASS:
        return f"most classes have fewer than {_FEWEST_A_CLASS} texts"
    transformer, count = encoder.transformer, round(len(examples.texts) / share)
    some = examples.texts.take(np.random.default_rng(0).permutation(len(examples.texts))[:_TEXTS_MEASURED])
    tokens = encoder.ids.rows(some)[0].lengths.mean() * min(BATCH_SIZE, count) * steps(count)
    weights = 2 * transformer.width * (2 * transformer.width + transformer.inner_width)
    operations = 6 * weights * (transformer.depth - first_tuned(transformer, classes)) * tokens
    if operations * (2 if _FEWEST_TRIED <= count < ENOUGH_TO_SPARE else 1) > _MOST_OPERATIONS:
        return "that would take long"
    if is_forked():
        return "Keras cannot run in this forked process"
    return None if any(map(find_spec, BACKENDS)) else "no backend of Keras is installed"


def steps(texts: int) -> int:
    """Few texts need more epochs."""
    return _EPOCHS * texts // BATCH_SIZE + min(BATCH_SIZE + texts // 4, _MOST_EXTRA_STEPS)


def _strength(classes: int) -> float:
    """Setting many classes apart costs more of what the encoder knows than it gains."""
    return 0.5 if classes > _MANY_CLASSES else 1
