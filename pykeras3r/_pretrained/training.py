"""Training on n-grams and on vectors, and joining the two as far as held-out texts bear each out."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pykeras3r._core.console import progress
from pykeras3r._core.texts import pasted
from pykeras3r._data.rows import Rows
from pykeras3r._keras.backend import load_keras
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._linear.search import LinearFit
from pykeras3r._model.head import Head, activate
from pykeras3r._pretrained.cascade import CascadePredictor, FirstStage, sureness
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.examples import Examples, draw_sample
from pykeras3r._pretrained.scorers import Scorer, Vectors, class_sizes, resemblance
from pykeras3r._pretrained.stacking import Stack, stack, sure_enough
from pykeras3r._pretrained.tuning import plan

_SHRINKAGES = (1.0, 4.0, 16.0)
_MANY_HELD_OUT = 200  # with fewer, the first shrinkage stands, and there is no logistic regression
# The weight that each source of scores usually earns.
_USUAL = {"ngrams": 0.25, "discriminant": 0.6, "logistic": 0.5, "sizes": 0.4, "descriptions": 4.0}
_USUAL_WHEN_TUNED = _USUAL | {"discriminant": 1.0, "ngrams": 0.12}
_DESCRIPTIONS_ALONE = 10.0


class JoinedFit(NamedTuple):
    predictor: CascadePredictor
    held: np.ndarray  # the rows that the sources were tried on
    outputs: np.ndarray  # theirs
    ngrams_alone: float  # the share of them that the n-grams answer alone


def from_descriptions(encoder: TextEncoder, descriptions: list[str], head: Head) -> LinearPredictor:
    kernel, bias = resemblance(encoder.compute(descriptions), encoder.transformer.width, head.units)
    return LinearPredictor(_DESCRIPTIONS_ALONE * kernel, bias, head.activation)


class Joining:
    """One fit. The n-grams have learned from all the rows, and the encoder reads those of `sample`."""

    def __init__(
        self, rows: Rows, linear: LinearFit, max_tokens: int | None, descriptions: list[str], seed: int
    ) -> None:
        texts = pasted(rows.texts.values()).fill_null("")
        self.sample, is_tried = draw_sample(texts, rows.labels, linear.held, max_tokens, seed)
        self._linear, self._head, self._seed = linear.predictor, linear.predictor.head, seed
        self._held, self._ngrams = self.sample.searchsorted(linear.held[is_tried]), linear.logits[is_tried]
        costs = np.ones(len(rows), np.float32) if rows.weights is None else rows.weights / rows.weights.mean()
        every = Examples(texts, rows.labels.indicators() > 0, costs, linear.folds)
        self.examples, self._descriptions = every.take(self.sample), descriptions
        self._sizes = every.costs @ every.classes
        if descriptions and not rows.labels.multi_label:
            self.examples = self.examples.with_descriptions(descriptions)
            self._sizes += self.examples.costs[len(self.sample) :]
        self._total = every.costs.sum()

    def frozen(self, encoder: TextEncoder) -> JoinedFit:
        return self._joined(encoder, encoder, self.examples.folds)

    def tuned(self, encoder: TextEncoder, backups: Path | None) -> JoinedFit:
        """A trial tuning never sees the held-out rows, so their scores are those of new texts."""
        load_keras()
        from pykeras3r._pretrained.tuning.tuner import tuned

        is_unseen = plan.held_out(self.examples.folds, self._held)
        parts = [np.flatnonzero(~is_unseen)]
        if is_unseen.any() and len(is_unseen) < plan.ENOUGH_TO_SPARE:
            parts.append(np.arange(len(is_unseen)))
        with tuned(encoder, self.examples, parts, self._seed, backups) as encoders:
            return self._joined(encoders[0], encoders[-1], np.where(is_unseen, 0, -1))

    def _joined(self, trial: TextEncoder, final: TextEncoder, folds: np.ndarray) -> JoinedFit:
        is_held, activation = folds[self._held] >= 0, self._head.activation
        held, vectors = self._held[is_held], trial.compute(self.examples.texts)
        targets, costs = self.examples.classes[held, -self._head.units :], self.examples.costs[held]
        trials = self._held_out_scores(trial, vectors, folds, held)
        trials = [{"ngrams": self._ngrams[is_held]} | scores for scores in trials]
        usual = _USUAL_WHEN_TUNED if trial.settings.is_tuned else _USUAL
        mixes = [stack(scores, usual, targets, costs, activation) for scores in trials]
        best = min(range(len(mixes)), key=lambda at: mixes[at].loss)

        first = activate(trials[best]["ngrams"], activation)
        joined, how_sure = activate(mixes[best].logits(trials[best]), activation), sureness(first, activation)
        cut = sure_enough(first, joined, targets, how_sure)
        vectors = vectors if final is trial else final.compute(self.examples.texts)
        mix, is_alone = mixes[best], how_sure >= cut
        dense = _folded(mix, self._linear, self._scorers(final, vectors, slice(None))[best])
        predictor = CascadePredictor(
            dense, final, FirstStage(1 / mix.weights["ngrams"], self._linear.bias, cut)
        )
        outputs = np.where(is_alone[:, None], first, joined)
        return JoinedFit(predictor, self.sample[held], outputs, float(is_alone.sum() / max(len(held), 1)))

    def _held_out_scores(
        self, encoder: TextEncoder, vectors: np.ndarray, folds: np.ndarray, held: np.ndarray
    ) -> list[dict[str, np.ndarray]]:
        found: dict[int, dict[str, np.ndarray]] = {}
        with progress("Training", len(tried := np.unique(folds[held]).tolist())) as advance:
            for fold in tried or [None]:  # with none, the scores still have their names
                is_in = folds[held] == fold
                for choice, scorers in enumerate(self._scorers(encoder, vectors, folds != fold)):
                    for name, scorer in scorers.items():
                        empty = np.zeros((len(held), self._head.units), np.float32)
                        found.setdefault(choice, {}).setdefault(name, empty)[is_in] = scorer(
                            vectors[held[is_in]]
                        )
                advance()
        return list(found.values())

    def _scorers(
        self, encoder: TextEncoder, vectors: np.ndarray, rows: np.ndarray | slice
    ) -> list[dict[str, Scorer]]:
        """The sets of scorers to choose among, learned from these rows."""
        head, (_, classes, costs, _) = self._head, self.examples
        targets, blocks = classes[rows, -head.units :], len(encoder.settings.blocks)
        learner = Vectors(vectors[rows], targets, costs[rows], head.activation, blocks)
        shared = {"sizes": class_sizes(self._sizes, self._total, head, encoder.size)}
        if self._descriptions:
            described = encoder.compute(self._descriptions)
            shared["descriptions"] = resemblance(described, encoder.transformer.width, head.units)
        if encoder.settings.is_tuned:
            (scorer,) = learner.discriminants(_SHRINKAGES[:1])
            return [shared | {"discriminant": scorer.tempered(vectors[rows])}]
        if has_many := len(self._held) >= _MANY_HELD_OUT:
            shared["logistic"] = learner.logistic()
        shrinkages = _SHRINKAGES if has_many else _SHRINKAGES[:1]
        return [shared | {"discriminant": scorer} for scorer in learner.discriminants(shrinkages)]


def _folded(mix: Stack, ngrams: LinearPredictor, scorers: dict[str, Scorer]) -> LinearPredictor:
    """All the sources are linear, so their mix is one Dense layer."""
    kernel = sum(mix.weights[name] * scorer.kernel for name, scorer in scorers.items())
    biases = {"ngrams": ngrams.bias} | {name: scorer.bias for name, scorer in scorers.items()}
    whole = np.vstack([mix.weights["ngrams"] * ngrams.kernel, kernel])
    return LinearPredictor(whole, mix.logits(biases), ngrams.head.activation)
