import numpy as np
import pytest

import pykeras3r as k


def test_sorting_finds_the_wrong_labels(topics):
    texts, labels = topics(150)
    wrong = [row for row, label in enumerate(labels) if label == "c0"][:3]
    for row in wrong:
        labels[row] = "c1"
    result = k.text_classifier() | k.cross_validate(texts, labels, folds=3)
    rows, scores = result["texts"], result["scores"]
    assert (rows["text"].tolist(), rows["label"].tolist()) == (texts, labels)
    assert sorted(rows.sort_values("probability").index[:3]) == wrong
    assert (
        scores["accuracy"].tolist()
        == (rows["label"] == rows["predicted"]).groupby(rows["fold"]).mean().tolist()
    )
    assert np.ptp(rows.groupby("label", observed=True)["fold"].value_counts()["c2"]) <= 1


@pytest.mark.parametrize("kind", ["linear", "network"])
def test_nothing_leaks_from_copies_or_from_earlier_training(bag_model, kind):
    texts = [f"word{n}" for n in range(120)] * 2
    labels = np.tile(np.random.default_rng(0).permutation(120) % 2, 2)
    model, options = (k.text_classifier(), {}) if kind == "linear" else (bag_model(texts), {"epochs": 4})
    k.fit(model, texts, labels, verbose=0, **options)
    before = k.predict(model, texts)
    assert np.mean((before[:, 0] > 0.5) == labels) > 0.95
    result = k.cross_validate(model, texts, labels, folds=2, **options)
    assert result["scores"]["accuracy"].mean() < 0.65
    assert result["texts"].groupby("text")["fold"].nunique().max() == 1
    np.testing.assert_array_equal(k.predict(model, texts), before)


def test_a_lone_example_gets_a_row_and_a_seed_repeats_the_folds(topics):
    texts, labels = topics(40)
    first, second = (
        k.cross_validate(k.text_classifier(), [*texts, "lone"], [*labels, "a"], seed=3)["texts"] for _ in "12"
    )
    assert first["probability"].iloc[-1] == 0
    assert (first["predicted"] == first["label"])[:-1].all()
    assert first.equals(second)


def test_several_labels_a_text(tagged):
    result = k.cross_validate(k.text_classifier(), *tagged, folds=2)
    assert result["scores"]["f1_micro"].min() > 0.95
    assert result["texts"]["label"].tolist() == tagged[1]


@pytest.mark.parametrize(
    ("texts", "message"), [("aabb", "at most the number of different texts, 2"), ("abcc", "one class")]
)
def test_impossible_folds_are_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        k.cross_validate(k.text_classifier(), list(texts), list("xxyy"), folds=3)
