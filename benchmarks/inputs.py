"""The benchmarks' inputs, made once from the public corpora in PYKERAS3R_DATA."""

import csv
import os
import random
from pathlib import Path

from harness import SCRATCH

DATA = Path(os.environ["PYKERAS3R_DATA"]).resolve()
IMDB = DATA / "aclImdb"


def table(name, count=None):
    """A CSV file with the columns text and label."""
    path = SCRATCH / f"{name}{count or ''}.csv"
    if not path.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".part").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "label"), *(rows(name)[:count] if count else _ROWS[name]())])
        path.with_suffix(".part").rename(path)
    return path


def prepare():
    for name in _ROWS:
        table(name)
    for count in (1, 1000, 25000):
        table("test", count)


def rows(name):
    with table(name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


def texts(name, count=None):
    return [text for text, _ in rows(name)[:count]]


def files(part, label):
    return sorted(map(str, (IMDB / part / label).iterdir()))


def _imdb(*parts):
    found = [
        (Path(path).read_text("utf-8"), label)
        for part in parts
        for label in ("neg", "pos")
        for path in files(part, label)
    ]
    random.Random(0).shuffle(found)
    return found


def _csv(path, text, label):
    with (DATA / path).open(newline="", encoding="utf-8") as file:
        return [(row[text], row[label]) for row in csv.DictReader(file)]


_ROWS = {
    "train": lambda: _imdb("train"),
    "test": lambda: _imdb("test"),
    "all": lambda: _imdb("train", "test"),
    "tenfold": lambda: sorted(rows("train") * 10, key=lambda row: row[1]),
    "short": lambda: _csv("banking77/train.csv", "text", "category"),
    "chinese": lambda: _csv("waimai/waimai_10k.csv", "review", "label"),
}
