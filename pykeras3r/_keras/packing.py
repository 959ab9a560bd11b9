"""A network's several inputs travel as one row, side by side, and are parted again just before its layers.

So storing, shuffling and batching know of one input only.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.ragged import Ragged

MOST_IDS = 2**24  # that single precision holds exactly


def packed(inputs: Mapping[str, Encoded], spaces: Sequence[Space]) -> Encoded:
    if len(inputs) == 1:
        return next(iter(inputs.values()))
    from scipy.sparse import csr_matrix, hstack

    parts = []
    for (features, _, _), space in zip(inputs.values(), spaces, strict=True):
        if isinstance(features, Ragged):
            is_empty, features = features.lengths == 0, features.padded(space.shape[0])
            features[is_empty, 0] = 1  # an unknown token, since an average over none is not a number
        parts.append(csr_matrix(features, dtype=np.float32))
    return Encoded(hstack(parts, "csr"), np.logical_or.reduce([each.known for each in inputs.values()]))
