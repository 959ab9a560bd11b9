"""A transformer's weights as they are kept: matrices in half precision, or in 8 bits with a scale a row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pykeras3r._pretrained.transformer import WORDS

# A processor without VNNI adds two products in 16 bits, which kernels of all 8 bits would overflow.
_KERNEL_LEVELS, _WORD_LEVELS = 63, 127


@dataclass(frozen=True)
class Weights:
    values: Mapping[str, np.ndarray]
    scales: Mapping[str, np.ndarray]  # for the values that are whole numbers

    def __post_init__(self) -> None:
        for name, value in self.values.items():
            scales = self.scales.get(name)
            is_quantized = scales is not None and (value.dtype, scales.shape) == (np.int8, value.shape[:1])
            if not (is_quantized or (scales is None and value.dtype.kind == "f")):
                raise ValueError(f"the weight {name!r} holds {value.dtype} without its scales")

    @classmethod
    def halved(cls, weights: Mapping[str, np.ndarray]) -> Self:
        """Rounding at once makes a saved model equal to the one in memory."""
        return cls({n: w.astype(np.float16) if _is_large(n, w) else w for n, w in weights.items()}, {})

    @classmethod
    def quantized(cls, weights: Mapping[str, np.ndarray]) -> Self:
        values, scales = dict(weights), {}
        for name, weight in weights.items():
            if _is_large(name, weight):
                largest = np.maximum(weight.max(1), -weight.min(1)).clip(1e-12)
                scales[name] = largest / np.float32(_WORD_LEVELS if name == WORDS else _KERNEL_LEVELS)
                values[name] = np.rint(levels := weight / scales[name][:, None], levels).astype(np.int8)
        return cls(values, scales)

    def floats(self, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        found = self.values[name][rows].astype(np.float32)
        return found * self.scales[name][rows][..., None].astype(np.float32) if name in self.scales else found


def _is_large(name: str, weight: np.ndarray) -> bool:
    return name == WORDS or (name.endswith(".kernel") and weight.ndim == 2)
