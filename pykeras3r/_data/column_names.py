"""What names and values say about a column: that it holds texts, labels or ids."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence

TEXT_NAMES = set(
    "text texts review reviews message sentence content body comment comments tweet document utterance "
    "description question query post phrase feedback sms abstract headline texte texto 文本 内容 评论".split()
)
LABEL_NAMES = set(
    "label labels class classes category categories sentiment target intent topic topics tag tags "
    "emotion emotions polarity y cats choices annotations kategorie klasse catégorie categoría "
    "etiqueta 标签 类别".split()
)
OTHER_NAMES = {"title", "subject", "name", "date", "rating", "score", "author", "v1", "v2", "x1", "x2"}
ID_NAME = re.compile(r"(^|[ _.-])(id|idx|index|uuid|guid|key)$|^unnamed: \d+$|^__index_level|^\.\.\.\d+$")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def plain_name(name: str) -> str:
    """Return a column name without the differences that people do not see."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def last_word(name: str) -> str:
    """Return what a name says that its column holds: "text" for "review_text" and for "text.1"."""
    return re.split("[ _.]", re.sub(r"(?<=\w)(\.|\.\.\.)\d+$", "", plain_name(name[:100])))[-1]


def unnumbered(name: str) -> str:
    """Return a name without the number that R or pandas adds to a repeat. "Q1.2" is a name of its own."""
    return re.sub(r"(?<=\w)\.+\d+$", "", name) if "..." in name or last_word(name) in LABEL_NAMES else name


def names_text_and_more(cells: Sequence[str]) -> bool:
    names = set(map(last_word, filter(is_familiar_name, cells)))
    return bool(names & TEXT_NAMES and (names & LABEL_NAMES or any(map(is_id_name, cells))))


def is_id_name(name: str) -> bool:
    return bool(ID_NAME.search(plain_name(name)) or re.search("[a-z]I[dD]$", name))


def is_familiar_name(name: str) -> bool:
    """Tell whether tables of texts often have a column of this name."""
    plain = plain_name(name[:100])
    is_compound = " " not in plain and (is_id_name(name[:100]) or plain.endswith(("_text", "_label")))
    return plain in TEXT_NAMES or plain in LABEL_NAMES or plain in OTHER_NAMES or is_compound


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip()) is not None


def is_coded(cell: str) -> bool:
    """Tell whether a cell is a number, a date or an id, by its share of digits."""
    return 0 < 3 * sum(map(str.isdigit, cell[:100])) >= sum(map(str.isalnum, cell[:100]))


def is_json(cell: str) -> bool:
    return bool(re.match(r"""\[?\s*\{\s*["'].*["']\s*:""", cell[:200]))


def is_no_text(cell: str) -> bool:
    """Tell whether a cell is a number, a date, a list or an object."""
    return (len(cell) < 40 and is_coded(cell)) or is_json(cell) or cell[:2] in ("[]", "['", '["')


def holds_ids(name: str, cells: Sequence[str]) -> bool:
    are_row_numbers = name in ("", unnamed(0)) and len(cells) > 2 and all(map(is_number, cells))
    are_codes = len(cells) > 50 and not is_prose(cells)
    return is_id_name(name) or (len(set(cells)) == len(cells) and (are_row_numbers or are_codes))


def shape(cell: str) -> str:
    """What the cells of a column of classes, numbers or dates have in common."""
    return re.sub(r"\d+", "0", cell.strip()) if len(cell) < 60 else cell


def word_count(cell: str) -> float:
    """Estimate the words in the start of a cell, in any script."""
    return len(cell[:200].split()) + len(UNSPACED_SCRIPT.findall(cell[:200])) / 2


def is_prose(cells: Sequence[str]) -> bool:
    """Tell whether a column's cells have several words, on average."""
    return bool(cells) and sum(map(word_count, cells)) >= 2 * len(cells)


def repeated_share(cells: Sequence[str]) -> float:
    """Return the share of cells whose value occurs again: near 1 for labels, near 0 for texts and ids."""
    return sum(count for count in Counter(cells).values() if count > 1) / max(len(cells), 1)


def kept_name(name: str, results: Container[str]) -> str:
    """A column that is carried along must not lose out to a result of the same name."""
    return f"{name}_given" if name in results else name


def unnamed(position: int) -> str:
    """Name a column that the file leaves unnamed, as R does."""
    return f"V{position + 1}"
