"""Extreme input gives the right result, or a clear refusal."""

import json

import pytest

import pykeras3r as k

EXTREMES = """
import json, pykeras3r as k
model = k.text_classifier() | k.fit(k.text_dataset_sample(), verbose=0)
words = k.text_vectorization(ngrams=2) | k.adapt("warm up")
inputs = ["wonderful film " * 1_400_000], ["x" * 5_000_000], [""] * 1_000_000
inputs += (["a" + "\\u0301\\u0316" * 500_000],)
review = [k.classify(model, texts)["review"].tolist()[-1] for texts in inputs[:3]]
shapes = [(words | k.adapt([*texts, "a"]))(texts).shape for texts in inputs]
print(json.dumps([review, shapes]))
"""


def test_a_huge_text_a_huge_token_and_a_million_empty_texts(run_python):
    review, shapes = json.loads(run_python(EXTREMES))
    assert review == [False, True, True]
    assert shapes == [[1, 5_599_999], [1, 1], [1_000_000, 0], [1, 1]]


def test_a_text_past_the_limit_is_refused_by_row(monkeypatch):
    monkeypatch.setattr("pykeras3r._core.limits.TEXT_BYTES", 2**21)
    with pytest.raises(ValueError, match=r"row 2 .* 3,000,000 bytes, past the limit"):
        k.text_vectorization() | k.adapt(["a", "b" * 3_000_000, "c"])


def test_a_training_batch_past_the_limit_names_the_way_out():
    vectorizer = k.text_vectorization(vocabulary=["a"])
    model = (
        k.keras_model_sequential() | vectorizer | k.layer_embedding(3, 2) | k.layer_global_max_pooling_1d()
    )
    with pytest.raises(ValueError, match=r"past the limit of 8,388,608 ids.*output_sequence_length"):
        model | k.compile() | k.fit(["a " * 300_000] + ["a"] * 31, [0, 1] * 16)
