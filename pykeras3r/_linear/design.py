"""The training rows as the solver takes them: the features of every column, side by side."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix

from pykeras3r._core.checks import counted, describe
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, text_chunks
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.rows import Rows
from pykeras3r._linear.features import NgramFeatures
from pykeras3r._linear.side import learn_side
from pykeras3r._linear.solver import WeightedRows, squared_lengths
from pykeras3r._linear.weighting import Weighting, feature_weights
from pykeras3r._model.protocols import Encoder

_GAP_WEIGHT = 0.7  # words apart say less than words in a row
_SIDE_WEIGHT = 2  # of a value that tells the class, against 1 for all the texts
_LEAST_SIDE = 0.1  # as a share of that: one that tells nothing alone may do so beside others


class Design:
    """Each column of texts is at unit length, times its share. A column beside them is weighted as it is."""

    def __init__(self, rows: Rows, most_features: int) -> None:
        each = max(most_features // len(rows.texts), 2)
        self._ngrams = {name: _learned(name, rows, each) for name in rows.texts}
        side = {name: learn_side(name, cells) for name, cells in rows.features.items()}
        self.inputs: dict[str, Encoder] = {**self._ngrams, **side}
        self._texts = [_present(self._ngrams[name], texts) for name, texts in rows.texts.items()]
        self._side: list[csr_matrix] = [side[name].encode(x).features for name, x in rows.features.items()]
        self._starts = np.cumsum([0, *(block.shape[1] for block in self._texts + self._side)]).tolist()
        self.size = self._starts[-1]
        # A text is one run. Beside the texts each entry is, with its value as the scale.
        runs = [Ragged(block.indices, block.indptr.astype(np.int64)) for block in self._texts]
        runs += [Ragged(_by_entry(b.indices, len(rows)).ravel(), np.arange(b.nnz + 1)) for b in self._side]
        placed = zip(runs, self._starts, strict=False)
        self._runs = Ragged.concatenate([r.with_values(r.values + at) if at else r for r, at in placed])
        self._values = np.vstack(
            [np.zeros((0, len(rows))), *(_by_entry(b.data, len(rows)) for b in self._side)]
        )

    def weighted(self, members: np.ndarray, weighting: Weighting) -> tuple[WeightedRows, np.ndarray]:
        """With each text column's share. `members[row, class]` has the labels that may be known."""
        sizes, parts = members.sum(0), []
        for block, features in zip(self._texts, self._ngrams.values(), strict=True):
            priors = np.where(features.have_gaps(), np.float32(_GAP_WEIGHT), np.float32(1))
            parts.append(feature_weights(block.T @ members, sizes, weighting) * priors)
        for block in self._side:
            found = feature_weights(block.T @ members, sizes, weighting._replace(rarity=False))
            parts.append(_SIDE_WEIGHT * np.maximum(found, _LEAST_SIDE))
        weights = np.concatenate(parts)
        squares = squared_lengths(self._runs, weights).reshape(-1, len(members)).astype(float)
        of_texts, of_side = np.split(squares, [len(self._texts)])
        # Halfway between equal shares and those that the columns would have if they were pasted together.
        usual = np.sqrt(of_texts.mean(1)) + 1e-9
        shares = np.sqrt(usual / usual.sum())
        scales = np.vstack([shares[:, None] * np.where(of_texts > 0, of_texts, np.inf) ** -0.5, self._values])
        lengths = 1 + (self._values**2 * of_side).sum(0)
        return WeightedRows(self._runs, scales.ravel().astype(np.float32), weights, lengths), shares

    def adopt(self, weights: np.ndarray, shares: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        """Give the n-grams their weights, and return the kernel for rows as the encoders give them."""
        factors = weights.copy()
        for at, features in enumerate(self._ngrams.values()):
            own = slice(*self._starts[at : at + 2])
            features.weights, factors[own] = weights[own], shares[at]
        kernel = kernel * factors[:, None]
        for block, start in zip(self._side, self._starts[len(self._texts) :], strict=False):
            # A missing or new value that training never met counts as the average value does.
            usual, own_kernel = np.asarray(block.mean(0)).ravel(), kernel[start : start + block.shape[1]]
            own_kernel[usual == 0] = usual @ own_kernel
        return kernel

    def describe(self) -> str:
        if len(self.inputs) == 1:
            return next(iter(self._ngrams.values())).describe()
        others = f" and {len(self._side):,} beside them" * bool(self._side)
        return f"{self.size:,} features (from {counted(len(self._ngrams), 'column')} of texts{others})"


def _learned(name: str, rows: Rows, most: int) -> NgramFeatures:
    try:
        return NgramFeatures.learn(rows.inputs[name], most)
    except ArgumentError as error:
        if len(rows.inputs) == 1:
            raise
        raise ArgumentError("text", f"names {describe(name)}, which {error.problem} Leave it out.") from None


def _present(features: NgramFeatures, texts: Texts) -> csr_matrix:
    columns = Ragged.concatenate([found for found, _ in in_parallel(features.columns, text_chunks(texts))])
    ones = np.ones(len(columns.values), np.float32)
    return csr_matrix((ones, columns.values, columns.offsets), (len(texts), features.size))


def _by_entry(entries: np.ndarray, rows: int) -> np.ndarray:
    """The first entry of every row, then the second, and so on."""
    return entries.reshape(rows, -1).T
