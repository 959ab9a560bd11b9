"""`text_encoder`: a pretrained transformer that turns each text into a vector."""

from __future__ import annotations

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import Data, invalid, one_of, whole_or_none
from pykeras3r._core.console import progress
from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.refusals import naming
from pykeras3r._core.texts import Texts, as_texts, is_missing, utf8
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.rows import Rows
from pykeras3r._pipe import Layer
from pykeras3r._pretrained import hub
from pykeras3r._pretrained.checkpoint import POOLINGS, read_checkpoint
from pykeras3r._pretrained.tokenizing import Windows
from pykeras3r._pretrained.transformer import Transformer
from pykeras3r._pretrained.weights import Weights

if TYPE_CHECKING:
    from pykeras3r._pretrained.runtime import Runtime

ENGLISH = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS_AT_ONCE = 256
_LONGEST_TRIED = 10


class Memory(dict[str, tuple[np.ndarray, bool]]):
    """Each text's vector, and whether the encoder knows its tokens."""


@dataclass(frozen=True)
class Settings:
    name: str
    revision: str | None
    licence: str | None
    pooling: str
    normalizes: bool
    prefix: str
    lowers: bool
    max_tokens: int | None
    blocks: Sequence[int] = (-1,)  # whose pooled outputs stand side by side


class TextEncoder(Layer, Pickled):
    """Called on texts, it gives their vectors. It is also a layer, and a scikit-learn transformer."""

    takes_texts = True
    piece_bytes = 2**16

    def __init__(
        self, settings: Settings, transformer: Transformer, weights: Weights, tokenizer: bytes
    ) -> None:
        if misfit := transformer.misfit(weights.values):
            raise ValueError(misfit)
        one_of("pooling", settings.pooling, POOLINGS)
        whole_or_none("max_tokens", settings.max_tokens, 2, limits.SEQUENCE_LENGTH)
        blocks = {range(transformer.depth)[block] for block in settings.blocks}
        if not blocks or len(blocks) < len(settings.blocks):
            raise ValueError(f"the blocks {settings.blocks} are not different ones")
        self.settings, self.transformer = settings, transformer
        self.tokenizer, self._weights = tokenizer, weights
        self.windows = Windows(
            tokenizer, transformer.window, settings.prefix, settings.lowers, settings.max_tokens
        )
        if self.windows.largest_id >= transformer.vocabulary:
            raise ValueError("its tokenizer has more tokens than it has vectors")
        self.size = transformer.width * len(settings.blocks)
        self.space = Space((self.size,))
        self._runtimes: list[Runtime] = []  # made at the first use
        self._starting = threading.Lock()
        self._memory: Callable[[], Memory | None] = lambda: None

    @property
    def name(self) -> str:
        return self.settings.name

    def compute(self, values: Data, /) -> np.ndarray:
        texts, parts = as_texts(values), []
        limits.check_dense(len(texts), self.size, 4, "Encode the texts in parts.")
        with progress("Encoding", len(texts)) as advance:
            for rows in Dataset.of(Rows.of(texts)).pieces(4 * self.piece_bytes):
                parts.append(self.vectors(rows.x)[0])
                advance(len(rows))
        vectors = np.concatenate(parts)
        vectors[is_missing(texts)] = np.nan
        return vectors

    def encode(self, column: Texts) -> Encoded:
        return Encoded(*self.vectors(column))

    def vectors(self, column: Texts) -> tuple[np.ndarray, np.ndarray]:
        """With whether it knows most of each text's tokens."""
        texts = column.fill_null("").to_pylist()
        found = Memory() if (kept := self._memory()) is None else kept
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(new, zip(*self._vectors(new), strict=True), strict=True))
        vectors = np.array([found[text][0] for text in texts], np.float32).reshape(-1, self.size)
        return vectors, np.array([found[text][1] for text in texts], bool)

    def remembering(self, memory: Memory) -> Self:
        """The same, but it keeps each text's vector in `memory`, for as long as the caller holds that."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _memory=weakref.ref(memory))
        return other

    def cuts_any(self, texts: Texts) -> bool:
        longest = texts.take(np.argsort(np.diff(utf8(texts)[1]))[-_LONGEST_TRIED:])
        return any(self.windows(text).is_cut for text in longest.to_pylist())

    def with_blocks(self, blocks: Sequence[int]) -> TextEncoder:
        return TextEncoder(
            replace(self.settings, blocks=blocks), self.transformer, self._weights, self.tokenizer
        )

    def _vectors(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        """A text of several windows gets their mean, by length."""
        with self._starting:
            if not self._runtimes:
                from pykeras3r._pretrained.runtime import Runtime

                self._runtimes.append(Runtime(self.transformer, self._weights, self.settings.blocks))
        tokenized = list(map(self.windows, texts))
        sums = np.zeros((len(texts), len(self.settings.blocks), self.transformer.width), np.float32)
        batches = list(self._batches([each.windows for each in tokenized]))
        results = in_parallel(self._pooled, (ids for _, ids in batches))
        for (rows, ids), pooled in zip(batches, results, strict=True):
            np.add.at(sums, rows, pooled * ids.shape[1])
        if self.settings.normalizes:
            sums /= np.linalg.norm(sums, axis=2, keepdims=True).clip(1e-12)
        else:
            sums /= np.array([sum(map(len, each.windows)) for each in tokenized], np.float32)[:, None, None]
        return sums.reshape(len(texts), -1), [each.is_known for each in tokenized]

    def _batches(self, texts: list[list[list[int]]]) -> Iterator[tuple[Sequence[int], np.ndarray]]:
        """Windows of one length, so that none is padded. In 8 bits they would sway each other."""
        by_length = defaultdict(list)
        for row, windows in enumerate(texts):
            for ids in windows:
                by_length[len(ids)].append((row, ids))
        for length in sorted(by_length, reverse=True):
            size = 1 if self._weights.scales else max(_TOKENS_AT_ONCE // length, 1)
            for start in range(0, len(by_length[length]), size):
                batch = by_length[length][start : start + size]
                yield [row for row, _ in batch], np.array([ids for _, ids in batch])

    def _pooled(self, ids: np.ndarray) -> np.ndarray:
        states = np.stack(self._runtimes[0].hidden_states(ids), 1)
        if self.settings.pooling == "cls":
            return states[:, :, 0]
        return states.mean(2) if self.settings.pooling == "mean" else states.max(2)

    def state(self) -> State:
        parts = {"settings": self.settings, "transformer": self.transformer, "weights": self._weights}
        tokenizer = np.frombuffer(self.tokenizer, np.uint8)
        return {name: dict(vars(part)) for name, part in parts.items()} | {"tokenizer": tokenizer}

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings, transformer = Settings(**state["settings"]), Transformer(**state["transformer"])
        return cls(settings, transformer, Weights(**state["weights"]), state["tokenizer"].tobytes())

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    def __repr__(self) -> str:
        return f"<TextEncoder: {self.name}, vectors of {self.size}>"

    # What scikit-learn asks of a transformer that has nothing to learn.

    def fit(self, X: object = None, y: object = None) -> Self:
        return self

    def transform(self, X: Data) -> np.ndarray:
        return self.compute(X)

    def fit_transform(self, X: Data, y: object = None) -> np.ndarray:
        return self.compute(X)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"vector{at}" for at in range(self.size)], object)

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(None, TargetTags(False), TransformerTags([]), requires_fit=False, input_tags=inputs)


def text_encoder(
    name: str | os.PathLike[str] = ENGLISH,
    *,
    prefix: str | None = None,
    max_tokens: int | None = None,
    quantize: bool = False,
) -> TextEncoder:
    """Load a pretrained transformer that turns each text into a vector.

    It runs on the CPU, without Keras. A name is downloaded at its first use, and no text leaves the machine.

    Args:
        name: A model of the Hugging Face hub, such as `"owner/model"` or `"owner/model@revision"`, or a
            folder. It must be a BERT, DistilBERT, RoBERTa, XLM-R or MPNet, with weights in safetensors.
        prefix: What is put before each text. By default, what the model's makers ask for.
        max_tokens: The most tokens to read of a text, half from its start and half from its end. By default a
            long text is read whole, a window at a time, and gets the mean of the windows' vectors.
        quantize: Whether to compute with 8 bits. That is faster and smaller, and moves the vectors a little.

    Returns:
        An encoder. Call it on texts for a matrix with a row for each, or pipe it into a model as a layer.
    """
    if not isinstance(prefix, str | None):
        raise invalid("prefix", 'a string, such as "query: "', prefix)
    max_tokens = whole_or_none("max_tokens", max_tokens, 2, limits.SEQUENCE_LENGTH)
    one_of("quantize", quantize, (False, True))
    return load_encoder(hub.locate(name, "name"), prefix, max_tokens, quantize)


def load_encoder(
    source: hub.Source, prefix: str | None, max_tokens: int | None, quantize: bool
) -> TextEncoder:
    with naming(f"The encoder {source.name!r}"):
        transformer, weights, tokenizer, own = read_checkpoint(source.folder)
        own |= {} if prefix is None else {"prefix": prefix}
        settings = Settings(source.name, source.revision, max_tokens=max_tokens, **own)
        kept = Weights.quantized(weights) if quantize else Weights.halved(weights)
        return TextEncoder(settings, transformer, kept, tokenizer)
