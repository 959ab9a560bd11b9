"""A transformer's weights as they are kept: matrices in half precision, or in 8 bits with a scale a row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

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

    def halved(self) -> Weights:
        """Rounding at once makes a saved model equal to the one in memory."""
        large = {n: self.floats(n).astype(np.float16) for n in self.values if self._is_large(n)}
        return Weights({**self.values, **large}, {})

    def quantized(self) -> Weights:
        values, scales = dict(self.values), dict(self.scales)
        for name in filter(self._is_large, self.values.keys() - self.scales.keys()):
            weight = self.floats(name)
            largest = np.maximum(weight.max(1), -weight.min(1)).clip(1e-12)
            scales[name] = largest / np.float32(_WORD_LEVELS if name == WORDS else _KERNEL_LEVELS)
            weight /= scales[name][:, None]
            values[name] = np.rint(weight, weight).astype(np.int8)
        return Weights(values, {name: scales[name] for name in values if name in scales})

    def updated(self, values: Mapping[str, np.ndarray]) -> Weights:
        """The new ones are in half precision: 8 bits would round a small change away."""
        scales = {name: scale for name, scale in self.scales.items() if name not in values}
        return Weights({**self.values, **Weights(values, {}).halved().values}, scales)

    def floats(self, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        found = self.values[name][rows].astype(np.float32)
        return found * self.scales[name][rows][..., None].astype(np.float32) if name in self.scales else found

    def _is_large(self, name: str) -> bool:
        return name == WORDS or (name.endswith(".kernel") and self.values[name].ndim == 2)
