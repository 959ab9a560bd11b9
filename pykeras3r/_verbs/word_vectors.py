"""Ready word vectors from a text file, lined up with a vocabulary."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator

import numpy as np

from pykeras3r._core.checks import describe
from pykeras3r._core.console import note
from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import as_texts
from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import in_groups
from pykeras3r._pipe import verb
from pykeras3r._text.vectorizer import Vectorizer
from pykeras3r._verbs.vocabulary import HAS_VECTORIZER, vectorizer_of

_FORM = "Each line must be a word and its numbers, as in GloVe's files and the text form of word2vec's."


@verb(HAS_VECTORIZER)
def word_vectors(
    object: Vectorizer, path: str | os.PathLike[str], *, encoding: str | None = None
) -> np.ndarray:
    """Read the vectors of a vocabulary's tokens from a GloVe, word2vec or fastText text file.

    A token that is not there takes the vector of the first word that the vectorizer cleans to it, as `Paris`
    to `paris`. Other tokens get zeros.

    Args:
        object: An adapted vectorizer, or a model that has one.
        path: A file with a word and its numbers on each line. It may be compressed, and have a header.
        encoding: The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns:
        A matrix with a row for each id, for `layer_embedding(weights=)`.
    """
    vectorizer, file = vectorizer_of(object), InputFile(path, encoding)
    if vectorizer.options.split == "subword":
        raise InputError('Subwords have no ready vectors. Make a vectorizer with `split="whitespace"`.')
    tokens = vectorizer.vocabulary.tokens.to_pylist()
    ids = {token: id for id, token in enumerate(tokens, vectorizer.options.reserved)}
    width, lines = _vector_lines(file)
    matrix, found = np.zeros((vectorizer.size, width), np.float32), dict[str, bool]()  # whether exactly
    for group in in_groups(lines, len):
        words = [line.partition(" ")[0] for line in group]
        for line, word, cleaned in zip(
            group, words, vectorizer.clean(as_texts(words)).to_pylist(), strict=True
        ):
            token = word if word in ids else cleaned.strip()
            is_better = token in ids and (token not in found or (token == word and not found[token]))
            # A longer line is that of a phrase, as some of GloVe's are.
            if is_better and len(numbers := line[len(word) :].split()) <= width:
                matrix[ids[token]], found[token] = _vector(file, numbers, width, line), token == word
    if not found:
        raise InputError(f"{file.name} has none of the vocabulary's {len(ids):,} tokens. {_FORM}")
    note(f"Found vectors of {width} numbers for {len(found):,} of {len(ids):,} tokens.")
    return matrix


def _vector_lines(file: InputFile) -> tuple[int, Iterator[str]]:
    """The vectors' length, and their lines."""
    if file.suffix == ".bin":
        raise InputError(f"{file.name} is in a binary form. {_FORM}")
    lines = filter(None, file.stripped_lines())
    first = next(lines, "")
    if header := re.fullmatch(r"\d+ (\d+) *", first):
        return int(header[1]), lines
    return len(first.partition(" ")[2].split()), itertools.chain([first], lines)


def _vector(file: InputFile, numbers: list[str], width: int, line: str) -> np.ndarray:
    try:
        vector = np.array(numbers, np.float32)
    except ValueError:
        vector = np.zeros(0, np.float32)
    if not width or len(vector) != width or not np.isfinite(vector).all():
        raise InputError(f"{file.name} has the line {describe(line)}, and vectors of length {width}. {_FORM}")
    return vector
