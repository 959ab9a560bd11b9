import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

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


def test_a_matrix_of_labels_comes_back_as_one():
    texts, labels = ["red", "green", "red green", "none"], np.array([[1, 0], [0, 1], [1, 1], [0, 0]])
    np.testing.assert_array_equal(TextClassifier().fit(texts, labels).predict(texts), labels)


def test_random_state_repeats_a_fit(sample):
    estimator = TextClassifier(random_state=1)
    first, second = (clone(estimator).fit(*sample).predict_proba(["fine"]) for _ in "12")
    np.testing.assert_array_equal(first, second)


def test_refusals():
    with pytest.raises(NotFittedError):
        TextClassifier().predict(["a"])
    with pytest.raises(ValueError, match="no text in row 2"):
        TextClassifier().fit(["a", "b"], [0, 1]).predict(["a", None])
