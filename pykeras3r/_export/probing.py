"""The check that an exported model answers as the model does."""

from __future__ import annotations

import unicodedata
from pathlib import Path

import numpy as np
import tensorflow as tf

from pykeras3r._core.checks import describe
from pykeras3r._core.errors import InputError
from pykeras3r._data.memory import as_dataset
from pykeras3r._model.model import Model

_TOLERANCE = 1e-5
_AWKWARD = [
    "",
    " \t\n",
    "It's <b>GOOD</b> &amp; short…<br />isn’t it? 10/10",
    "Café CRÈME, cafe\u0301, ΟΔΟΣ, İstanbul, Việt, 한국어",
    "好吃，不贵！👍🏽 👩\u200d🍳 🇳🇿\u00a0ok",
]
_TOKENS_TRIED = 200


def check_same_answers(model: Model, tokens: list[str], folder: Path) -> None:
    probes, exported = _probes(tokens), tf.saved_model.load(folder)
    expected = model.predict(as_dataset(probes))
    together = exported.serve(tf.constant(probes)).numpy()
    alone = np.concatenate([exported.serve(tf.constant([probe])) for probe in probes])
    for answers in (together, alone):
        agree = np.isclose(answers, expected, _TOLERANCE, _TOLERANCE).reshape(len(probes), -1).all(1)
        if not agree.all():
            row = int(agree.argmin())
            raise InputError(
                f"Nothing was exported: for the text {describe(probes[row])} the SavedModel would answer "
                f"{describe(answers[row].tolist())} instead of {describe(expected[row].tolist())}."
            )


def _probes(tokens: list[str]) -> list[str]:
    """Awkward texts, and texts of the model's own tokens in several spellings."""
    foreign = [token for token in tokens if not token.isascii()]
    chosen = [token[:100] for token in tokens[:_TOKENS_TRIED] + foreign[:_TOKENS_TRIED] + tokens[-10:]]
    texts = [*chosen[:3], *(" ".join(chosen[start :: start + 2]) for start in range(5))]
    return [*_AWKWARD, *texts, *(unicodedata.normalize("NFD", text.upper()) for text in texts)]
