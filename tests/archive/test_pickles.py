"""Pickles of the first release, which are never written anew, and the form of new ones."""

import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import pykeras3r as k

FOLDER = Path(__file__).parent / "released"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))
X = ANSWERS["x"]


@pytest.fixture(params=["as released", "pickled again"])
def load(request):
    def load(name):
        value = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
        return value if request.param == "as released" else pickle.loads(pickle.dumps(value))

    return load


def test_a_linear_model(load, sample):
    model = load("linear")
    np.testing.assert_allclose(k.predict(model, X), ANSWERS["linear"], atol=1e-6)
    assert (model.threshold, k.classify(model, X)["review"].tolist()) == (0.6, ANSWERS["review"])
    assert load("features").size == model.vectorizer.size
    model.threshold = 0
    assert k.count_params(k.fit(model, *sample, verbose=0)) <= 301  # it kept `max_features`


def test_a_history_with_its_network(load):
    history = load("history")
    assert history.history == ANSWERS["scores"]
    np.testing.assert_allclose(k.predict(history, X), ANSWERS["history"], atol=1e-6)
    assert k.fit(history, X, ["pos", "neg"] * 2, verbose=0).class_names == ["neg", "pos"]


def test_an_untrained_classifier_and_an_estimator(load):
    assert repr(load("untrained")) == "<text_classifier('cnn'): not trained yet>"
    assert load("untrained").details["options"]["max_features"] == 50
    np.testing.assert_allclose(load("estimator").predict_proba(X), ANSWERS["estimator"], atol=1e-6)
    assert load("estimator").predict(X).tolist() == ["pos", "neg", "neg", "neg"]


def test_vectorizers_and_layers(load):
    for name in ("vectorizer", "tf_idf"):
        np.testing.assert_allclose(load(name)(X), ANSWERS[name], atol=1e-6)
    with pytest.raises(ValueError, match="would change the ids"):
        k.adapt(load("vectorizer"), X)
    assert len(load("unadapted") | k.adapt(X) | k.get_vocabulary()) == 9
    assert load("cleaning")("A<br />b!") == "a b"
    assert load("bag")([[1, 3, 1]]).tolist() == [[2, 0, 1]]
    assert (k.keras_input((3,)) | load("layer")).shape == (None, 2)


def test_datasets(load):
    texts, ids = load("texts"), load("ids")
    assert k.to_pandas(texts).fillna({"text": "?"}).to_dict("list") == {
        "text": ["Great fun", "?", "Café"],
        "label": ["pos", "neg", "pos"],
    }
    assert (texts.batch_size, texts.shuffle_seed) == (2, 3)
    assert [[part.tolist() for part in row] for row in ids] == [[[1, 2, 3], [1, 1], 1], [[4], [0, 1], 2]]


def test_reports(load):
    assert repr(load("report")).startswith(ANSWERS["report"].partition("\n\n")[0])
    assert load("explanation").highlighted_html() == ANSWERS["explanation"]


def test_public_functions(load):
    assert all(function is getattr(k, name) for name, function in load("functions").items())


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.pickle")), ids=lambda path: path.stem)
def test_new_pickles_name_one_function_of_ours(path):
    content = pickle.dumps(pickle.loads(path.read_bytes()))
    names = {text for _, text, _ in pickletools.genops(content) if str(text).startswith("pykeras3r._")}
    assert names == (set() if path.stem == "functions" else {"pykeras3r._core.pickling"})


def test_a_newer_pickle_says_to_upgrade():
    restore, (version, *rest) = k.text_lower().__reduce__()
    with pytest.raises(ValueError, match="Upgrade pykeras3r"):
        restore(version + 1, *rest)
