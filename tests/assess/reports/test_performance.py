import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import pykeras3r as k

NAMES = ["d", "a", "c", "b"]
SCORES = ["precision", "recall", "f1", "support"]


@pytest.fixture(scope="module")
def single(oracle):
    return oracle(NAMES)


@pytest.fixture(scope="module")
def multi(oracle):
    return oracle(NAMES, multi_label=True)


def test_rows_are_true_classes_and_columns_are_answers(pets):
    model, texts, labels = pets
    matrix = model | k.confusion_matrix(texts, labels)
    assert isinstance(matrix, pd.DataFrame)
    assert list(matrix.index) == list(matrix.columns) == ["dog", "cat", "fish"]
    assert matrix.to_numpy().tolist() == [[1, 0, 0], [1, 2, 0], [0, 0, 0]]


def test_a_class_without_texts_has_no_shares_and_no_scores(pets):
    shares = k.confusion_matrix(*pets, normalize=True)
    np.testing.assert_allclose(shares, [[1, 0, 0], [1 / 3, 2 / 3, 0], [np.nan] * 3])
    assert k.classification_report(*pets)["f1"].isna().tolist() == [False, False, True]


def test_classes_match_by_name_whatever_their_order_and_case(pets):
    model, texts, labels = pets
    shouted = pd.Categorical([label.upper() for label in labels], ["UNUSED", "CAT", "DOG"])
    assert (model | k.confusion_matrix(k.text_dataset(texts, shouted))).equals(k.confusion_matrix(*pets))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_single_label_reports_equal_scikit_learn(single, pairs):
    truth, answers = np.array(NAMES)[np.array(pairs).T]
    texts = [f"w{answer}" for _, answer in pairs]
    expected = metrics.confusion_matrix(truth, answers, labels=NAMES)
    np.testing.assert_array_equal(k.confusion_matrix(single, texts, truth), expected)
    report = k.classification_report(single, texts, truth)
    expected = metrics.precision_recall_fscore_support(truth, answers, zero_division=0)
    np.testing.assert_allclose(report.dropna().sort_values("label")[SCORES].T, expected)


@given(st.lists(st.tuples(*[st.sets(st.integers(0, 3))] * 2), max_size=20))
def test_multi_label_scores_and_averages_equal_scikit_learn(multi, pairs):
    pairs = [({0, 1, 2, 3}, {0}), *pairs]
    texts = [" ".join(f"w{at}" for at in answer) for _, answer in pairs]
    report = k.classification_report(multi, texts, [[NAMES[at] for at in truth] for truth, _ in pairs])
    truth, answers = ([[at in pair[side] for at in range(4)] for pair in pairs] for side in (0, 1))
    expected = metrics.precision_recall_fscore_support(truth, answers, zero_division=0)
    np.testing.assert_allclose(report[SCORES].T, expected)
    for line in repr(report).splitlines()[-3:]:
        words = line.replace(",", "").split()
        expected = metrics.precision_recall_fscore_support(truth, answers, average=words[0], zero_division=0)
        assert list(map(float, words[3::2])) == pytest.approx(expected[:3], abs=0.00051)


def test_the_diagonal_is_the_accuracy_of_evaluate(trained, sample):
    shuffled = k.text_dataset(*sample) | k.dataset_shuffle(1000)
    matrix = trained | k.confusion_matrix(shuffled)
    assert np.trace(matrix) / len(sample[0]) == pytest.approx(k.evaluate(trained, shuffled)["accuracy"])


def test_number_labels_stay_numbers(oracle):
    assert k.confusion_matrix(oracle([1, 5, 10]), ["w2", "w0"], [5, 1]).loc[5, 10] == 1


@pytest.mark.parametrize("report", [k.confusion_matrix, k.classification_report])
@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["w0"], None, "has no labels"),
        ([], [], "has no rows"),
        (["w0", None], ["a", "b"], "no text in row 2"),
        (["w0", "w1"], ["a", None], "no label in row 2"),
        (["w0", "w1"], ["a", "horse"], "'horse' are not among the classes"),
    ],
)
def test_rows_that_cannot_be_scored_are_named(single, report, texts, labels, message):
    with pytest.raises(ValueError, match=message):
        report(single, texts, labels)


def test_a_multi_label_model_has_no_confusion_matrix(multi):
    with pytest.raises(ValueError, match="Use classification_report"):
        k.confusion_matrix(multi, ["w0"], [["a", "b"]])
