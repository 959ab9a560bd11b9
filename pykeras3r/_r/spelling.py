"""Python's syntax in messages and docstrings, respelled as R's."""

from __future__ import annotations

import re

# Quoted values and paths are the user's own and stay as they are. An apostrophe inside a word opens nothing.
_QUOTED = r"""(?<!\w)'(?:[^'\\\n]|\\.)*'(?!\w)|"(?:[^"\\\n]|\\.)*\""""
_PATH = r"""(?<![^\s(])[\w.~:]*[/\\][^\s'"`]+"""
_HELD = r"\0\d+\0"
_ITEM = rf"(?:-?\d[\d.e-]*|None|True|False|\.\.\.|{_HELD})"
_ITEMS = rf"{_ITEM}(?:, {_ITEM})*"
_RULES = (
    (r"\(\[(\d+)\], \[\]\)", r"list(\1, NULL)"),
    (r"(?<![\w)])\((x, y(?:, weights)?)\)", r"list(\1)"),
    (rf"(?<![\w)\]])(?:\(({_ITEM}),\)|\(({_ITEM}, {_ITEMS})\)|\[({_ITEMS})\])", r"c(\1\2\3)"),
    (r"\bc\([^()]*\)", lambda match: match[0].replace("None", "NA")),
    (rf"\{{({_HELD}: [^{{}}]*)\}}", lambda match: f"c({match[1].replace(':', ' =')})"),
    (r"(?<!^)(?<![.] )\bNone\b|(?<=Received: )None", "NULL"),
    (r"\bTrue\b(?! [a-z]{2,} [a-z])|(?<=[`=])True", "TRUE"),
    (r"\bFalse\b(?! [a-z]{2,} [a-z])|(?<=[`=])False", "FALSE"),
    (r"`[^`]+`", lambda match: re.sub(r"(?<=\w)=(?=[^\s=])", " = ", match[0])),
    (r"(?<=[\w)]) \| (\w+)(?=`| \|)", r" |> \1()"),
    (r"(?<=[\w)]) \| (?=\w+\()", " |> "),
    (r"\b(?:k|pykeras3r)\.(?=\w+\()", ""),
    (r"\bto_pandas\b", "as.data.frame"),
    (r"\blen\(", "length("),
    (r"\bndarray of shape\b", "an array of shape"),
    (r"\bTable of shape\b", "a data frame of shape"),
    (r"<function \S+ at 0x\w+>", "a function"),
)


def code_in_r(text: str) -> str:
    """Respell only what stands in backticks."""
    return re.sub(r"`[^`]+`", lambda match: in_r(match[0]), text)


def in_r(text: str) -> str:
    held: list[str] = []

    def hold(match: re.Match[str]) -> str:
        value = match[0]
        is_final = '"' in value or not value.startswith("'")
        held.append(value if is_final else '"' + value[1:-1].replace("\\'", "'") + '"')
        return f"\0{len(held) - 1}\0"

    text = re.sub(f"{_QUOTED}|{_PATH}", hold, text.replace("\0", ""))
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"\0(\d+)\0", lambda match: held[int(match[1])], text)
