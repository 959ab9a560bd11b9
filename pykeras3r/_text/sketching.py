"""A few hashes of each text, from which its near-copies can be told in any script."""

from __future__ import annotations

import functools
import unicodedata

import numpy as np
from numba import uint32, uint64

from pykeras3r._core.jit import kernel, subroutine
from pykeras3r._core.texts import Texts, utf8
from pykeras3r._text.characters import PUNCTUATION, SOLO, SPACE, character_flags

SHINGLES = 32
SKETCH = np.dtype(
    [
        ("letters", "u8"),  # blind to case, spacing, punctuation, emoji and HTML tags
        ("words", "u8"),  # also to codes: numbers, ids, addresses, mentions, and tags in front
        ("parity", "u8"),  # each shingle flips a bit, so that a small edit shows its size in a long text too
        ("length", "u4"),  # the number of shingles, which are pairs of words
        ("kept", "u4"),
        ("shingles", "u4", SHINGLES),  # the `kept` smallest of their hashes, in order
    ]
)

# What a character is. A token has the bits of all its characters.
_LETTER, _DIGIT, _SIGN, _COLON, _SOLO, _ENDS = 1, 2, 4, 8, 16, 32
_PUNCTUATION = dict.fromkeys("-.'\u2019_&%+~?", 0) | dict.fromkeys("@#/\\=", _SIGN) | {":": _COLON}
_EMOJI = ((0x200D, 0x200D), (0x2190, 0x2BFF), (0xFE00, 0xFE0F), (0x1F000, 0x1FAFF))
_LONGEST_TAG = 200
_BASE = 0x9E3779B97F4A7C15
_RETWEET = (ord("r") * _BASE + ord("t")) % 2**64  # the one tag in front that comes without a colon


def sketch_texts(texts: Texts) -> np.ndarray:
    data, offsets = utf8(texts)
    sketches = np.zeros(len(texts), SKETCH)
    _sketch(data, offsets, *_alphabet(bool(data[offsets[0] : offsets[-1]].max(initial=0) > 127)), sketches)
    return sketches


@functools.cache
def _alphabet(unicode: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each character's kind, and the factor and term that append its folded spelling to a polynomial hash."""
    flags = character_flags(unicode)[:0x20000]
    kinds = np.select([flags & (SPACE | PUNCTUATION) > 0, flags & SOLO > 0], [_ENDS, _SOLO], _LETTER)
    for first, last in _EMOJI:
        kinds[first : last + 1] = _ENDS
    steps = np.full((len(flags), 2), _BASE, np.uint64)
    steps[:, 1] = np.arange(len(flags))
    steps[kinds == _ENDS] = 1, 0
    for point in (*range(0x3100), *range(0xFB00, 0xFFF0)) if unicode else range(128):
        folded = unicodedata.normalize("NFKD", chr(point)).upper().casefold()
        if kinds[point] == _ENDS:
            kinds[point] = _PUNCTUATION.get(folded, _ENDS)
        elif folded.isdecimal():
            kinds[point] = _DIGIT
        elif folded != chr(point):
            term = functools.reduce(lambda total, each: total * _BASE + ord(each), folded, 0)
            steps[point] = np.array([_BASE ** len(folded) % 2**64, term % 2**64], np.uint64)
    return kinds.astype(np.uint8), steps


@kernel
def _sketch(
    data: np.ndarray, offsets: np.ndarray, kinds: np.ndarray, steps: np.ndarray, sketches: np.ndarray
) -> None:
    tokens = np.empty((np.diff(offsets).max() + 1 if len(sketches) else 0, 3), np.uint64)
    for row in range(len(sketches)):
        text, sketch = data[offsets[row] : offsets[row + 1]], sketches[row]
        count = _tokenize(text, kinds, steps, tokens)
        sketch.letters = _joined(tokens, count)
        for byte in text[: 0 if count else len(text)]:  # punctuation is all that such a text has
            sketch.letters = sketch.letters * uint64(_BASE) + uint64(byte) if byte > 32 else sketch.letters
        count = _drop_codes(tokens, count)
        sketch.words = _joined(tokens, count) if count else sketch.letters
        _shingle(tokens, count, sketch)


@subroutine
def _tokenize(text: np.ndarray, kinds: np.ndarray, steps: np.ndarray, tokens: np.ndarray) -> int:
    """Write each token's factor, term and kind, and count them."""
    count, at, factor, term, token, is_mention = 0, 0, uint64(1), uint64(0), 0, False
    while at <= len(text):
        point, size = np.int64(text[uint64(at)]) if at < len(text) else 32, 1
        if point >= 0x80:
            size = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
            point &= 0xFF >> (size + 1)
            for step in range(1, size):
                point = point << 6 | text[at + step] & 0x3F
            point = point if point < len(kinds) else 0x4E00 + point % 0x5000  # rare Han, as common Han
        at += _tag_size(text, at) if point == ord("<") else size
        kind = kinds[uint64(point)]
        if kind != _LETTER or token & (_SOLO | _COLON):
            # Without spaces each character is a token, but the name after an @ is one.
            kind = _LETTER if is_mention and kind == _SOLO else kind
            is_solo = (kind | token) & _SOLO and kind != _COLON
            if kind == _ENDS or is_solo or point == ord("#") or (token & _COLON and kind == _LETTER):
                tokens[count, 0], tokens[count, 1], tokens[count, 2] = factor, term, token
                count += factor != 1
                factor, term, token, is_mention = uint64(1), uint64(0), 0, False
            is_mention |= point == ord("@")
        factor *= steps[uint64(point), 0]
        term = term * steps[uint64(point), 0] + steps[uint64(point), 1]
        token |= kind & ~_ENDS
        # Most bytes are plain letters that go on with a word.
        while token & (_SOLO | _COLON) == 0 and at < len(text):
            byte = uint64(text[uint64(at)]) | uint64(32)
            if byte - uint64(ord("a")) >= uint64(26):
                break
            factor, term, token, at = (
                factor * uint64(_BASE),
                term * uint64(_BASE) + byte,
                token | _LETTER,
                at + 1,
            )
    return count


@subroutine
def _tag_size(text: np.ndarray, start: int) -> int:
    """The bytes of the HTML tag at `start`, or else of the lone "<"."""
    rest = text[start + 1 : start + _LONGEST_TAG]
    if len(rest) and (rest[0] == ord("/") or ord("a") <= rest[0] | 32 <= ord("z")):
        for at in range(len(rest)):
            if rest[at] == ord(">"):
                return at + 2
    return 1


@subroutine
def _joined(tokens: np.ndarray, count: int) -> np.uint64:
    joined = uint64(0)
    for at in range(count):
        joined = joined * tokens[at, 0] + tokens[at, 1]
    return joined


@subroutine
def _drop_codes(tokens: np.ndarray, count: int) -> int:
    """Move the words to the front, and count them."""
    start, balance, kept = 0, 0, 0
    for at in range(count):
        kind = np.int64(tokens[at, 2])
        is_word = kind & (_LETTER | _SOLO) != 0 and kind & _SIGN == 0
        # A tag in front is a word and a colon, or two characters of a script without spaces.
        is_tag = kind & _COLON and at <= start + (kind & _SOLO != 0) and at < count - 1
        if is_tag or (at == start and (not is_word or tokens[at, 1] == uint64(_RETWEET))):
            start, balance, kept = at + 1, 0, 0
        elif is_word:
            tokens[kept, 0], tokens[kept, 1], tokens[kept, 2] = tokens[at, 0], tokens[at, 1], kind
            balance += -1 if kind & _DIGIT else 1
            kept += 1
    if balance < 0:  # where most tokens mix letters and digits, those are the text's words
        return kept
    count = 0
    for at in range(kept):
        tokens[count, 0], tokens[count, 1], tokens[count, 2] = tokens[at, 0], tokens[at, 1], tokens[at, 2]
        count += tokens[at, 2] & uint64(_DIGIT) == 0
    return count


@subroutine
def _shingle(tokens: np.ndarray, count: int, sketch: np.record) -> None:
    smallest, kept, parity = sketch.shingles, 0, uint64(0)
    for at in range(1, count):
        # About two words: it takes three characters of Han or kana, and six of an alphabet such as Thai.
        span = 2 if not tokens[at, 2] & uint64(_SOLO) else 3 if tokens[at, 1] >= 0x2000 else 6
        mixed = uint64(0)
        for each in range(max(at + 1 - span, 0), at + 1):
            mixed = mixed * tokens[each, 0] + tokens[each, 1]
        mixed = (mixed ^ mixed >> uint64(29)) * uint64(0xBF58476D1CE4E5B9)
        parity ^= uint64(1) << (mixed >> uint64(26) & uint64(63))
        shingle = uint32(mixed >> uint64(32))
        if kept == SHINGLES and shingle >= smallest[SHINGLES - 1]:
            continue
        place, is_new = 0, True
        for other in range(kept):
            place += smallest[other] < shingle
            is_new &= smallest[other] != shingle
        if is_new:
            kept = min(kept + 1, SHINGLES)
            for later in range(kept - 1, place, -1):
                smallest[uint64(later)] = smallest[uint64(later - 1)]
            smallest[place] = shingle
    sketch.length, sketch.kept, sketch.parity = max(count - 1, 0), kept, parity
