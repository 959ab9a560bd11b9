"""Learning a vectorizer's vocabulary, and reading it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pykeras3r._core.checks import Data, invalid, is_instance, whole_or_none
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._core.ids import as_ids, as_rows
from pykeras3r._core.texts import text_chunks
from pykeras3r._data.file_names import warn_if_file_name
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._pipe import Subject, verb
from pykeras3r._text.vectorization import VECTORIZER, special_tokens
from pykeras3r._text.vectorizer import Vectorizer

HAS_VECTORIZER: Subject[Any] = Subject(
    "a vectorizer, or a model that has one", lambda value: VECTORIZER.accepts(value) or MODEL.accepts(value)
)
DECODER: Subject[Any] = Subject(
    "a vectorizer, a model that has one, or a word index",
    lambda value: isinstance(value, Mapping) or HAS_VECTORIZER.accepts(value),
)


@verb(VECTORIZER)
def adapt(
    object: Vectorizer, data: Data, *, batch_size: int | None = None, steps: int | None = None
) -> Vectorizer:
    """Learn a vectorizer's vocabulary from texts.

    Args:
        object: The vectorizer, which is changed.
        data: Texts, a Dataset, or a generator of texts or of batches. Labels are ignored.
        batch_size: With `steps`, the texts in a step, unless `data` has batches.
        steps: How many batches to read. By default, all.

    Returns:
        The vectorizer.
    """
    object.check_can_change("adapt")
    if object.vocabulary_is_given:
        raise InputError(
            "adapt() would discard the vocabulary that was given. Make a vectorizer without one."
        )
    if is_instance(data, "pyspark.sql", "DataFrame"):
        from pykeras3r._spark.counting import count_on_spark

        object.learn(*count_on_spark(object, data))
        return object
    warn_if_file_name(data)
    sizes = whole_or_none("steps", steps), whole_or_none("batch_size", batch_size)
    object.adapt(text_chunks(data, "data", *sizes))
    return object


@verb(HAS_VECTORIZER)
def get_vocabulary(object: Vectorizer, include_special_tokens: bool = True) -> list[str]:
    """List a vectorizer's tokens in the order of their ids.

    Args:
        object: A vectorizer, or a model that has one.
        include_special_tokens: Whether to start with `""` for padding (ids only) and `"[UNK]"`.

    Returns:
        The tokens.
    """
    vectorizer = vectorizer_of(object)
    special = special_tokens(vectorizer) if include_special_tokens else []
    return special + (vectorizer.vocabulary.tokens.to_pylist() if vectorizer.is_adapted else [])


@verb(DECODER)
def decode_tokens(
    object: Vectorizer | Mapping[str, int], ids: Data, *, index_from: int = 3
) -> list[str] | str:
    """Turn ids back into text.

    Args:
        object: A vectorizer with `output_mode="int"` or a model that has one, which leave padding out. Or the
            result of `dataset_imdb_word_index`, which shows `<pad>`, `<start>` and `<unknown>`.
        ids: A matrix or a list of rows of ids, or one row.
        index_from: For a word index, the `index_from` that `dataset_imdb` was given.

    Returns:
        A text for each row. For one row, one text.
    """
    ids = [ids] if np.isscalar(ids) else ids
    one_row = np.isscalar(next(iter(ids), None))
    ids = [ids] if one_row else ids
    if isinstance(object, Mapping):
        words = {0: "<pad>", 1: "<start>"} | {rank + index_from: word for word, rank in object.items()}
        texts = [
            " ".join(words.get(id, "<unknown>") for id in row.tolist()) for row in as_rows(ids, "ids").rows()
        ]
    else:
        vectorizer = vectorizer_of(object)
        if not vectorizer.options.gives_ids:
            raise invalid("output_mode", '"int" to decode ids', vectorizer.options.output_mode)
        rows = as_ids(ids, "ids", below=vectorizer.size)
        texts = vectorizer.vocabulary.decode(rows.keep(rows.values != 0))
    return texts[0] if one_row else texts


def vectorizer_of(subject: Any) -> Vectorizer:
    vectorizer = as_model(subject).vectorizer if MODEL.accepts(subject) else subject
    if not isinstance(vectorizer, Vectorizer):
        fix = (
            "To list its words and n-grams, call `top_features(model)`."
            if vectorizer
            else "It takes numbers."
        )
        raise InputTypeError(f"This model has no vectorizer with a token for each id. {fix}")
    return vectorizer
