"""The model: a vectorizer, a network, and the names of the classes."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pykeras3r._core.checks import describe, listing
from pykeras3r._core.console import progress
from pykeras3r._core.errors import ArgumentError, InputError, InputTypeError
from pykeras3r._core.ids import as_ids, as_rows
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import text_chunks
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.dataset import PIECE_BYTES, Dataset
from pykeras3r._data.labels import Labels, Name
from pykeras3r._data.memory import as_dataset
from pykeras3r._data.rows import Rows, concatenate_columns, is_sparse
from pykeras3r._model.classes import choose_classes
from pykeras3r._pipe import is_symbolic
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer

if TYPE_CHECKING:
    from pykeras3r._model.fit_options import FitOptions
    from pykeras3r._model.history import History


class Batch(NamedTuple):
    """Rows as the network takes them."""

    features: Any  # Ragged ids, a CSR matrix or an array
    known: np.ndarray  # whether each row has a token that the model knows
    length: int | None  # that the ids stand padded to


class TextModel:
    """Goes from raw texts to class names. Without a vectorizer it starts from ids or features."""

    kind = "model"

    def __init__(self, network: Any, vectorizer: Any = None, bag: BagOfWords | None = None) -> None:
        self._network, self.vectorizer, self.bag = network, vectorizer, bag
        self.class_names: list[Name] | None = None
        self.multi_label = False
        self.fitted = False
        self.id_length: int | None = None  # the width of the ids that it was trained on, if they had one
        self.threshold = 0.0  # a label less probable than this is marked for review
        self.label_thresholds: np.ndarray | None = None  # where each label of several starts to apply
        self.details: dict[str, Any] = {}  # what a recipe chose, and its calibration

    @property
    def network(self) -> Any:
        return self._network

    @property
    def layers(self) -> list[Any]:
        """The network's stock Keras layers, which share the model's weights."""
        return self.network.keras_model.layers

    def __call__(self, x: Any, /) -> Any:
        """Extend a model under construction with this one, or predict."""
        return x.then(self, x) if is_symbolic(x) else self.predict(as_dataset(x))

    def encoded(
        self, dataset: Dataset, activity: str, piece_bytes: int = PIECE_BYTES
    ) -> Iterator[tuple[Rows, Batch]]:
        """The dataset, a piece at a time, as the network takes it."""
        with progress(activity, dataset.count_ahead()) as advance:
            for rows in dataset.pieces(piece_bytes):
                yield rows, self.encode(rows)
                advance(len(rows))

    def encode(self, rows: Rows) -> Batch:
        if self.vectorizer is None:
            return self._encode_numbers(rows)
        if not rows.has_texts:
            raise InputTypeError(
                f"This model takes raw texts, since it has a vectorizer. Received: {describe(rows.x)}."
            )
        self.check_vocabulary()
        parts = list(in_parallel(self.vectorizer.encode, text_chunks(rows.x)))
        features, known = (concatenate_columns(column) for column in zip(*parts, strict=True))
        length = self.vectorizer.options.output_sequence_length if isinstance(features, Ragged) else None
        return Batch(self.bag.count(features, length) if self.bag else features, known, length)

    def _encode_numbers(self, rows: Rows) -> Batch:
        if rows.has_texts and len(rows):
            raise InputTypeError(
                "This model takes numbers, not texts. Vectorize the texts, or start the model with "
                '`keras_input(shape=(1,), dtype="string") | vectorizer`.'
            )
        x: Any = rows.x if len(rows) else Ragged.from_rows([])
        shape = self.network.input_shape
        if limit := self.bag.num_tokens if self.bag else self.network.id_limit:
            ids = as_ids(x, "x", limit, f"Raise `{'num_tokens' if self.bag else 'input_dim'}`.")
            length = None if self.bag else shape[0]
            if length and ids.lengths.max(initial=0) > length:
                raise ArgumentError(
                    "x", f"has a row of {ids.lengths.max()} ids, but the model takes {length}. Cut it."
                )
            given = x.shape[1] if isinstance(x, np.ndarray) else None
            length = length or (self.id_length if self.fitted else given)
            return Batch(self.bag.count(ids, length) if self.bag else ids, ids.lengths > 0, length)
        x = as_rows(x, "x").padded(None if len(x) else shape[0]) if isinstance(x, Ragged) else x
        if x.ndim != len(shape) + 1 or any(
            size not in (None, got) for size, got in zip(shape, x.shape[1:], strict=True)
        ):
            raise InputError(f"The model takes rows of shape {shape}. Received: {describe(x)}.")
        return Batch(x, np.diff(x.indptr) > 0 if is_sparse(x) else x.any(tuple(range(1, x.ndim))), None)

    def check_vocabulary(self) -> None:
        """The vectorizer can be adapted after the network is built, so its size is checked at each use."""
        if not isinstance(self.vectorizer, Vectorizer):
            return
        size, gives_ids = self.vectorizer.size, self.vectorizer.options.gives_ids
        room = self.bag.num_tokens if self.bag else self.network.id_limit if gives_ids else None
        if room is not None and size > room:
            layer, argument = ("bag of words", "num_tokens") if self.bag else ("embedding", "input_dim")
            raise InputError(
                f"The vocabulary has {size} ids, but the {layer} only {room}. Set `{argument}={size}`."
            )
        if not gives_ids and (size,) != self.network.input_shape:
            raise InputError(
                f"The vectorizer now has {size} columns, but the model was built for "
                f"{self.network.input_shape[0]}. Build the model after adapt()."
            )

    def outputs(self, rows: Rows, batch: Batch, batch_size: int | None = None) -> np.ndarray:
        """The network's outputs; NaN where a text is missing."""
        outputs = self.network.outputs(batch.features, batch.length, batch_size)
        outputs[rows.missing] = np.nan
        return outputs

    def predict(self, dataset: Dataset, batch_size: int | None = None) -> np.ndarray:
        pieces = self.encoded(dataset, "Predicting")
        return concatenate_columns([self.outputs(rows, batch, batch_size) for rows, batch in pieces])

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """A column for each of `classes`."""
        return self.network.head.probabilities(outputs, self.multi_label)

    @property
    def classes(self) -> list[Name]:
        """The class names, or numbers for a model that was never told any."""
        return self.class_names or list(range(self.network.head.classes))

    def classes_for(self, labels: Labels) -> tuple[list[Name], bool]:
        if self.class_names is None:
            return choose_classes(labels, self.network.head)
        return self.class_names, self.multi_label

    def compile(self, **arguments: Any) -> None:
        from pykeras3r._keras.training.compiling import check_arguments, compile_network

        check_arguments(arguments)
        compile_network(self.network, arguments)

    def learn(self, options: FitOptions) -> History:
        if not self.network.is_compiled:
            raise InputError(
                'The model is not compiled. Call `compile(model, optimizer="adam")` before fit().'
            )
        from pykeras3r._keras.training.fitting import train

        return train(self, options)

    @contextlib.contextmanager
    def settling(self, labels: Any, length: int | None, dataset: Dataset) -> Iterator[None]:
        """Fix the classes and the ids for good, unless what happens inside fails."""
        before = dict(self.__dict__)
        if isinstance(labels, Labels):
            self.class_names, self.multi_label = list(labels.names), labels.multi_label
        self.fitted, self.id_length, self.threshold = True, length, 0.0
        try:
            yield
        except BaseException:
            self.__dict__.update(before)
            raise
        for origin in (self.vectorizer, *(origin for origins in dataset.origins for origin in origins)):
            if isinstance(origin, Vectorizer):
                origin.frozen = True

    def scores(
        self, dataset: Dataset, batch_size: int | None = None, count: int | None = None
    ) -> dict[str, Any]:
        if not self.network.is_compiled:
            raise InputError('The model is not compiled. Call `compile(model, metrics="accuracy")` first.')
        from pykeras3r._keras.training.fitting import read_examples, with_targets

        return self.network.scores(
            with_targets(read_examples(self, dataset, "x"), self).sample(count), batch_size
        )

    def clone(self, training: Dataset) -> TextModel:
        """An untrained model of the same design, with a vocabulary learned from `training`."""
        vectorizer = self.vectorizer and self.vectorizer.unadapted()
        if vectorizer and not vectorizer.is_adapted:
            # The network has room for the present vocabulary, and no more.
            options = vectorizer.options = copy.copy(vectorizer.options)
            room = self.bag.num_tokens if self.bag else self.network.id_limit or self.network.input_shape[0]
            options.max_tokens, options.pad_to_max_tokens = min(options.max_tokens or room, room), True
            vectorizer.learn(*vectorizer.count(text_chunks(training), vectorizer.candidates))
        return TextModel(self.network.clone(), vectorizer, self.bag)

    def __reduce__(self) -> tuple[Any, ...]:
        from pykeras3r._archive.loading import model_from_bytes
        from pykeras3r._archive.saving import model_as_bytes

        return model_from_bytes, (model_as_bytes(self),)

    def __repr__(self) -> str:
        classes = f"classes {listing(self.class_names)}" if self.class_names else "no classes yet"
        return f"<TextModel: takes {'texts' if self.vectorizer else 'numbers'}, {classes}>"
