import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykeras3r as k
from pykeras3r._text.characters import CAPITAL, UNSETTLED, character_flags


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        (k.text_lower(), "ÉCOLE ΟΔΟΣ Abc", "école οδος abc"),
        (k.text_strip_punctuation(), "«It's» ¿ok? 好，吃。 £5+", "Its ok 好吃 £5"),
        (k.text_replace(r"(\w+)@(\w+)", r"\2 \1"), "a@b c@d", "b a d c"),
        (k.text_replace("a.b", r"\1", fixed=True), "a.b axb", r"\1 axb"),
        (k.text_strip_html(), "<p>a &amp; b<br/>c</p><script>x<y</script> 1 < 2 > 0", " a & b c   1 < 2 > 0"),
        (k.text_strip_accents(), "Crème brûlée がき", "Creme brulee がき"),
        (k.text_truncate(3), "éèêë", "éèê"),
    ],
)
def test_each_step(step, text, expected):
    assert step([text, None, ""]).tolist() == [expected, None, ""]
    assert step(text) == expected


def test_a_number_of_any_length_is_an_entity():
    texts = ["a &#" + "7" * 5000 + " b", "&#" + "0" * 5000 + "65;x", "&#" + "0" * 5000, "&#000128512;"]
    assert k.text_strip_html(texts).tolist() == ["a \ufffd b", "Ax", "\ufffd", "😀"]


def test_a_match_inside_a_character_leaves_valid_text():
    assert k.text_replace(["abc", "aéb", None], r"\B", "_").tolist() == ["a_b_c", "a_b", None]
    assert k.text_replace("é #a", r"\B#", "") == "é a"


def test_steps_are_data_however_they_are_joined():
    piped = k.text_lower() | k.text_replace("a", "b")
    assert k.text_replace(k.text_lower(), "a", "b") == piped
    assert repr(piped) == "<Cleaning: lower() | replace('a', 'b')>"


@given(
    st.lists(st.text("ab]^-\\., \né好", max_size=12), max_size=4),
    st.sampled_from(
        ["[[:punct:]]", "[a-b]", r"[\]\\]", "[^a]", r"[\s,]", "[a][b]", "[]a]", "[[:^alpha:]]", "a b", ""]
    ),
    st.sampled_from(["", " ", "xy", "é", r"\0\0"]),
)
def test_the_quick_ways_of_replacing_equal_re2(texts, pattern, replacement):
    expected = pc.replace_substring_regex(pa.array(texts, pa.utf8()), pattern, replacement).to_pylist()
    assert k.text_replace(texts, pattern, replacement).tolist() == expected


def test_a_bad_pattern_is_refused_when_the_step_is_made():
    with pytest.raises(ValueError, match=r"`pattern` '\(\?<=a\)b'.*fixed=True"):
        k.text_replace("(?<=a)b", "")


def test_only_flagged_characters_need_python_for_lower_case_or_nfc():
    """Texts without a flag skip both steps, so this must hold in each Python's version of Unicode."""
    flags = np.pad(character_flags(True), (0, 0x110000))
    parts = (unicodedata.decomposition(chr(point)).split() for point in range(0x110000))
    joins_on = {int(pair[1], 16) for pair in parts if len(pair) == 2 and not pair[0].startswith("<")}
    joins_on |= set(range(0x1161, 0x11C3))  # Korean syllables are composed by rule
    for point in range(0x80, 0x110000):
        character = chr(point)
        assert flags[point] & CAPITAL or character.lower() == character
        is_settled = unicodedata.is_normalized("NFC", character) and not unicodedata.combining(character)
        assert flags[point] & UNSETTLED or (is_settled and point not in joins_on)
