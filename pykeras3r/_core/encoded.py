"""What passes from an encoder to a predictor."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pykeras3r._core.ragged import Ragged

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Encoded(NamedTuple):
    features: Ragged | csr_matrix | np.ndarray  # ids, sparse rows or dense rows
    known: np.ndarray  # whether each row has anything that the model knows
    length: int | None = None  # that the ids stand padded to


class Space(NamedTuple):
    """The rows that an encoder gives, or that a predictor takes."""

    shape: tuple[int | None, ...]
    ids: int | None = None  # how many different ids there are; None for features
