import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykeras3r as k


def test_learns_the_sample_and_says_what_it_chose(capsys):
    training, held = k.split_dataset(k.text_dataset_sample(), right_size=0.25)
    history = k.text_classifier() | k.fit(training, validation_data=held)
    said = capsys.readouterr().out
    assert all(word in said for word in ("features", "weighted by", "regularization", "held-out"))
    assert history["val_accuracy"] == [k.evaluate(history, held)["accuracy"]]
    assert history["val_accuracy"][0] > 0.9


def test_evaluate_agrees_with_predict(reviews):
    texts, labels = ["a great film", "boring", "great", "so dull"], ["pos", "neg", "neg", "neg"]
    positive = k.predict(reviews, texts)[:, 0]
    right = np.where(np.array(labels) == "pos", positive, 1 - positive)
    assert k.evaluate(reviews, texts, labels) == pytest.approx(
        {"accuracy": 0.75, "loss": -np.log(right).mean()}
    )
    with pytest.raises(ValueError, match="'other'"):
        k.evaluate(reviews, ["a"], ["other"])


def test_missing_empty_and_unknown_texts_go_to_review(reviews):
    result = k.classify(reviews, ["A great film.", None, "", "qqqzzz, xxxyyy!"])
    assert result["review"].tolist() == [False, True, True, True]
    assert result["probability"].isna().tolist() == [False, True, False, False]
    assert k.predict(reviews, []).shape == (0, 1)


@given(st.lists(st.text("ab é好😀.'\n", max_size=12) | st.just("a great film"), min_size=1, max_size=6))
def test_an_answer_depends_on_its_text_alone(reviews, texts):
    alone = np.concatenate([k.predict(reviews, [text]) for text in texts])
    np.testing.assert_array_equal(k.predict(reviews, texts), alone)


def test_probabilities_match_the_noise_in_the_labels(topics, linear):
    for classes in (2, 5):
        model = linear(*topics(2000, classes, noise=0.4))
        texts, labels = topics(3000, classes, noise=0.4, seed=1)
        result = k.classify(model, texts)
        assert result["probability"].mean() == pytest.approx((result["label"] == labels).mean(), abs=0.04)
        assert (result["label"] == labels).mean() > 0.57 + 0.4 / classes


def test_a_rare_class_is_found_and_its_share_is_right(topics, linear):
    texts, labels = topics(1500, 50)
    model = linear(texts, [label == "c0" for label in labels])
    texts, labels = topics(1000, 50, seed=1)
    assert k.classify(model, texts)["label"].tolist() == [label == "c0" for label in labels]
    assert k.predict(model, texts).mean() == pytest.approx(0.02, abs=0.01)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["good", "bad"], ["yes", "no"]),
        (["好吃", "难吃", "很快"], [1, 0, 2]),
        (["😀", "😡", "", "😀 😀"], [True, False, True, True]),
        ([f"plain text {n}" for n in range(100)] + ["an odd one out"], ["a"] * 100 + ["b"]),
    ],
)
def test_tiny_data_and_lone_examples_are_learned(linear, texts, labels):
    assert k.classify(linear(texts, labels), texts)["label"].tolist() == labels


def test_many_classes(topics, linear):
    model = linear(*topics(1600, 160))
    assert k.evaluate(model, *topics(500, 160, seed=1))["accuracy"] > 0.97
    np.testing.assert_allclose(k.predict(model, ["key3x", ""]).sum(1), 1, rtol=1e-5)


def test_several_labels_a_text(tagged, linear):
    model = linear(*tagged)
    assert k.classify(model, ["blue w1 red w2", "w3 w4 w5"])["label"].tolist() == [["blue", "red"], []]
    assert k.evaluate(model, *tagged)["f1_macro"] > 0.99


def test_a_label_that_is_never_likely_still_gets_a_threshold_that_finds_it(linear):
    texts = [f"{'hint' if n % 4 == 0 else 'plain'} {n}" for n in range(1200)]
    chosen = np.random.default_rng(0).random(1200) < 0.3
    labels = [["all", *["rare"] * int(n % 4 == 0 and chosen[n])] for n in range(1200)]
    model = linear(texts, labels)
    assert k.predict(model, "hint")[0, 1] < 0.5
    assert k.classify(model, ["hint", "plain"])["label"].tolist() == [["all", "rare"], ["all"]]


def test_one_hot_columns_and_unused_levels_are_plain_classes(topics, linear):
    texts, labels = topics(90)
    for y in (pd.get_dummies(labels), pd.Categorical(labels, ["c0", "unused", "c1", "c2"])):
        model = linear(texts, y)
        assert (model.class_names, model.multi_label) == (["c0", "c1", "c2"], False)


@pytest.mark.parametrize("classes", [2, 3])
def test_weights_decide_a_tie(topics, linear, classes):
    texts, labels = topics(200, classes)
    texts, labels = texts + ["tie"] * 20, labels + ["c0", "c1"] * 10
    for name in ("c0", "c1"):
        weights = [5 if label == name else 1 for label in labels]
        for options in ({"class_weight": {name: 5}}, {"sample_weight": weights}):
            assert k.classify(linear(texts, labels, **options), "tie")["label"][0] == name


def test_a_row_of_weight_zero_is_not_there(topics, linear):
    texts, labels = topics(100)
    k.set_random_seed(1)
    plain = linear(texts, labels)
    k.set_random_seed(1)
    weighted = linear([*texts, "key0x secret"], [*labels, "c1"], sample_weight=[1] * 100 + [0])
    np.testing.assert_array_equal(k.predict(weighted, texts), k.predict(plain, texts))


def test_options_limit_the_features_and_hold_the_weights_back(sample):
    model = k.fit(k.text_classifier(max_features=500, regularization=2), *sample, verbose=0).model
    assert 400 < k.count_params(model) <= 501
    assert model.details["chosen"]["regularization"] == 2


def test_a_saved_classifier_is_the_same_and_can_be_trained_again(tagged, topics, linear, tmp_path):
    model = linear(*tagged)
    k.save_model(model, tmp_path / "tags.keras")
    for copy in (k.load_model(tmp_path / "tags.keras"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(
            k.classify(copy, tagged[0]), k.classify(model, tagged[0]), check_exact=True
        )
        assert k.evaluate(copy, *tagged) == k.evaluate(model, *tagged)
        k.fit(copy, *topics(60), verbose=0)
        assert k.classify(copy, "key1x")["label"][0] == "c1"
    assert "not trained" in repr(pickle.loads(pickle.dumps(k.text_classifier())))


def test_a_new_process_gives_the_same_model_without_keras(sample, reviews, run_python, tmp_path):
    code = """
import sys, pykeras3r as k
k.set_random_seed(0)
frame = k.to_pandas(k.text_dataset_sample())
k.text_classifier() | k.fit(frame["text"], frame["label"], verbose=0) | k.save_model("m.keras")
print(k.predict(k.load_model("m.keras"), "a fine film").item(), {"keras", "tensorflow"} & set(sys.modules))
"""
    assert run_python(code, cwd=tmp_path).split() == [str(k.predict(reviews, "a fine film").item()), "set()"]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], ["x", "x"], "at least two classes. Received: 'x'"),
        (["a", None], ["x", "y"], "no text in row 2"),
        (["a", "b", "c"], ["x", "y", None], "no label in row 3"),
        (["a", "b"], None, "no labels"),
        (["a", "b"], [0.5, 0.25], "not classes"),
        (["", " "], ["x", "y"], "no word to learn"),
        ([], [], "no rows"),
    ],
)
def test_what_cannot_be_learned_is_refused_and_the_model_stays(topics, linear, texts, labels, message):
    model = linear(*topics(30))
    with pytest.raises(ValueError, match=message):
        k.fit(model, texts, labels)
    assert k.classify(model, "key2x")["label"][0] == "c2"


def test_misuse_is_named(topics, tmp_path):
    for call, message in [
        (lambda: k.text_classifier("svm"), "`recipe` must be one of"),
        (lambda: k.text_classifier(regularization=0), "above 0"),
        (lambda: k.text_classifier("cnn", regularization=1), "left out"),
        (lambda: k.classify(k.text_classifier(), "a"), "not trained yet"),
        (lambda: k.save_model(k.text_classifier(), tmp_path / "a.keras"), "not trained yet"),
        (lambda: k.compile(k.text_classifier(), "adam"), "without compile"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.warns(UserWarning, match="no use for 'epochs'"):
        k.fit(k.text_classifier(), *topics(30), epochs=3, verbose=0)
