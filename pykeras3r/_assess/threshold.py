"""The probability below which a label goes to review."""

from __future__ import annotations

import numpy as np

from pykeras3r._core.checks import Data, Targets, share
from pykeras3r._core.console import note, warn
from pykeras3r._data.memory import as_dataset
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.answers import Answers
from pykeras3r._model.task import NEVER
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb


@verb(MODEL)
def choose_threshold(
    model: TextModel,
    data: Data,
    y: Targets = None,
    *,
    accuracy: float = 0.95,
    confidence: float = 0.99,
    verbose: bool = True,
) -> dict[str, float]:
    """Find the lowest probability from which a model's labels can be trusted, and store it in the model.

    `classify` then marks the texts below it for review. For a multi-label model, an answer is right if its
    whole set of labels is.

    Args:
        model: A trained model, which is changed.
        data: A Dataset, or texts, that the model was not trained on.
        y: The labels, unless `data` has them.
        accuracy: The share of right labels that is wanted among the texts that are not reviewed.
        confidence: How sure it must be that this accuracy holds on new texts of the same kind.
        verbose: Whether to print the result.

    Returns:
        The `threshold`, the share of texts that it leaves `automated`, their `accuracy`, and the
        `lower_bound` of that accuracy.
    """
    from scipy.special import betaincinv

    accuracy, confidence = share("accuracy", accuracy), share("confidence", confidence)
    model = as_model(model)
    answers = Answers.of(model.core_for(dataset := as_dataset(data, y)), dataset, "data")
    # A text without a known token is reviewed whatever its probability.
    cuts, group, sizes = np.unique(
        -answers.decisions.probability[answers.known], return_inverse=True, return_counts=True
    )
    counts, hits = sizes.cumsum(), np.bincount(group, answers.right[answers.known]).cumsum()
    bounds = np.nan_to_num(betaincinv(hits, counts - hits + 1, 1 - confidence))  # Clopper and Pearson's
    if not (reached := np.flatnonzero((bounds >= accuracy) & (hits > 0))).size:
        needed = int(np.ceil(np.log(1 - confidence) / np.log(accuracy)))
        warn(
            f"No threshold ensures an accuracy of {accuracy:.1%} on these {len(answers.known):,} texts, "
            "so every text now goes to review. Lower `accuracy`, or bring more texts: it takes "
            f"{needed:,} without an error."
        )
        model.threshold = NEVER
        return {"threshold": NEVER, "automated": 0.0, "accuracy": np.nan, "lower_bound": np.nan}
    last = reached[-1]
    model.threshold = float(-cuts[last])
    result = {
        "threshold": model.threshold,
        "automated": float(counts[last] / len(answers.known)),
        "accuracy": float(hits[last] / counts[last]),
        "lower_bound": float(bounds[last]),
    }
    if verbose:
        note(
            "The threshold {threshold:.3f} automates {automated:.1%} of the texts, with an accuracy of "
            "{accuracy:.1%} (at least {lower_bound:.1%} on new texts).".format(**result)
        )
    return result
