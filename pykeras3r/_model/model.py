"""The Model: named inputs with their encoders, a predictor, and a task."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from pykeras3r._core import registry
from pykeras3r._core.checks import describe, listing
from pykeras3r._core.console import progress
from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._core.pickling import State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, as_texts, text_chunks
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.columns import named
from pykeras3r._data.dataset import PIECE_BYTES, Dataset
from pykeras3r._data.inputs import check_has
from pykeras3r._data.labels import Name
from pykeras3r._data.rows import UNNAMED, Column, Rows, concatenate_columns
from pykeras3r._model.decisions import Decisions, decide
from pykeras3r._model.protocols import Encoder, HasVocabulary, IsSlow, Members, Predictor, ReadsCells, Staged
from pykeras3r._model.task import Task


@dataclass(frozen=True, eq=False)
class Model:
    """A change makes a new Model, so a reader on another thread never meets half of one."""

    inputs: Mapping[str, Encoder]
    predictor: Predictor
    task: Task = field(default_factory=Task)
    trained: bool = False

    def __post_init__(self) -> None:
        self.task.check(self.predictor.head)
        self._check_inputs()
        for encoder in self.inputs.values() if self.trained else ():
            if isinstance(encoder, HasVocabulary):
                encoder.vectorizer.frozen = encoder.vectorizer.is_adapted

    @property
    def encoder(self) -> Encoder:
        """That of the only input."""
        if len(self.inputs) > 1:
            raise InputError(
                f"A model of one column is needed here, but this one reads {listing(self.inputs, 30)}. "
                "Use it with classify() or predict(), or fit another on one column."
            )
        (encoder,) = self.inputs.values()
        return encoder

    @property
    def classes(self) -> list[Name]:
        """The class names, or numbers for a model that was never told any."""
        head = self.predictor.head
        return list(self.task.class_names or range(head.units if self.task.multi_label else head.classes))

    def encoded(
        self, dataset: Dataset, activity: str, piece_bytes: int = PIECE_BYTES
    ) -> Iterator[tuple[Rows, dict[str, Encoded]]]:
        """The dataset, a piece at a time, as the predictor takes it."""
        for rows in self._pieces(dataset, activity, piece_bytes):
            # A network of one input refuses several columns, rather than learn from one in silence.
            own = self.own_columns(rows) if len(self.inputs) > 1 else rows
            yield own, self.encode(own)

    def encode(self, rows: Rows) -> dict[str, Encoded]:
        """Of rows that have just its own columns."""
        columns = rows.inputs if len(self.inputs) > 1 else dict.fromkeys(self.inputs, rows.x)
        return {name: _encode(encoder, columns[name]) for name, encoder in self.inputs.items()}

    def own_columns(self, rows: Rows) -> Rows:
        """The columns that it reads, found by name. A lone column needs none."""
        names = list(rows.inputs)
        if len(names) == 1 == len(self.inputs) or UNNAMED in self.inputs.keys() - names:
            return rows
        if not len(rows):
            return replace(rows, inputs=dict.fromkeys(self.inputs, as_texts([])))
        check_has(self.inputs, self.inputs, names, "the data")
        found = {name: rows.inputs[names[named(names, name)[0]]] for name in self.inputs}
        found |= {name: as_texts(found[name], name) for name, e in self.inputs.items() if e.takes_texts}
        return replace(rows, inputs=found)

    def outputs(
        self, dataset: Dataset, activity: str, batch_size: int | None = None
    ) -> Iterator[tuple[Rows, np.ndarray, np.ndarray]]:
        """Each piece, its outputs (NaN where a text is missing), and which rows have anything known."""
        for rows in map(self.own_columns, self._pieces(dataset, activity)):
            inputs = self.encode(rows)
            known = np.logical_or.reduce([encoded.known for encoded in inputs.values()])
            if self._staged:
                outputs = self._staged.staged_outputs(rows, inputs, known)
            else:
                outputs = self.predictor.outputs(inputs, batch_size)
            outputs[rows.missing] = np.nan
            yield rows, outputs, known

    # Asking for an ability takes a twentieth of the time for one text, so the answers are kept.
    @cached_property
    def _staged(self) -> Staged | None:
        return self.predictor if isinstance(self.predictor, Staged) else None

    @cached_property
    def _piece_bytes(self) -> int:
        parts = *self.inputs.values(), self.predictor
        return min((part.piece_bytes for part in parts if isinstance(part, IsSlow)), default=PIECE_BYTES)

    def _pieces(self, dataset: Dataset, activity: str, piece_bytes: int = PIECE_BYTES) -> Iterator[Rows]:
        self._check_inputs()  # a vectorizer can be adapted after its network is built
        with progress(activity, dataset.count_ahead()) as advance:
            for rows in dataset.pieces(min(piece_bytes, self._piece_bytes)):
                yield rows
                advance(len(rows))

    def predict(self, dataset: Dataset, batch_size: int | None = None) -> np.ndarray:
        return concatenate_columns([found for _, found, _ in self.outputs(dataset, "Predicting", batch_size)])

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """A column for each of `classes`."""
        head = self.predictor.head
        if head.is_regression:
            raise InputError("This model predicts numbers, not classes. Use predict().")
        return head.probabilities(outputs, self.task.multi_label)

    def decide(self, probabilities: np.ndarray, known: np.ndarray | bool = True) -> Decisions:
        return decide(self.task, self.task.class_names or self.classes, probabilities, known)

    def save(self, members: Members) -> State:
        """Write the predictor's members, and return all else as data that `assemble` is known to take."""
        inputs = [
            {"name": name, "kind": registry.name_of(registry.ENCODERS, encoder), "state": encoder.state()}
            for name, encoder in self.inputs.items()
        ]
        state = {"inputs": inputs, "task": dict(vars(self.task)), "trained": self.trained}
        self.assemble(state, self.predictor)
        kind = registry.name_of(registry.PREDICTORS, self.predictor)
        return state | {"predictor": {"kind": kind, "state": self.predictor.save(members)}}

    @classmethod
    def assemble(cls, state: State, predictor: Predictor) -> Model:
        inputs = {
            str(part["name"]): registry.find(registry.ENCODERS, part["kind"]).from_state(part["state"])
            for part in state["inputs"]
        }
        return cls(inputs, predictor, Task(**state["task"]), bool(state["trained"]))

    def _check_inputs(self) -> None:
        spaces = [encoder.space for encoder in self.inputs.values()]
        if len(spaces) > len(self.predictor.spaces):  # it takes their rows side by side
            spaces = [Space((sum(space.shape[0] or 0 for space in spaces),))]
        for gives, takes in zip(spaces, self.predictor.spaces, strict=True):
            _check_fit(gives, takes)


def _check_fit(gives: Space, takes: Space) -> None:
    if gives.ids and takes.ids and gives.ids > takes.ids:
        raise InputError(
            f"The vocabulary has {gives.ids} ids, but the embedding only {takes.ids}. "
            f"Set `input_dim={gives.ids}`."
        )
    if gives.ids and not takes.ids and gives.shape == (None,):
        raise InputError("Token ids need layer_embedding() or layer_bag_of_words() after the vectorizer.")
    if gives.shape != takes.shape and not (gives.ids and takes.shape == (None,)):
        raise InputError(
            f"The features now have the shape {gives.shape}, but the model was built for {takes.shape}. "
            "Build the model after adapt()."
        )


def _encode(encoder: Encoder, column: Column) -> Encoded:
    if encoder.takes_texts:
        features, known, lengths = zip(*in_parallel(encoder.encode, text_chunks(_texts(column))), strict=True)
        return Encoded(concatenate_columns(features), concatenate_columns(known), lengths[0])
    if isinstance(column, pa.Array) and isinstance(encoder, ReadsCells):
        return encoder.encode(column)
    if isinstance(column, pa.Array) and len(column):
        raise InputTypeError(
            "This model takes numbers, not texts. Vectorize the texts, or start the model with "
            '`keras_input(shape=(1,), dtype="string") | vectorizer`.'
        )
    return encoder.encode(Ragged.from_rows([]) if isinstance(column, pa.Array) else column)


def _texts(column: Column) -> Texts:
    if not isinstance(column, pa.Array):
        raise InputTypeError(
            f"This model takes raw texts, since it has a vectorizer. Received: {describe(column)}."
        )
    return column
