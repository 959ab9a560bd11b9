"""Columns that can be learned from, but seldom give the model that their user expects."""

from __future__ import annotations

import re

import numpy as np

from pykeras3r._core.checks import describe
from pykeras3r._core.console import warn
from pykeras3r._data.column_names import is_coded, is_id_name, is_number
from pykeras3r._data.features import Cells, hashes_of, is_categorical, numbers_of, spellings
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import Rows

_FEW_ROWS = 20
_NEARLY_ALL = 0.9
_FEWEST_CHANGES, _HARDLY_ANY = 10, 0.02  # of label between neighbours: by chance, and as a share of that
_SAMPLE = 20_000
_DATE = re.compile(
    r"(\d{4}-\d\d-\d\d|\d\d?([./])\d\d?\2\d{4})([ T]\d\d?:\d\d.*)?"
)  # which a text file does not mark


def warn_of_columns(rows: Rows) -> None:
    for name in (name for name, cells in rows.features.items() if _is_empty(cells)):
        warn(f"The column {describe(name)} has no number or category in any row. Fill it, or leave it out.")
    if len(rows.inputs) == 1 or len(rows) < _FEW_ROWS:
        return
    rng, total = np.random.default_rng(0), len(rows)
    rows = rows[rng.permutation(total)[:_SAMPLE]]
    for name, texts in rows.texts.items():
        # Texts are meant to tell the label. Only a column that all but spells it is suspect.
        distinct = texts.drop_null().unique()
        if len(distinct) <= 2 * len(rows.labels.names) and _tell(hashes_of(texts), rows.labels):
            _warn_of_leak(name)
        elif len(distinct) >= _NEARLY_ALL * len(rows) and all(map(_is_code, distinct[:200].to_pylist())):
            _warn_of_id(name)
    for name, cells in rows.features.items():
        _check_feature(name, cells, rows.labels, total)


def _check_feature(name: str, cells: Cells, labels: Labels, total: int) -> None:
    (numbers, others), hashes = numbers_of(cells), hashes_of(cells)
    are_numbers, are_words = not (others or is_categorical(cells)), others and not is_categorical(cells)
    # Amounts are often all different too, but they have fractions, or wide gaps.
    finite = numbers[np.isfinite(numbers)]
    count_up = len(finite) and not (finite % 1).any() and finite.max() < finite.min() + 2 * total
    spelled = spellings(cells)[0] if are_words else []
    if are_words and all(map(_DATE.fullmatch, others)):
        warn(
            f"The column {describe(name)} holds dates, such as {describe(others[0])}, so each was taken as a "
            "category. Derive a feature from it, such as the weekday, or leave it out."
        )
    elif sum(map(is_number, spelled)) > max(len(spelled) / 2, 10):
        warn(
            f"The column {describe(name)} has mostly numbers, but also {describe(others[0])}, so each value "
            "was taken as a category. Make all of them plain numbers, such as 1250.5, or missing."
        )
    elif _differ(hashes) and (not are_numbers or count_up or is_id_name(name)):
        _warn_of_id(name)
    # A leak is often filled in for some rows only, such as the closed tickets.
    elif any(
        _tell(hashes[rows], labels[rows]) or (are_numbers and _tell(numbers[rows], labels[rows], True))
        for rows in (np.arange(len(hashes)), np.flatnonzero(hashes))
    ):
        _warn_of_leak(name)


def _is_empty(cells: Cells) -> bool:
    return not (hashes_of(cells[:_FEW_ROWS]).any() or hashes_of(cells).any())


def _differ(values: np.ndarray) -> bool:
    return len(np.unique(values)) >= _NEARLY_ALL * len(values)


def _tell(values: np.ndarray, labels: Labels, are_ordered: bool = False) -> bool:
    """Whether rows with equal values, or with neighbouring ones, all but always agree in a label."""
    if len(values) < _FEW_ROWS:
        return False
    codes, order = labels.codes.reshape(len(labels), -1), np.argsort(values, kind="stable")
    are_pairs = (values[order][1:] == values[order][:-1]) | are_ordered
    changes = (np.diff(codes[order], axis=0) != 0)[are_pairs].sum(0)
    by_chance = (np.diff(codes, axis=0) != 0).mean(0) * are_pairs.sum()  # the rows are shuffled
    borders = are_ordered * (1 if labels.multi_label else len(labels.names) - 1)
    is_telling = (by_chance - borders >= _FEWEST_CHANGES) & (changes - borders <= _HARDLY_ANY * by_chance)
    return bool(are_pairs.mean() >= 0.5 and is_telling.any())


def _is_code(text: str) -> bool:
    return " " not in text and is_coded(text)


def _warn_of_id(name: str) -> None:
    warn(f"The column {describe(name)} looks like an id: nearly all its values differ. Leave it out.")


def _warn_of_leak(name: str) -> None:
    warn(
        f"The column {describe(name)} alone gives the label away. Leave it out, unless it is known before "
        "the label is."
    )
