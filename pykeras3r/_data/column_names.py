"""What names and values say about a column: that it holds texts, labels or ids."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TEXT_NAMES = _words(
    "text texts review reviews message sentence content body comment comments tweet document utterance "
    "description question query post phrase feedback sms abstract headline texte texto 文本 内容 评论"
)
LABEL_NAMES = _words(
    "label labels class classes category categories sentiment target intent topic topics tag tags "
    "emotion emotions polarity y kategorie klasse catégorie categoría etiqueta 标签 类别"
)
OTHER_NAMES = _words("title subject name date rating score author v1 v2 x1 x2")
ID_NAME = re.compile(r"(^|[ _.-])(id|idx|index|uuid|guid|key)$|^unnamed: \d+$|^__index_level|^\.\.\.\d+$")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def plain_name(name: str) -> str:
    """Return a column name without the differences that people do not see."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_id_name(name: str) -> bool:
    return bool(ID_NAME.search(plain_name(name)) or re.search("[a-z]I[dD]$", name))


def is_familiar_name(name: str) -> bool:
    """Tell whether tables of texts often have a column of this name."""
    if len(name) > 40 or name.strip().count(" ") > 1:
        return False
    plain = plain_name(name)
    return plain in TEXT_NAMES | LABEL_NAMES | OTHER_NAMES or (
        " " not in plain and (is_id_name(name) or plain.endswith(("_text", "_label")))
    )


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip()) is not None


def word_count(cell: str) -> float:
    """Estimate the words in the start of a cell, in any script."""
    start = cell[:200]
    return len(start.split()) + len(UNSPACED_SCRIPT.findall(start)) / 2


def is_prose(cells: Sequence[str]) -> bool:
    """Tell whether a column's cells have several words, on average."""
    return bool(cells) and sum(map(word_count, cells)) >= 2 * len(cells)


def repeated_share(cells: Sequence[str]) -> float:
    """Return the share of cells whose value occurs again: near 1 for labels, near 0 for texts and ids."""
    return sum(count for count in Counter(cells).values() if count > 1) / max(len(cells), 1)


def unnamed(position: int) -> str:
    """Name a column that the file leaves unnamed, as R does."""
    return f"V{position + 1}"
