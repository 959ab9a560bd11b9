import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

import pykeras3r as k
from pykeras3r.sklearn import TextClassifier


def test_in_a_pipeline_and_a_search(sample):
    frame = pd.DataFrame({"review": sample[0], "id": 1})
    pipeline = make_pipeline(
        FunctionTransformer(lambda table: table["review"]), TextClassifier(regularization=1)
    )
    assert cross_val_score(pipeline, frame, sample[1], cv=2, scoring="roc_auc").min() > 0.95
    search = GridSearchCV(pipeline, {"textclassifier__max_features": [20, 20000]}, cv=2).fit(frame, sample[1])
    assert search.best_params_ == {"textclassifier__max_features": 20000}


@pytest.mark.parametrize(
    "labels", [["10", "9", "2"], [30, 10, 20], pd.Categorical(list("bca"), list("cbaz"))]
)
def test_columns_follow_the_sorted_classes(labels):
    texts = ["red", "green", "blue"]
    estimator = pickle.loads(pickle.dumps(TextClassifier().fit(texts, labels)))
    assert estimator.classes_.tolist() == sorted(labels)
    assert estimator.predict(texts).tolist() == list(labels)
    assert estimator.classes_[estimator.predict_proba(texts).argmax(1)].tolist() == list(labels)


@pytest.mark.parametrize(
    "labels",
    [
        [" pos", " neg"],
        ["Spam", "spam"],
        ["1", "1.0"],
        ["", " "],
        ["cafe\u0301", "tea"],
        [b"yes", b"no"],
        [2.0, 1.0],
        np.array([7, 3], np.uint8),
        [True, False],
        pd.array([True, False], "boolean"),
        pd.Categorical(["b ", "a"], ["z", "b ", "a"]),
        np.array(["2020-01-02", "2020-01-01"], "datetime64[D]"),
    ],
    ids=lambda labels: str(list(labels)),
)
def test_classes_and_answers_are_the_values_of_y(labels):
    texts, y = ["red", "green"], np.asarray(labels)
    estimator = TextClassifier(class_weight={y[0]: 1.5}).fit(texts, labels)
    np.testing.assert_array_equal(estimator.classes_, np.unique(y), strict=True)
    np.testing.assert_array_equal(estimator.predict(texts), y, strict=True)
    np.testing.assert_array_equal(estimator.classes_[estimator.predict_proba(texts).argmax(1)], y)


def test_a_class_weight_goes_to_its_own_spelling():
    texts, y = ["same"] * 4, ["Spam", "spam"] * 2
    for heavy in y[:2]:
        assert TextClassifier(class_weight={heavy: 9}).fit(texts, y).predict(["same"]) == [heavy]


def test_the_model_inside_keeps_the_names():
    model = TextClassifier().fit(["red", "green"], [" pos", " neg"]).model_
    assert k.classify(model, ["red", "green"])["label"].tolist() == ["pos", "neg"]


def test_probabilities_sum_to_one_for_log_loss(topics):
    texts, labels = topics(90, 5, noise=0.3)
    probabilities = TextClassifier(regularization=1).fit(texts, labels).predict_proba(texts)
    np.testing.assert_allclose(probabilities.sum(1), 1, rtol=1e-12)
    assert log_loss(labels, probabilities) < np.log(5)


@pytest.mark.parametrize("columns", [2, 3])
def test_several_labels_are_scored_by_their_probabilities(tagged, columns):
    texts, y = tagged[0], MultiLabelBinarizer().fit_transform(tagged[1])[:, -columns:]
    estimator = TextClassifier(regularization=1)
    assert cross_val_score(estimator, texts, y, cv=2, scoring="roc_auc", error_score="raise").min() > 0.95
    assert cross_val_predict(estimator, texts, y, cv=2, method="predict_proba").shape == y.shape


def test_a_matrix_of_labels_comes_back_as_one():
    texts, labels = ["red", "green", "red green", "none"], np.array([[1, 0], [0, 1], [1, 1], [0, 0]])
    np.testing.assert_array_equal(TextClassifier().fit(texts, labels).predict(texts), labels)


@pytest.mark.parametrize("recipe", ["linear", "bag"])
@pytest.mark.parametrize("state", [1, np.random.RandomState(1)], ids=["number", "RandomState"])
def test_random_state_repeats_a_fit_and_seeds_nothing_else(topics, recipe, state):
    estimator = TextClassifier(recipe, epochs=1 if recipe == "bag" else None, random_state=state)
    answers, draws = [], []
    for seed in (1, 2):
        k.set_random_seed(seed)
        answers.append(clone(estimator).fit(*topics(60, noise=0.3)).predict_proba(["key1x w3"]))
        draws.append((random.random(), np.random.random()))
    np.testing.assert_array_equal(*answers)
    assert not set(draws[0]) & set(draws[1])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.array([[0, 2], [1, 0]]), "one class for each text, or a matrix of 0s and 1s"),
        ([["a", "x"], ["b", "y"]], "one class for each text, or a matrix of 0s and 1s"),
        (pd.DataFrame({"topic": ["a", "b"], "tone": ["x", "y"]}), "one class for each text"),
        ([["a"], ["a", "b"]], "MultiLabelBinarizer"),
        (["a", np.nan], "no label in row 2"),
        ([1.0, np.nan], "no label in row 2"),
        ([0.5, 1.5], "not classes"),
        (None, "Received: None"),
    ],
)
def test_labels_that_are_no_classes_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        TextClassifier().fit(["red", "green"], y)


def test_refusals():
    with pytest.raises(NotFittedError):
        TextClassifier().predict(["a"])
    with pytest.raises(ValueError, match="no text in row 2"):
        TextClassifier().fit(["a", "b"], [0, 1]).predict(["a", None])
