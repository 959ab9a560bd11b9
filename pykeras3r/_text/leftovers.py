"""Finding tokens that no text could give after a cleaning.

Cleaning a token again proves nothing: deleting "ab" from "aabb" leaves "ab". So each word and character is
followed back through the steps, until one of them could have made it or would have removed it.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pykeras3r._core.texts import as_texts
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.operations import matches_inside_characters

_CUTS = ("strip_space", "slice_characters", "slice_bytes")
_BY_CHARACTER = ("lower", "strip_punctuation", "strip_accents")
_LITERAL = re.compile(r"\\Q.*?(?:\\E|$)|\\[^AbBCz]|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]", re.DOTALL)
_ASSERTION = re.compile(r"[\\^$]")


def impossible_tokens(cleaning: Cleaning, tokens: Sequence[str], unicode: bool) -> list[str]:
    """Tokens that the cleaning certainly cannot leave. Where it is unsure, a token is not among them."""
    pieces = {piece for token in tokens for piece in _pieces(token)}
    impossible: set[str] = set()
    for step in reversed(cleaning.steps):
        if step["step"] in _CUTS:
            continue
        before = list(pieces)
        after = Cleaning([step]).run(as_texts(before), unicode).to_pylist()
        lost = [piece for piece, cleaned in zip(before, after, strict=True) if piece not in cleaned]
        pieces = {piece for piece in pieces if not _can_make(step, piece)}
        if step["step"] in _BY_CHARACTER:
            impossible.update(lost)
        elif step["step"] == "replace" and _replaces_everywhere(step["pattern"], step["replacement"]):
            impossible.update(pieces.intersection(lost))
    return [token for token in tokens if not impossible.isdisjoint(_pieces(token))]


def _pieces(token: str) -> set[str]:
    """An n-gram's spaces come from joining, not from the text."""
    return {*token, *token.split(" ")} - {"", " "}


def _can_make(step: Mapping[str, Any], piece: str) -> bool:
    """Whether the step may give a text with `piece` from one without."""
    match step["step"]:
        case "lower":
            return piece.upper() != piece or not piece.isascii()
        case "strip_punctuation":
            return len(piece) > 1
        case "replace":
            added = step["replacement"]
            joins = not added or "\\" in added or matches_inside_characters(step["pattern"])
            return not set(added).isdisjoint(piece) or (joins and len(piece) > 1)
    return True


def _replaces_everywhere(pattern: str, replacement: str) -> bool:
    """Whether what is replaced when it stands alone is also replaced inside any text."""
    return "\\" not in replacement and not _ASSERTION.search(_LITERAL.sub("", pattern))
