"""What each cleaning step does to a column of texts. A model file names these, so their meaning is fixed."""

from __future__ import annotations

import functools
import html
import itertools
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.texts import Texts, from_utf8, utf8
from pykeras3r._text.characters import CAPITAL, PUNCTUATION, UNSETTLED, character_flags, flags_for

ASCII_SPACE = " \t\n\r\v\f"
HTML_MARKUP = (
    r"(?is)<script\b.*?(?:</script\s*>|$)|<style\b.*?(?:</style\s*>|$)|<!--.*?(?:-->|$)|<[/!?]?[a-z][^<>]*>"
)
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_LONGEST_RUN = 256
_SIGNS = re.compile(rf"[^\w\s\0-\x7f]{{1,{_LONGEST_RUN}}}")
_LONG_NUMBER = re.compile(r"&#(?=[0-9]{9})0*([0-9]{1,8})[0-9]*")
_SPECIAL = re.compile(r"[\\^$.|?*+()\[\]{}]")
_ASCII_CLASS = re.compile(r"\[(?!\^)(?:\[:[a-z]+:\]|\\[^0-9A-Za-z]|\\[dswnrt]|[^\\\]])+\]")


def normalize(texts: Texts) -> Texts:
    return _beyond_ascii(texts, functools.partial(_in_form, "NFC"), UNSETTLED)


def lower(texts: Texts, unicode: bool) -> Texts:
    # Arrow lowers letter by letter, which gets the Greek final sigma wrong.
    return pc.ascii_lower(_beyond_ascii(texts, str.lower, CAPITAL) if unicode else texts)


def strip_punctuation(texts: Texts, unicode: bool) -> Texts:
    return _replace_flagged(texts, flags_for(*utf8(texts), unicode), PUNCTUATION, "")


def replace(texts: Texts, pattern: str, replacement: str) -> Texts:
    """RE2's global replace. Plain strings and classes of ASCII characters take quicker ways."""
    if "\\" not in replacement:
        if pattern and not _SPECIAL.search(pattern):
            return pc.replace_substring(texts, pattern, replacement)
        if len(replacement.encode()) <= 1 and pattern.isascii() and _ASCII_CLASS.fullmatch(pattern):
            return _replace_flagged(texts, _members(pattern), 1, replacement)
    replaced = pc.replace_substring_regex(texts, pattern, replacement)
    if not matches_inside_characters(pattern):
        return replaced
    rows = replaced.cast(pa.large_binary()).to_pylist()
    return pa.array([None if row is None else row.decode(errors="ignore") for row in rows], texts.type)


def matches_inside_characters(pattern: str) -> bool:
    """Whether RE2 may match between a character's bytes. A character that is broken so is left out."""
    return r"\B" in pattern or r"\C" in pattern


def strip_html(texts: Texts) -> Texts:
    texts = pc.replace_substring_regex(texts, HTML_MARKUP, " ")
    return _where(pc.match_substring(texts, "&"), texts, _unescape)


def strip_accents(texts: Texts) -> Texts:
    return normalize(_beyond_ascii(texts, lambda text: _in_form("NFD", text).translate(_ACCENTS)))


def strip_space(texts: Texts) -> Texts:
    return pc.ascii_trim(texts, ASCII_SPACE)


def slice_characters(texts: Texts, start: int, stop: int | None) -> Texts:
    return pc.utf8_slice_codeunits(texts, start, stop)


def slice_bytes(texts: Texts, start: int, stop: int | None) -> Texts:
    """A character that the cut would break is left out."""
    cut = _beyond_ascii(texts, lambda text: text.encode()[start:stop].decode(errors="ignore"))
    return pc.if_else(pc.string_is_ascii(texts), slice_characters(texts, start, stop), cut)


OPERATIONS: dict[str, Callable[..., Texts]] = {
    "lower": lower,
    "strip_punctuation": strip_punctuation,
    "replace": replace,
    "strip_html": strip_html,
    "strip_accents": strip_accents,
    "strip_space": strip_space,
    "slice_characters": slice_characters,
    "slice_bytes": slice_bytes,
}


def _unescape(text: str) -> str:
    """Python refuses to read a number of thousands of digits. Eight are already past every character."""
    return html.unescape(_LONG_NUMBER.sub(r"&#\1", text))


def _in_form(form: Any, text: str) -> str:
    """Sorting a run of combining marks takes quadratic time, so an endless run is normalized in pieces."""
    if len(text) <= 16 * _LONGEST_RUN:
        return unicodedata.normalize(form, text)
    cuts = [run.end() for run in _SIGNS.finditer(text) if len(run[0]) == _LONGEST_RUN]
    return "".join(unicodedata.normalize(form, text[a:b]) for a, b in itertools.pairwise([0, *cuts, None]))


def _beyond_ascii(texts: Texts, function: Callable[[str], str], flag: int | None = None) -> Texts:
    """Apply `function` to the texts that are not ASCII, or only to those with a character that has `flag`."""
    data, offsets = utf8(texts)
    if data[offsets[0] : offsets[-1]].max(initial=0) < 128:
        return texts
    if flag is None:
        return _where(pc.invert(pc.string_is_ascii(texts)), texts, function)
    from pykeras3r._text.scan import has_flagged

    chosen = has_flagged(data, offsets, character_flags(True), flag)
    return _where(pa.array(chosen), texts, function) if chosen.any() else texts


def _where(chosen: pa.BooleanArray, texts: Texts, function: Callable[[str], str]) -> Texts:
    before = texts.filter(chosen).to_pylist()
    after = list(map(function, before))
    return texts if after == before else pc.replace_with_mask(texts, chosen, pa.array(after, texts.type))


@functools.lru_cache(64)
def _members(character_class: str) -> np.ndarray:
    matches = pc.match_substring_regex(pa.array(map(chr, range(128))), character_class)
    return matches.to_numpy(zero_copy_only=False).astype(np.uint8)


def _replace_flagged(texts: Texts, flags: np.ndarray, flag: int, replacement: str) -> Texts:
    from pykeras3r._text.scan import replace_flagged

    result = from_utf8(*replace_flagged(*utf8(texts), flags, flag, ord(replacement) if replacement else -1))
    return pc.if_else(texts.is_null(), texts, result) if texts.null_count else result
