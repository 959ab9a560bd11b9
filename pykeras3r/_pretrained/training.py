"""Training on n-grams and on vectors, and joining the two as far as held-out texts bear each out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from pykeras3r._core.console import progress
from pykeras3r._data.rows import Rows
from pykeras3r._data.splits import strata_of
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._linear.search import LinearFit
from pykeras3r._model.head import Head, activate
from pykeras3r._pretrained.cascade import CascadePredictor, FirstStage, sureness
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.scorers import Examples, Scorer, resemblance
from pykeras3r._pretrained.stacking import Stack, stack, sure_enough

_SHRINKAGES = (1.0, 4.0, 16.0)
_MANY_HELD_OUT = 200  # with fewer, the first shrinkage stands, and there is no logistic regression
_MOST_BYTES = 4_000_000  # of training text for the encoder, which takes minutes to read that
_FOR_TRIALS = 0.4  # its share for the held-out rows, which may all be of one fold
_BYTES_A_TOKEN, _BYTES_A_TEXT = 4, 30  # the second is for the marks and the prefix
_EACH_CLASS = 8  # texts that a sample has of every class
# The weight that each source of scores usually earns.
_USUAL = {"ngrams": 0.25, "discriminant": 0.6, "logistic": 0.5, "sizes": 0.4, "descriptions": 4.0}
_DESCRIPTIONS_ALONE = 10.0


class JoinedFit(NamedTuple):
    predictor: CascadePredictor
    held: np.ndarray  # the rows that the sources were tried on
    outputs: np.ndarray  # theirs
    encoded_texts: int
    ngrams_alone: float  # the share of them that the n-grams answer alone


def from_descriptions(encoder: TextEncoder, descriptions: list[str], head: Head) -> LinearPredictor:
    kernel, bias = resemblance(encoder.compute(descriptions), encoder.transformer.width, head.units)
    return LinearPredictor(_DESCRIPTIONS_ALONE * kernel, bias, head.activation)


def train_joined(
    rows: Rows, linear: LinearFit, encoder: TextEncoder, descriptions: list[str], seed: int
) -> JoinedFit:
    sample, is_tried = _sample(rows, linear.held, encoder.settings.max_tokens, seed)
    held, activation = linear.held[is_tried], linear.predictor.head.activation
    side = _VectorSide(rows, sample, linear, encoder, descriptions, len(held) >= _MANY_HELD_OUT)
    targets, costs = side.targets[held], side.costs[held]
    trials = [{"ngrams": linear.logits[is_tried]} | scores for scores in side.held_out_scores(held)]
    mixes = [stack(scores, _USUAL, targets, costs, activation) for scores in trials]
    best = min(range(len(mixes)), key=lambda at: mixes[at].loss)
    predictor = _folded(mixes[best], linear.predictor, side.scorers(without_fold=None)[best])

    first, joined = (
        activate(x, activation) for x in (trials[best]["ngrams"], mixes[best].logits(trials[best]))
    )
    how_sure = sureness(first, activation)
    cut = sure_enough(first, joined, targets, how_sure)
    predictor.first = FirstStage(1 / mixes[best].weights["ngrams"], linear.predictor.bias, cut)
    outputs = np.where((how_sure >= cut)[:, None], first, joined)
    return JoinedFit(
        predictor, held, outputs, len(sample), float(np.sum(how_sure >= cut) / max(len(held), 1))
    )


class _VectorSide:
    """The scorers that read vectors. They learn from the rows of `sample`."""

    def __init__(
        self,
        rows: Rows,
        sample: np.ndarray,
        linear: LinearFit,
        encoder: TextEncoder,
        descriptions: list[str],
        has_many: bool,
    ) -> None:
        self._head, self._blocks = linear.predictor.head, len(encoder.settings.blocks)
        self._sample, self._has_many, units = sample, has_many, self._head.units
        self.costs = np.ones(len(rows), "f") if rows.weights is None else rows.weights / rows.weights.mean()
        classes = rows.labels.indicators() > 0
        self.targets, sizes = classes[:, -units:], self.costs @ classes
        self._examples = [encoder.compute(rows.x.take(sample)), self.targets[sample], self.costs[sample]]
        self._folds, self._fixed = linear.folds[sample], {}
        if descriptions:
            described = encoder.compute(descriptions)
            self._fixed["descriptions"] = resemblance(described, encoder.transformer.width, units)
        if descriptions and not rows.labels.multi_label:
            # Each is an example too. For a class that has no other, it stands for as many as most have.
            costs = np.where(sizes > 0, 1, np.median(sizes[sizes > 0])).astype(np.float32)
            added = described, np.eye(len(described), dtype=bool)[:, -units:], costs
            self._examples = [np.concatenate(pair) for pair in zip(self._examples, added, strict=True)]
            self._folds, sizes = np.append(self._folds, [-1] * len(described)), sizes + costs
        rest = 1 if self._head.activation == "softmax" else (self.costs.sum() - sizes).clip(0) + 0.5
        odds = np.log((sizes + 0.5) / rest)[-units:].astype(np.float32)
        self._fixed["sizes"] = Scorer(np.zeros((encoder.size, units), np.float32), odds)

    def scorers(self, without_fold: int | None) -> list[dict[str, Scorer]]:
        """A set for each shrinkage."""
        vectors, targets, costs = (part[self._folds != without_fold] for part in self._examples)
        examples = Examples(vectors, targets, costs, self._head.activation, self._blocks)
        shared = self._fixed | ({"logistic": examples.logistic()} if self._has_many else {})
        shrinkages = _SHRINKAGES if self._has_many else _SHRINKAGES[:1]
        return [shared | {"discriminant": scorer} for scorer in examples.discriminants(shrinkages)]

    def held_out_scores(self, held: np.ndarray) -> list[dict[str, np.ndarray]]:
        places = self._sample.searchsorted(held)
        vectors, folds = self._examples[0][places], self._folds[places]
        found: list[dict[str, np.ndarray]] = [
            {} for _ in (_SHRINKAGES if self._has_many else _SHRINKAGES[:1])
        ]
        with progress("Training", len(np.unique(folds))) as advance:
            for fold in np.unique(folds).tolist() or [None]:
                for scores, scorers in zip(found, self.scorers(without_fold=fold), strict=True):
                    for name, scorer in scorers.items():
                        whole = scores.setdefault(name, np.zeros((len(held), self._head.units), np.float32))
                        whole[folds == fold] = scorer(vectors[folds == fold])
                advance()
        return found


def _folded(mix: Stack, ngrams: LinearPredictor, scorers: dict[str, Scorer]) -> CascadePredictor:
    """All the sources are linear, so their mix is one Dense layer."""
    kernel = sum(mix.weights[name] * scorer.kernel for name, scorer in scorers.items())
    biases = {"ngrams": ngrams.bias} | {name: scorer.bias for name, scorer in scorers.items()}
    whole = np.vstack([mix.weights["ngrams"] * ngrams.kernel, kernel])
    return CascadePredictor(whole, mix.logits(biases), ngrams.head.activation)


def _sample(rows: Rows, held: np.ndarray, max_tokens: int | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to encode, in order, and which of those `held` are a fair sample to try the sources on."""
    rng, sizes = np.random.default_rng(seed), pc.binary_length(rows.x).to_numpy()
    sizes = np.minimum(sizes, _BYTES_A_TOKEN * (max_tokens or sizes.max())) + _BYTES_A_TEXT
    trials, others = rng.permutation(held), rng.permutation(np.setdiff1d(np.arange(len(rows)), held))
    first = np.cumsum(sizes[trials]).searchsorted(_FOR_TRIALS * _MOST_BYTES)
    order = np.concatenate([trials[:first], others, trials[first:]])
    drawn = order[np.cumsum(sizes[order]) - sizes[order] < _MOST_BYTES]
    strata = strata_of(rows.labels, len(rows))[order]
    by_class = np.argsort(strata, kind="stable")
    ranks = np.arange(len(order)) - strata[by_class].searchsorted(strata[by_class])
    return np.union1d(drawn, order[by_class[ranks < _EACH_CLASS]]), np.isin(held, drawn)
