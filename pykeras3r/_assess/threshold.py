"""The probability below which a label goes to review."""

from __future__ import annotations

import math

import numpy as np

from pykeras3r._core.checks import Data, TableColumns, Targets, share
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import ArgumentError
from pykeras3r._data.copies import copy_groups, one_of_each, sketch
from pykeras3r._io.sources import read_source
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.answers import Answers
from pykeras3r._model.task import NEVER
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

_TRUSTED = 0.8  # the share of the risk that is placed by the model's own probabilities


class NoNewTextsError(ArgumentError):
    """The command, which made the split itself, goes on."""


@verb(MODEL)
def choose_threshold(
    model: TextModel,
    data: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
    accuracy: float = 0.95,
    confidence: float = 0.99,
    verbose: bool = True,
) -> dict[str, float]:
    """Find the lowest probability from which a model's labels can be trusted, and store it in the model.

    `classify` then marks the texts below it for review. For a multi-label model, an answer is right if its
    whole set of labels is. A text and its near-copies count once, and training texts are left out. A model
    that was saved and loaded no longer knows its training texts, so there you must leave them out.

    Args:
        model: A trained model, which is changed.
        data: A Dataset, texts or a table that the model was not trained on.
        y: The labels, unless `data` has them.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        label: For a table, the column of labels, or several. By default it is inferred.
        features: For a table, the columns that stand for the model's features, if they have other names.
        accuracy: The share of right labels that is wanted among the texts that are not reviewed.
        confidence: How sure it must be that this accuracy holds on new texts of the same kind.
        verbose: Whether to print the result.

    Returns:
        The `threshold`, the share of texts that it leaves `automated`, their `accuracy`, and the
        `lower_bound` of the accuracy on new texts, which is the one that was asked for.
    """
    accuracy, confidence = share("accuracy", accuracy), share("confidence", confidence)
    model = as_model(model)
    dataset = read_source(data, model.wanted(text, features), y, label)
    answers = Answers.of(model.core_for(dataset), dataset, "data")
    sketches = np.concatenate([sketch(model.core.own_columns(rows)) for rows in dataset.pieces()])
    is_new, counts = _new_texts(sketches, model.training_sketches)
    if not is_new.any():
        raise NoNewTextsError(
            "data",
            f"has {len(is_new):,} texts, and the model has learned from each or from a near-copy of it. "
            "Give texts that were kept out of `fit`, such as one side of `split_dataset`.",
        )
    if verbose and not is_new.all():
        note(
            f"Left out {(~is_new).sum():,} texts: the model has learned from them or from their near-copies."
        )
    # A text without a known token is reviewed whatever its probability.
    probability, right = np.where(answers.known, answers.decisions.probability, -1), answers.right
    counted = counts & answers.known
    for cut in _safe_cuts(probability[counted], right[counted], accuracy, 1 - confidence):
        automated = is_new & (probability >= cut)
        if right[automated].mean() >= accuracy:  # a wrong answer with many copies can prevent it
            break
    else:
        warn(
            f"No threshold ensures an accuracy of {accuracy:.1%} on these {counts.sum():,} different texts, "
            "so every text now goes to review. Lower `accuracy`, or bring more texts: it takes "
            f"{_fewest_texts(accuracy, 1 - confidence):,} without an error."
        )
        model.threshold = NEVER
        return {"threshold": NEVER, "automated": 0.0, "accuracy": np.nan, "lower_bound": np.nan}
    model.threshold = float(cut)
    result = {
        "threshold": model.threshold,
        "automated": float(automated.sum() / is_new.sum()),
        "accuracy": float(right[automated].mean()),
        # An interval at the chosen cut would be too high, as the same texts chose it.
        "lower_bound": accuracy,
    }
    if verbose:
        # The condition always stands: a model knows only the texts of the fits that it had in this process.
        note(
            f"The threshold {cut:.3f} automates {result['automated']:.1%} of the texts, with an accuracy of "
            f"{result['accuracy']:.1%} (at least {100 * accuracy:g}% on new texts of the same kind, with "
            f"{100 * confidence:g}% confidence, provided that the model has not learned from these)."
        )
    return result


def _new_texts(sketches: np.ndarray, training: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each text is new to the model, and whether it is the one of its new copies that counts."""
    learned = sum(map(len, training))
    groups = copy_groups(np.concatenate([*training, sketches]))[learned:]
    return groups >= learned, one_of_each(groups) & (groups >= learned)


def _safe_cuts(probability: np.ndarray, right: np.ndarray, accuracy: float, risk: float) -> np.ndarray:
    """Rising cuts above which the accuracy holds. The chance that any of them is wrong is at most `risk`.

    This is the fallback procedure: binomial tests from the highest cut down, where a test that passes hands
    its share of the risk to the next, and one that fails loses it.
    """
    from scipy.special import bdtr

    if not len(right):
        return probability
    cuts, cut_of, sizes = np.unique(-probability, return_inverse=True, return_counts=True)
    counts, errors = sizes.cumsum(), np.bincount(cut_of, ~right).cumsum().astype(int)
    shares = _shares(counts, (sizes * (1 + cuts)).cumsum(), accuracy, risk)
    safe, level = np.zeros(len(cuts), bool), 0.0
    for at, p_value in enumerate(bdtr(errors, counts, 1 - accuracy)):
        level += shares[at]
        safe[at] = p_value < level
        level *= safe[at]
    return -cuts[safe][::-1]


def _shares(counts: np.ndarray, expected_errors: np.ndarray, accuracy: float, risk: float) -> np.ndarray:
    """Each cut's own share of the risk, given out without a look at the labels.

    Most goes to the cut that is likeliest to pass if the probabilities are right. The rest is spread over
    cuts of all sizes, in case they are not.
    """
    from scipy.special import bdtrik

    fewest = min(_fewest_texts(accuracy, _TRUSTED * risk), counts[-1])
    allowed = np.floor(bdtrik(_TRUSTED * risk, counts, 1 - accuracy))
    margins = (allowed + 0.5 - expected_errors) / np.sqrt(allowed + 1 + expected_errors)
    sizes = counts[-1] / 1.5 ** np.arange(10)
    spread = np.bincount(counts.searchsorted(sizes[sizes >= fewest]))
    shares = (1 - _TRUSTED) * risk * spread / spread.sum()
    shares[np.where(counts >= fewest, margins, -np.inf).argmax()] += _TRUSTED * risk
    return shares


def _fewest_texts(accuracy: float, risk: float) -> int:
    return math.ceil(math.log(risk) / math.log(accuracy))
