"""Making a vectorizer, and giving it a vocabulary."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, is_instance, listing, one_of, whole_or_none
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.ids import as_ids, as_rows
from pykeras3r._core.texts import as_texts, text_chunks
from pykeras3r._pipe import Subject, layer_verb, verb
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.options import Options
from pykeras3r._text.tracing import as_cleaning
from pykeras3r._text.vectorizer import Vectorizer

VECTORIZER: Subject[Vectorizer] = Subject(
    "a vectorizer from text_vectorization()", lambda value: isinstance(value, Vectorizer)
)
HAS_VECTORIZER: Subject[Any] = Subject(
    "a vectorizer, or a model that has one",
    lambda value: isinstance(getattr(value, "vectorizer", value), Vectorizer),
)
DECODER: Subject[Any] = Subject(
    "a vectorizer, a model that has one, or a word index",
    lambda value: isinstance(value, Mapping) or HAS_VECTORIZER.accepts(value),
)


@layer_verb
def layer_text_vectorization(
    max_tokens: int | None = None,
    standardize: str | Cleaning | Callable[[Any], Any] | None = "lower_and_strip_punctuation",
    split: str | None = "whitespace",
    ngrams: int | Sequence[int] | None = None,
    output_mode: str = "int",
    output_sequence_length: int | None = None,
    pad_to_max_tokens: bool = False,
    vocabulary: Sequence[str] | str | os.PathLike[str] | None = None,
    idf_weights: Sequence[float] | None = None,
    sparse: bool = False,
    ragged: bool = False,
    encoding: str = "utf-8",
    name: str | None = None,
    *,
    unicode: bool = True,
) -> Vectorizer:
    """Make a vectorizer, which turns texts into token ids or bags of tokens.

    Give it a vocabulary with `adapt`. Then call it on texts, or make it a model's first layer.

    Args:
        object: A string input or a sequential model to add the vectorizer to.
        max_tokens: The largest vocabulary, counting padding and the unknown token.
        standardize: `text_*` steps, or a function made of such steps or of `tf.strings` calls. Or
            `"lower_and_strip_punctuation"`, `"lower"`, `"strip_punctuation"`, or `None` for no cleaning.
        split: `"whitespace"`, `"character"`, `"subword"`, or `None` to take each text as one token.
        ngrams: The longest n-gram to use, or the list of widths to use.
        output_mode: `"int"` for ids in order; `"multi_hot"`, `"count"` or `"tf_idf"` for a column a token.
        output_sequence_length: How many ids each text is cut or padded to.
        pad_to_max_tokens: Whether a bag has `max_tokens` columns however small the vocabulary.
        vocabulary: Tokens to use instead of learned ones, or the path of a file with one a line.
        idf_weights: With `"tf_idf"`, the weight of each token of `vocabulary`.
        sparse: Whether a call returns bags as a sparse matrix. Inside a model they always are.
        ragged: Whether a call returns a list of unpadded rows of ids.
        encoding: The encoding of texts given as bytes, which is `"utf-8"`. The readers take others.
        name: The layer's name in `summary`.
        unicode: Whether to normalize, lower and split by Unicode's rules. `False` gives Keras's ASCII rules.

    Returns:
        The vectorizer, or `object` with the vectorizer added.
    """
    one_of("encoding", encoding.lower(), ("utf-8", "utf8"))
    widths: Any = ngrams
    options = Options(
        max_tokens,
        split,
        widths,
        output_mode,
        output_sequence_length,
        bool(pad_to_max_tokens),
        bool(sparse),
        bool(ragged),
        bool(unicode),
        name,
    )
    if split == "subword" and not options.gives_ids:
        raise invalid(
            "output_mode", "\"int\" with `split='subword'`", output_mode, "Add layer_bag_of_words()."
        )
    vectorizer = Vectorizer(as_cleaning(standardize), options)
    if vocabulary is not None:
        set_vocabulary.run(vectorizer, vocabulary, idf_weights)
    elif idf_weights is not None:
        raise invalid("idf_weights", "given together with `vocabulary`", idf_weights)
    return vectorizer


text_vectorization = layer_text_vectorization


@verb(VECTORIZER)
def adapt(
    object: Vectorizer, data: Any, *, batch_size: int | None = None, steps: int | None = None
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
    chunks = text_chunks(data, "data", whole_or_none("steps", steps), whole_or_none("batch_size", batch_size))
    object.learn(*object.count((texts.drop_null() for texts in chunks), object.candidates))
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
    vectorizer = getattr(object, "vectorizer", object)
    special = _special_tokens(vectorizer) if include_special_tokens else []
    return special + (vectorizer.vocabulary.tokens.to_pylist() if vectorizer.is_adapted else [])


@verb(VECTORIZER)
def set_vocabulary(
    object: Vectorizer,
    vocabulary: Sequence[str] | str | os.PathLike[str],
    idf_weights: Sequence[float] | None = None,
) -> Vectorizer:
    """Give a vectorizer its tokens instead of learning them.

    Args:
        object: The vectorizer, which is changed.
        vocabulary: The tokens, with or without the special ones, or the path of a UTF-8 file with one a line.
        idf_weights: With `output_mode="tf_idf"`, the weight of each token of `vocabulary`.

    Returns:
        The vectorizer.
    """
    object.check_can_change("set_vocabulary")
    options = object.options
    if options.split == "subword":
        raise InputError("A subword vocabulary cannot be given. Learn it with adapt().")
    if isinstance(vocabulary, str | os.PathLike):
        vocabulary = Path(vocabulary).expanduser().read_text("utf-8-sig").rstrip("\n").split("\n")
    given = as_texts(vocabulary, "vocabulary").to_pylist()
    has_special = given[: options.reserved] == _special_tokens(object)
    tokens = given[options.reserved :] if has_special else given
    if not tokens or not all(tokens):
        raise invalid("vocabulary", "one or more tokens, none of them empty or missing", given)
    if repeated := [token for token, count in Counter(tokens).items() if count > 1]:
        raise ArgumentError("vocabulary", f"repeats {listing(repeated)}. Give each token once.")
    if options.max_tokens and len(tokens) + options.reserved > options.max_tokens:
        raise invalid("max_tokens", f"at least {len(tokens) + options.reserved} here", options.max_tokens)
    weights = None if idf_weights is None else np.atleast_1d(np.asarray(idf_weights, float))
    if options.output_mode != "tf_idf" and weights is not None:
        raise invalid("idf_weights", "left out unless `output_mode='tf_idf'`", idf_weights)
    if options.output_mode == "tf_idf":
        if weights is None or weights.shape != (len(given),):
            raise invalid("idf_weights", f"{len(given)} numbers, one for each token", idf_weights)
        weights = weights if has_special else np.concatenate([[weights.mean()], weights])
    object.use(as_texts(tokens), weights)
    object.vocabulary_is_given = True
    return object


@verb(DECODER)
def decode_tokens(
    object: Vectorizer | Mapping[str, int], ids: Any, *, index_from: int = 3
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
        vectorizer = getattr(object, "vectorizer", object)
        if not vectorizer.options.gives_ids:
            raise invalid("output_mode", '"int" to decode ids', vectorizer.options.output_mode)
        rows = as_ids(ids, "ids", below=vectorizer.size)
        texts = vectorizer.vocabulary.decode(rows.keep(rows.values != 0))
    return texts[0] if one_row else texts


def _special_tokens(vectorizer: Vectorizer) -> list[str]:
    return ["", "[UNK]"][-vectorizer.options.reserved :]
