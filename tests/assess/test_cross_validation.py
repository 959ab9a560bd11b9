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


@pytest.fixture
def with_vectors():
    """Makes (model, texts, labels). Each word occurs once, so only its given vector tells its class."""

    def make(trainable, given_by="weights"):
        texts, labels = [f"word{n}" for n in range(80)], np.random.default_rng(0).permutation(80) % 2
        vectorizer = k.text_vectorization() | k.adapt(texts)
        signs = dict(zip(texts, 2.0 * labels - 1, strict=True))
        vectors = np.array([[signs.get(token, 0)] for token in k.get_vocabulary(vectorizer)])
        given = {"weights": vectors}
        if given_by != "weights":
            given = {"embeddings_initializer": given_by(vectors)}
        model = (
            k.keras_model_sequential() | vectorizer | k.layer_embedding(82, 1, trainable=trainable, **given)
        )
        model = model | k.layer_global_average_pooling_1d() | k.layer_dense(1, "sigmoid")
        return model | k.compile(k.optimizer_sgd(2.0)), texts, labels

    return make


@pytest.mark.parametrize(("trainable", "constant"), [(False, False), (True, False), (True, True)])
def test_given_vectors_start_every_fold_with_their_vocabulary(keras, with_vectors, trainable, constant):
    model, texts, labels = with_vectors(trainable, keras.initializers.Constant if constant else "weights")
    assert k.cross_validate(model, texts, labels, folds=2, epochs=5)["scores"]["accuracy"].min() == 1
    k.adapt(model.vectorizer, texts)  # it is left as it was, and so not frozen


def test_they_start_as_they_were_given_and_not_as_they_were_trained(with_vectors, tmp_path):
    model, texts, labels = with_vectors(True)
    other = np.random.default_rng(1).permutation(labels)
    k.fit(model, texts, other, epochs=40, batch_size=8, verbose=0)
    assert (k.classify(model, texts)["label"] == other).mean() > 0.95
    assert k.cross_validate(model, texts, other, folds=2, epochs=5)["scores"]["accuracy"].mean() < 0.7
    k.save_model(model, tmp_path / "a.keras")
    with pytest.raises(ValueError, match="trained from given word vectors"):
        k.cross_validate(k.load_model(tmp_path / "a.keras"), texts, other)
    with pytest.raises(UserWarning, match=r"'embedding.*had learned before freezing"):
        k.cross_validate(k.freeze_weights(model, to=1), texts, other)


def test_vectors_that_were_trained_elsewhere_start_no_fold(tmp_path):
    texts, labels = [f"word{n}" for n in range(80)], np.random.default_rng(0).permutation(80) % 2
    vectorizer = k.text_vectorization() | k.adapt(texts)
    model = k.keras_model_sequential() | vectorizer | k.layer_embedding(82, 1)
    (
        model
        | k.layer_global_average_pooling_1d()
        | k.layer_dense(1, "sigmoid")
        | k.compile(k.optimizer_sgd(2.0))
    )
    vectors = np.zeros((82, 1))
    vectors[vectorizer(texts)[:, 0], 0] = 2 * labels - 1
    model.layers[1].set_weights([vectors])
    k.save_model(model, tmp_path / "a.keras")
    for copy in (model, k.load_model(tmp_path / "a.keras")):
        assert k.cross_validate(copy, texts, labels, folds=2, epochs=5)["scores"]["accuracy"].mean() < 0.7
