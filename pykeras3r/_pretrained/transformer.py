"""The transformer that BERT, DistilBERT, RoBERTa, XLM-R and MPNet all are, for any engine to build."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

T = TypeVar("T")
WORDS, POSITIONS, DISTANCES = "words", "positions", "distances"
BUCKETS, FARTHEST = 32, 128  # of MPNet's distances between two tokens


class Operations(Protocol[T]):
    """What an engine provides. A `name` has the weights `name.kernel` and `name.bias`."""

    def dense(self, x: T, name: str) -> T: ...

    def normalize(self, x: T, name: str) -> T: ...

    def attend(self, queries_keys_values: T) -> T:
        """With the bias of `distance_buckets`, if the transformer has one."""

    def gelu(self, x: T) -> T: ...

    def add(self, x: T, y: T) -> T: ...


@dataclass(frozen=True)
class Transformer:
    vocabulary: int
    window: int  # the most tokens that it reads at once
    width: int
    inner_width: int
    depth: int
    heads: int
    epsilon: float
    has_distances: bool

    def __post_init__(self) -> None:
        sizes = self.vocabulary, self.window, self.width, self.inner_width, self.depth, self.heads
        if not all(type(size) is int and size > 0 for size in sizes) or self.width % self.heads:
            raise ValueError(f"the sizes {sizes} describe no transformer")

    def hidden_states(self, ops: Operations[T], x: T, first: int = 0) -> list[T]:
        """The outputs of the blocks from `first` on. `x` is the one below's, or the embeddings' sum."""
        states = [x if first else ops.normalize(x, "embedded")]
        for block in range(first, self.depth):
            x = states[-1]
            attended = ops.dense(ops.attend(ops.dense(x, f"{block}.heads")), f"{block}.attended")
            x = ops.normalize(ops.add(x, attended), f"{block}.first_norm")
            fed = ops.dense(ops.gelu(ops.dense(x, f"{block}.up")), f"{block}.down")
            states.append(ops.normalize(ops.add(x, fed), f"{block}.second_norm"))
        return states[1:]

    def shapes(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each weight's name and shape. A kernel has a row for each output."""
        width, inner = self.width, self.inner_width
        yield from {WORDS: (self.vocabulary, width), POSITIONS: (self.window, width)}.items()
        if self.has_distances:
            yield DISTANCES, (BUCKETS, self.heads)
        yield from {"embedded.kernel": (width,), "embedded.bias": (width,)}.items()
        parts = {"heads": (3 * width, width), "attended": (width, width), "first_norm": (width,)}
        parts |= {"up": (inner, width), "down": (width, inner), "second_norm": (width,)}
        for block in range(self.depth):
            for part, shape in parts.items():
                yield from {f"{block}.{part}.kernel": shape, f"{block}.{part}.bias": shape[:1]}.items()

    def misfit(self, weights: Mapping[str, np.ndarray]) -> str | None:
        """What keeps these weights from being its own."""
        for name, shape in self.shapes():
            if name not in weights or weights[name].shape != shape:
                return f"the weight {name!r} is missing, or lacks the shape {shape}"
        return None


def distance_buckets(length: int) -> np.ndarray:
    """For each pair of tokens, a row of the `distances` weights: exact when near, by logarithm when far."""
    after = np.arange(length) - np.arange(length)[:, None]
    distance, exact = np.abs(after), BUCKETS // 4
    scaled = np.log(np.maximum(distance, 1) / np.float32(exact), dtype=np.float32) / math.log(
        FARTHEST / exact
    )
    far = np.minimum(exact + (scaled * exact).astype(int), 2 * exact - 1)
    return np.where(distance < exact, distance, far) + 2 * exact * (after > 0)
