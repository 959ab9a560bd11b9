import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykeras3r as k
from pykeras3r._core.texts import as_texts
from pykeras3r._text.cleaning import Cleaning, step
from pykeras3r._text.leftovers import impossible_tokens

PATTERNS = [
    "a",
    "ab",
    "[^a]",
    "^a",
    "a$",
    r"\ba",
    r"\B",
    "b*",
    "|a",
    "(a)b|a",
    "(?i)A+",
    r"[$^\]]",
    r"\\b",
    r"\Q[\E^",
]
STEPS = st.sampled_from(
    [
        k.text_lower(),
        k.text_strip_punctuation(),
        k.text_strip_html(),
        k.text_strip_accents(),
        k.text_truncate(5),
    ]
) | st.builds(
    lambda *pair: k.text_replace(*pair),
    st.sampled_from(PATTERNS),
    st.sampled_from(["", " ", "A", "ab", "$", r"\0\0"]),
)
TEXTS = st.lists(
    st.lists(st.sampled_from([*"aabbAB $^[\\éÉİΣ\u0301", "&#65;", "<b>"])).map("".join), min_size=1
)


@settings(max_examples=300)
@given(st.lists(STEPS, max_size=4), TEXTS, st.booleans())
def test_what_a_cleaning_left_is_never_impossible(steps, texts, unicode):
    cleaning = Cleaning(part for each in steps for part in each.steps)
    cleaned = cleaning.run(as_texts(texts), unicode).to_pylist()
    assert impossible_tokens(cleaning, [*cleaned, *map(" ".join, cleaned)], unicode) == []


@pytest.mark.parametrize(
    ("cleaning", "impossible"),
    [
        (k.text_lower() | k.text_replace("<br />", " "), ["Fine"]),
        (k.text_strip_punctuation() | k.text_lower() | step("strip_space"), ["Fine", "it's"]),
        (k.text_replace(f"[{re.escape(string.punctuation)}]", ""), ["it's"]),
        (k.text_replace("[^a-z]+", " ") | k.text_truncate(9), ["Fine", "it's", "10 ab", "café"]),
        (k.text_strip_accents(), ["café"]),
        (k.text_replace(r"\d\d", " "), ["10 ab"]),
        (k.text_replace("ab", ""), []),
        (k.text_lower() | k.text_strip_html(), []),
    ],
    ids=repr,
)
def test_what_a_step_always_removes_is_impossible(cleaning, impossible):
    assert impossible_tokens(cleaning, ["Fine", "it's", "10 ab", "café", "a film"], False) == impossible
