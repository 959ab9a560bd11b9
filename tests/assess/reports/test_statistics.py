import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykeras3r as k

TEXTS = ["good good film", "Bad, bad film indeed", "?!", None, "good good film ", "new"]
LABELS = ["pos", "neg", "neg", "neg", "pos", None]


def row(report, label="(all)"):
    return report.set_index("label").loc[label].to_dict()


def test_every_figure_of_a_small_corpus():
    vectorizer = k.text_vectorization(vocabulary=["good", "bad", "film"], output_sequence_length=2)
    report = k.text_stats(TEXTS, LABELS, vectorizer=vectorizer)
    assert report.to_dict("list") == {
        "label": ["neg", "pos", "(no label)", "(all)"],
        "texts": [3, 2, 1, 6],
        "share": [3 / 6, 2 / 6, 1 / 6, 1],
        "median_tokens": [2, 3, 1, 3],
        "p95_tokens": [4, 3, 1, 4],
        "max_tokens": [4, 3, 1, 4],
        "unknown": [1 / 4, 0, 1, 2 / 11],
        "missing": [1, 0, 0, 1],
        "empty": [1, 0, 0, 1],
        "duplicates": [0, 1, 0, 1],
    }


def test_every_form_of_input_gives_the_same_report():
    expected = k.text_stats(TEXTS, LABELS)
    frame = pd.DataFrame({"body": TEXTS, "kind": LABELS})
    assert "unknown" not in expected
    assert (frame | k.text_stats(text="body", label="kind")).equals(expected)
    assert (TEXTS | k.text_stats(y=LABELS)).equals(expected)
    assert (k.text_dataset(TEXTS, LABELS, batch_size=2) | k.text_stats()).equals(expected)
    assert k.text_stats((TEXTS, LABELS)).equals(expected)
    assert row(k.text_stats(TEXTS)) == row(expected)


def test_per_text_finds_the_rows_at_fault():
    texts = k.text_stats(TEXTS, LABELS, per_text=True)
    assert [np.flatnonzero(texts[flag]).tolist() for flag in ("missing", "empty", "duplicate")] == [
        [3],
        [2],
        [4],
    ]


def test_a_text_counts_under_each_of_its_labels():
    report = k.text_stats(["a", "b c", "d"], [["x", "y"], ["y"], []])
    assert dict(zip(report["label"], report["texts"], strict=True)) == {
        "x": 1,
        "y": 2,
        "(no label)": 1,
        "(all)": 3,
    }


def test_copies_are_found_across_the_pieces_of_a_large_corpus():
    assert row(k.text_stats([f"text {number % 40_000}" for number in range(50_000)]))["duplicates"] == 10_000


@given(st.lists(st.lists(st.integers(1, 4), max_size=6), min_size=1, max_size=12).filter(any))
def test_rows_of_ids_padded_or_not(rows):
    flat = [id for ids in rows for id in ids]
    for given_rows in (rows, k.pad_sequences(rows), k.pad_sequences(rows, padding="post")):
        report = k.text_stats(given_rows, unknown_id=2)
        assert row(report)["unknown"] == flat.count(2) / len(flat)
        assert row(report)["median_tokens"] == np.median(list(map(len, rows)))
        assert row(report)["empty"] == rows.count([])
        assert row(report)["duplicates"] == len(rows) - len(set(map(tuple, rows)))


def test_ids_and_their_texts_have_the_same_figures(sample):
    vectorizer = k.text_vectorization(max_tokens=1000) | k.adapt(sample[0])
    from_ids = k.text_stats(vectorizer(sample[0]), vectorizer=vectorizer)
    assert row(from_ids) == row(k.text_stats(sample[0], vectorizer=vectorizer))


def test_a_model_lends_its_vocabulary(trained, sample):
    for model in (trained, k.text_classifier() | k.fit(*sample, verbose=0)):
        assert row(k.text_stats(["the qzx film wvk"], vectorizer=model))["unknown"] == 0.5


def test_only_missing_texts():
    assert row(k.text_stats([None, None]))["missing"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": []}, "has no rows"),
        ({"x": ["a"], "unknown_id": 2}, "Pass `vectorizer` instead"),
        ({"x": ["a"], "y": k.text_vectorization()}, "Name it: `vectorizer=`"),
        ({"x": ["a"], "vectorizer": "words"}, "a vectorizer, or a model"),
        ({"x": [[0.5, 1.5]]}, "whole token ids"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        k.text_stats(**arguments)


def test_a_model_piped_in_is_told_where_it_goes():
    with pytest.raises(TypeError, match="vectorizer=model"):
        k.text_classifier() | k.text_stats(TEXTS)
