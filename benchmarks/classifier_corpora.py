"""The public corpora in PYKERAS3R_DATA, each as ((texts, labels) to train on, (texts, labels) to test on)."""

import csv
import os
import random
from pathlib import Path

import numpy as np


def _path(name):
    return Path(os.environ["PYKERAS3R_DATA"], name)


def _rows(name, **dialect):
    with _path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))


def _columns(pairs):
    texts, labels = zip(*pairs, strict=True)
    return list(texts), np.array(labels)


def _split(labels_and_texts):
    """A random fifth to test on."""
    order = np.random.default_rng(0).permutation(len(labels_and_texts))
    pairs = [labels_and_texts[index][::-1] for index in order]
    return _columns(pairs[len(pairs) // 5 :]), _columns(pairs[: len(pairs) // 5])


def imdb():
    parts = (sorted(_path("aclImdb").glob(f"{part}/[pn]*/*.txt")) for part in ("train", "test"))
    return [_columns((path.read_text("utf-8"), path.parent.name) for path in paths) for paths in parts]


def banking77():
    return [_columns(_rows(f"banking77/{part}.csv")[1:]) for part in ("train", "test")]


def waimai():
    return _split(_rows("waimai/waimai_10k.csv")[1:])


def sms():
    return _split(_rows("sms/SMSSpamCollection", delimiter="\t", quoting=csv.QUOTE_NONE))


def goemotions():
    parts = (_rows(f"goemotions/{part}.tsv", delimiter="\t") for part in ("train", "test"))
    return [
        _columns((text, [str(label) in given.split(",") for label in range(28)]) for text, given, _ in rows)
        for rows in parts
    ]


def _lines(name, encoding="utf-8"):
    return _path(name).read_text(encoding).strip("\n").split("\n")


def _label_first(pattern):
    parts = (_lines(pattern.format(part), "latin-1") for part in ("train", "test"))
    return [_columns(line.split(" ", 1)[::-1] for line in lines) for lines in parts]


def emotion():
    parts = (
        [_lines(f"emotion/{part}_{kind}.txt") for kind in ("text", "labels")] for part in ("train", "test")
    )
    return [(texts, np.array(labels)) for texts, labels in parts]


def headlines():
    pairs = [(title, label) for label, title, _ in _rows("agnews/test.csv")]
    random.Random(0).shuffle(pairs)
    return _columns(pairs[:-2000]), _columns(pairs[-2000:])


def draw_rows(labels, each, seed):
    """`each` rows of every class."""
    rows = np.random.default_rng(seed).permutation(len(labels))
    return np.concatenate([rows[labels[rows] == name][:each] for name in np.unique(labels)])


CORPORA = {"IMDB": imdb, "Banking77": banking77, "waimai": waimai, "SMS": sms, "GoEmotions": goemotions}
FEW_SHOT = {
    "TREC": lambda: _label_first("trec/TREC.{}.all"),
    "SST-2": lambda: _label_first("sst2/stsa.binary.{}"),
    "Emotion": emotion,
    "Headlines": headlines,
}
