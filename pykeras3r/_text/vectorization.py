"""Making a vectorizer, and giving it a vocabulary."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, listing, one_of
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.texts import as_texts
from pykeras3r._pipe import Subject, layer_verb, verb
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.options import Options
from pykeras3r._text.tracing import as_cleaning
from pykeras3r._text.vectorizer import Vectorizer

VECTORIZER: Subject[Vectorizer] = Subject(
    "a vectorizer from text_vectorization()", lambda value: isinstance(value, Vectorizer)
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
    has_special = given[: options.reserved] == special_tokens(object)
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


def special_tokens(vectorizer: Vectorizer) -> list[str]:
    return ["", "[UNK]"][-vectorizer.options.reserved :]
