"""The vectorizer: cleaning, splitting and a vocabulary, as one layer."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from pykeras3r._core import limits, registry
from pykeras3r._core.checks import is_instance
from pykeras3r._core.console import progress
from pykeras3r._core.encoded import Encoded
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.origins import note_use
from pykeras3r._core.pickling import Pickled
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, as_texts, count_ahead, text_chunks
from pykeras3r._core.threads import in_parallel
from pykeras3r._pipe import Layer
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.operations import normalize
from pykeras3r._text.options import Options

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from pykeras3r._text.subwords import Subwords
    from pykeras3r._text.vocabulary import Vocabulary


class Vectorizer(Layer, Pickled):
    """Turns texts into token ids or bags of tokens. Made by `text_vectorization`."""

    def __init__(self, cleaning: Cleaning, options: Options) -> None:
        self.cleaning, self.options = cleaning, options
        self.idf_weights: np.ndarray | None = None
        self.vocabulary_is_given = False
        self.frozen = False  # once a model has learned these ids
        self._vocabulary: Vocabulary | Subwords | None = None

    @property
    def is_adapted(self) -> bool:
        return self._vocabulary is not None

    @property
    def vocabulary(self) -> Vocabulary | Subwords:
        if self._vocabulary is None:
            raise InputError(
                "The vectorizer was never adapted, so it has no vocabulary. "
                "Call `adapt(vectorizer, texts)` first, or give it `vocabulary`."
            )
        return self._vocabulary

    @property
    def size(self) -> int:
        """How many ids, or how many columns, the output has."""
        options = self.options
        if options.pad_to_max_tokens and options.max_tokens and not options.gives_ids:
            return options.max_tokens
        return len(self.vocabulary.tokens) + options.reserved

    def stamp(self) -> Any:
        return self._vocabulary

    def clean(self, texts: Texts) -> Texts:
        # Subwords without cleaning promise to give the text back exactly.
        exact = self.options.split == "subword" and not self.cleaning.steps
        unicode = self.options.unicode
        return self.cleaning.run(normalize(texts) if unicode and not exact else texts, unicode)

    def ids(self, texts: Texts) -> Ragged:
        return self.vocabulary.encode(self.clean(texts), self.options.output_sequence_length)

    def encode(self, texts: Texts) -> Encoded:
        ids, options = self.ids(texts), self.options
        known = ids.any(self.vocabulary.is_known(ids.values))
        return Encoded(ids if options.gives_ids else self._bags(ids), known, options.output_sequence_length)

    def _bags(self, ids: Ragged) -> csr_matrix:
        from pykeras3r._text.bags import count_ids

        binary = self.options.output_mode == "multi_hot"
        return count_ids(ids.with_values(ids.values - 1), self.size, binary, self.idf_weights)

    def compute(self, values: Any, /) -> Any:
        note_use(self)
        if is_instance(values, "tensorflow", "__internal__.SymbolicTensor"):
            return registry.find(registry.IN_GRAPH, "vectorizer")(self, values)
        width = self.options.output_sequence_length
        # Without `:=`, of which AutoGraph would warn in the `map` of a tf.data.Dataset.
        count = self.options.gives_ids and width and not self.options.ragged and count_ahead(values)
        if width and count:
            # Each piece goes straight to its place, so new memory is touched while others are being read.
            return _id_matrix(count, width, text_chunks(values), self.ids)
        if self.options.gives_ids:
            return self._id_output(list(in_parallel(self.ids, text_chunks(values))))
        from scipy import sparse

        parts = list(in_parallel(lambda texts: self._bags(self.ids(texts)), text_chunks(values)))
        bags = parts[0] if len(parts) == 1 else sparse.vstack(parts, "csr")
        if self.options.sparse:
            return bags
        limits.check_dense(bags.shape[0], self.size, 8, "Pass `sparse=True` to text_vectorization().")
        return (bags.astype(np.int64) if self.idf_weights is None else bags).toarray()

    def _id_output(self, parts: list[Ragged]) -> Any:
        if self.options.ragged:
            return [row for part in parts for row in part.with_values(part.values.astype(np.int64)).rows()]
        width = self.options.output_sequence_length or max(int(p.lengths.max(initial=0)) for p in parts)
        return _id_matrix(sum(map(len, parts)), width, parts, lambda part: part)

    def adapt(self, chunks: Iterable[Texts]) -> None:
        self.learn(*self.count((texts.drop_null() for texts in chunks), self.candidates))

    def count(self, chunks: Iterable[Texts], most: int | None = None) -> tuple[pa.Table, int]:
        """The counts that `learn` takes, and the number of texts. Counts of several sources can be summed."""
        from pykeras3r._text.counting import NgramCounts
        from pykeras3r._text.splitting import split

        how, unicode = self.options.split, self.options.unicode
        if how == "subword":
            how, unicode = "whitespace", False
        counts = NgramCounts(self.options.ngrams)
        with progress("Counting tokens") as advance:
            for tokens in in_parallel(lambda texts: split(self.clean(texts), how, unicode), chunks):
                counts.add(tokens)
                advance(len(tokens.offsets) - 1)
        return counts.table(most), counts.texts

    @property
    def candidates(self) -> int | None:
        """How many of the commonest tokens `learn` looks at."""
        if self.options.split == "subword":
            return 500_000
        return self.options.max_tokens and self.options.max_tokens - self.options.reserved

    def learn(self, counts: pa.Table, texts: int) -> None:
        from pykeras3r._text.counting import rank

        ranked = rank(counts, self.candidates)
        if not len(ranked):
            raise ArgumentError(
                "data", f"has no token to learn, in {texts:,} texts. Check them and `standardize`."
            )
        if self.options.split == "subword":
            from pykeras3r._text.subwords import DEFAULT_SIZE, Subwords

            size = self.options.max_tokens or DEFAULT_SIZE
            self._vocabulary = Subwords.learn(ranked, size)
            return
        weights = None
        if self.options.output_mode == "tf_idf":
            weights = np.log(1 + texts / (1 + ranked["texts"].to_numpy()))
            weights = np.concatenate([[weights.mean()], weights])
        self.use(ranked["token"].combine_chunks(), weights)

    def use(self, tokens: Texts, idf_weights: np.ndarray | None) -> None:
        from pykeras3r._text.vocabulary import Vocabulary

        self._vocabulary = Vocabulary(tokens, self.options.split, self.options.ngrams, self.options.unicode)
        self.idf_weights = None if idf_weights is None else np.asarray(idf_weights, np.float32)

    def check_can_change(self, verb: str) -> None:
        if self.frozen:
            raise InputError(
                f"{verb}() would change the ids that a trained model has learned from this vectorizer. "
                "Make a new vectorizer and a new model."
            )

    def unadapted(self) -> Vectorizer:
        """A new vectorizer with the same settings. It keeps a vocabulary only if that was given."""
        copy = Vectorizer(self.cleaning, self.options)
        if self.vocabulary_is_given:
            copy.__dict__.update(self.__dict__, frozen=False)
        return copy

    def state(self) -> dict[str, Any]:
        """All that a model file holds of the vectorizer."""
        return {
            "cleaning": self.cleaning.steps,
            "options": dataclasses.asdict(self.options),
            "vocabulary_is_given": self.vocabulary_is_given,
            "idf_weights": self.idf_weights,
            "frozen": self.frozen,
            **(self._vocabulary.state() if self._vocabulary else {}),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Vectorizer:
        vectorizer = cls(Cleaning(state["cleaning"]), Options(**state["options"]))
        vectorizer.vocabulary_is_given = bool(state["vocabulary_is_given"])
        vectorizer.frozen = bool(state.get("frozen"))
        if "subwords" in state:
            from pykeras3r._text.subwords import Subwords

            vectorizer._vocabulary = Subwords(state["subwords"].tobytes())
        elif "vocabulary" in state:
            vectorizer.use(as_texts(state["vocabulary"]), state["idf_weights"])
        vectorizer._check_state()
        return vectorizer

    def _check_state(self) -> None:
        # Step by step, since a chain of them can make a text grow without bound.
        for step in self.cleaning.steps:
            Cleaning([step]).run(as_texts("a"))
        size = len(self.vocabulary.tokens) + self.options.reserved if self.is_adapted else 0
        if size and size > self.size:
            raise InputError(f"The vocabulary has {size:,} tokens, but `max_tokens` is {self.size:,}.")
        shape = (size,) if size and self.options.output_mode == "tf_idf" else None
        if getattr(self.idf_weights, "shape", None) != shape:
            raise InputError("The IDF weights do not fit the vocabulary.")

    def __repr__(self) -> str:
        tokens = f"{self.size:,} tokens" if self.is_adapted else "not adapted"
        return f"<Vectorizer: split {self.options.split!r}, output {self.options.output_mode!r}, {tokens}>"


def _id_matrix(count: int, width: int, pieces: Iterable[Any], ids_of: Callable[[Any], Ragged]) -> np.ndarray:
    limits.check_dense(count, width, 8, "Set `output_sequence_length`, or `ragged=True`.")
    matrix = np.zeros((count, width), np.int64)

    def with_blocks(rest: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        for piece in pieces:
            yield piece, rest[: len(piece)]
            rest = rest[len(piece) :]

    list(in_parallel(lambda pair: ids_of(pair[0]).fill(pair[1]), with_blocks(matrix)))
    return matrix
