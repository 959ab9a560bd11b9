"""What each Unicode character is to the tokenizer, as one byte of flags."""

from __future__ import annotations

import functools
import string
import unicodedata

import numpy as np

SPACE = 1
PUNCTUATION = 2
SOLO = 4  # a token of its own: an emoji, or a character of a script written without spaces
EXTENDER = 8  # stays with the solo character before it: a mark, a skin tone, a variation selector
JOINER = 16  # glues two emoji into one
FLAG_LETTER = 32  # two of them spell a flag
CAPITAL = 64  # beyond ASCII, and changed by lower case
UNSETTLED = 128  # NFC may change it, or join it to the character before

_RANGES = {
    SPACE: "85 A0 1680 2000-200B 2028-2029 202F 205F 3000 FEFF",
    SOLO: (
        "A9 AE 2122 2190-21FF 2300-23FF 25A0-27BF 2B00-2BFF 1F000-1FAFF "  # emoji and their kin
        "E00-109F 1780-17FF "  # Thai, Lao, Tibetan, Myanmar, Khmer
        "2E80-2FDF 3005-3007 3040-312F 31F0-31FF FF66-FF9F A000-A4CF "  # radicals, kana, Bopomofo, Yi
        "3400-9FFF F900-FAFF 20000-3FFFF"  # Han
    ),
    EXTENDER: "200D 1F3FB-1F3FF E0020-E007F E0100-E01EF",
    JOINER: "200D",
    FLAG_LETTER: "1F1E6-1F1FF",
    UNSETTLED: "1160-11FF 12500-167FF 16D00-16DFF 2F800-2FA1F",  # beside marks and what changes on its own
}
_BY_CATEGORY = {"P": PUNCTUATION, "M": EXTENDER | UNSETTLED}
_NFC = functools.partial(unicodedata.normalize, "NFC")


@functools.cache
def character_flags(unicode: bool) -> np.ndarray:
    """Flags by code point. Without `unicode` the table ends at ASCII, and later characters have none."""
    flags = np.zeros(0xE01F0 if unicode else 128, np.uint8)
    flags[list(string.whitespace.encode())] = SPACE
    flags[list(string.punctuation.encode())] = PUNCTUATION
    if unicode:
        for start, stop in ((0x80, 0x3400), (0xA000, 0xAC00), (0xF900, 0x12500), (0x16800, 0x1F000)):
            characters = list(map(chr, range(start, stop)))
            categories = map(unicodedata.category, characters)
            flags[start:stop] = [_BY_CATEGORY.get(category[0], 0) for category in categories]
            for flag, change in ((CAPITAL, str.lower), (UNSETTLED, _NFC)):
                flags[start:stop][
                    np.fromiter(map(str.__ne__, characters, map(change, characters)), bool)
                ] |= flag
        for flag, ranges in _RANGES.items():
            for span in ranges.split():
                first, _, last = span.partition("-")
                flags[int(first, 16) : int(last or first, 16) + 1] |= flag
    return flags


def flags_for(data: np.ndarray, offsets: np.ndarray, unicode: bool) -> np.ndarray:
    """The table that these UTF-8 bytes need: ASCII text never pays for building the large one."""
    return character_flags(unicode and bool(data[offsets[0] : offsets[-1]].max(initial=0) > 127))
