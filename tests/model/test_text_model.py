import pickle

import numpy as np
import pandas as pd
import pytest

import pykeras3r as k
from pykeras3r.sklearn import TextClassifier


@pytest.fixture
def history(topics):
    return k.text_classifier() | k.fit(*topics(60), verbose=0)


def test_the_result_of_fit_prints_as_its_model_and_has_its_attributes(history):
    assert repr(history) == str(history) == "<text_classifier('linear'): classes 'c0', 'c1', 'c2'>"
    assert (history.class_names, history.details["recipe"]) == (["c0", "c1", "c2"], "linear")
    history.threshold = 1
    assert history.model.threshold == 1
    assert k.classify(history, "key1x")["review"].all()
    np.testing.assert_array_equal(history(["key1x"]), k.predict(history, "key1x"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("threshold", value) for value in (70, None, -0.1, float("nan"), "high")),
        *(("class_names", value) for value in (["a", "b"], ["a", "A", "b"], "abc", [0.5, 1.5, 2.5])),
        *(("details", value) for value in (["x"], {1: "x"}, {"a": {"$array": "x"}}, {"a": {1, 2}})),
        ("multi_label", "yes"),
        ("label_thresholds", [0.5]),
        ("label_thresholds", [50, 50, 50]),
    ],
)
def test_an_attribute_is_checked_when_it_is_set(history, name, value):
    before = getattr(history.model, name)
    with pytest.raises(ValueError, match=f"`{name}` must be"):
        setattr(history.model, name, value)
    assert getattr(history.model, name) == before


def test_what_a_user_sets_comes_back_from_the_file(history, topics, tmp_path):
    model = history.model
    model.class_names, model.threshold = np.array(["x", "y", "z"]), np.float32(0.5)
    model.details = {"version": "x", "scores": [1, 0.5, None]}
    again = k.load_model(k.save_model(model, tmp_path / "a.keras") and tmp_path / "a.keras")
    assert (again.class_names, again.threshold, again.details) == (["x", "y", "z"], 0.5, model.details)
    again.threshold = 0
    assert k.fit(again, *topics(60), verbose=0).details["version"] == "x"


def test_a_change_in_place_cannot_replace_a_good_file(bag_model, history, tmp_path):
    network, path = bag_model(["a b", "c"]), tmp_path / "a.keras"
    k.save_model(history, path)
    good = path.read_bytes()
    history.model.details["when"] = pd.Timestamp(0)
    network.vectorizer.options.split = "words"
    for model, named in ((history, "`details`"), (network, "`split`")):
        with pytest.raises(ValueError, match=named):
            k.save_model(model, path)
    assert path.read_bytes() == good


@pytest.mark.parametrize("kind", ["linear", "network"])
def test_a_new_fit_says_that_it_clears_the_threshold(bag_model, topics, kind):
    texts, labels = topics(60, 2)
    model = k.fit(
        k.text_classifier() if kind == "linear" else bag_model(texts), texts, labels, verbose=0
    ).model
    model.threshold = 0.8
    with pytest.warns(UserWarning, match=r"cleared the threshold of 0\.8.*choose_threshold"):
        k.fit(model, texts, labels, verbose=0)
    assert model.threshold == 0


@pytest.fixture(scope="module")
def tickets(topics):
    texts, labels = topics(60)
    texts = [f"Something about {text}" for text in texts]
    return pd.DataFrame({"id": range(60), "message": ["About key0x"] * 60, "notes": texts, "team": labels})


@pytest.mark.parametrize("kind", ["linear", "network"])
def test_a_model_finds_the_column_that_it_learned_from(bag_model, tickets, tmp_path, kind):
    model = k.text_classifier() if kind == "linear" else bag_model(tickets["notes"], 3, "softmax")
    options = {} if kind == "linear" else {"epochs": 10}
    k.fit(model, k.text_dataset(tickets, text="notes", label="team"), verbose=0, **options)
    tickets.to_csv(path := tmp_path / "tickets.csv", index=False)
    k.save_model(model, tmp_path / "a.keras")
    for copy in (k.load_model(tmp_path / "a.keras"), pickle.loads(pickle.dumps(model))):
        for table in (tickets, tickets.iloc[:, ::-1], tickets.rename(columns=str.upper), path):
            assert k.classify(copy, table)["label"].tolist() == tickets["team"].tolist()


def test_without_that_column_only_one_possible_other_will_do(tickets, linear):
    model = linear(k.text_dataset(tickets, text="notes", label="team"))
    renamed = tickets.rename(columns={"notes": "Bemerkung"})
    assert k.classify(model, renamed.drop(columns="message"))["label"].tolist() == tickets["team"].tolist()
    for table in (renamed, pd.DataFrame({"name": ["key1x w2"], "review": ["key2x"]})):
        with pytest.raises(ValueError, match=r"learned from the column 'notes'.*Give `text`"):
            k.classify(model, table)


@pytest.mark.parametrize("way", ["series", "one column", "mapped", "joined", "estimator", "fitted again"])
def test_the_name_of_the_column_is_kept_on_every_way_to_fit(tickets, linear, bag_model, way):
    named, labels = k.text_dataset(tickets, text="notes", label="team"), tickets["team"]
    texts = tickets["notes"].tolist()
    model = {
        "series": lambda: linear(tickets["notes"], labels),
        "one column": lambda: linear(tickets[["notes"]], labels),
        "mapped": lambda: linear(named | k.dataset_map(lambda x, y: (x, y))),
        "joined": lambda: linear(k.dataset_concatenate(k.text_dataset(texts, labels), named)),
        "estimator": lambda: TextClassifier().fit(tickets["notes"], labels).model_,
        "fitted again": lambda: k.fit(k.fit(bag_model(texts, 3, "softmax"), named), texts, labels, epochs=9),
    }[way]()
    assert k.classify(model, tickets.assign(text="key0x"))["label"].tolist() == labels.tolist()


def test_a_model_whose_texts_had_no_name_takes_the_column_that_plainly_has_texts(tickets, linear):
    model = linear(tickets["notes"].tolist(), tickets["team"])
    table = pd.DataFrame({"subject": ["key0x w1 w2"], "review": ["key1x w1 w2"]})
    assert k.classify(model, table)["label"].tolist() == ["c1"]
