import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import pykeras3r as k
from pykeras3r._cli import main
from pykeras3r._pretrained import hub
from pykeras3r.sklearn import TextClassifier

# Model-written. No new text shares a telling word with a training text.
WORDS = {
    "animal": ("dog cat horse rabbit tiger sheep", "wolf zebra goat"),
    "food": ("pizza soup bread cheese pasta salad", "burger noodles sandwich"),
    "vehicle": ("car truck bus train bicycle van", "motorcycle tractor jeep"),
}
TRAIN, NEW = (
    ([f"a {w}" for c in WORDS for w in WORDS[c][i].split()], np.repeat(list(WORDS), 6 // (i + 1)))
    for i in (0, 1)
)


@pytest.fixture(scope="module")
def pretrained(encoder):
    return lambda **options: k.text_classifier("pretrained", encoder=encoder, fine_tune=False, **options)


@pytest.fixture(scope="module")
def things(pretrained):
    return k.fit(pretrained(), *TRAIN, verbose=0).model


@pytest.fixture
def encoded(monkeypatch):
    """The texts that any encoder is run on."""
    from pykeras3r._pretrained.tokenizing import Windows

    seen, call = [], Windows.__call__
    monkeypatch.setattr(Windows, "__call__", lambda self, text, n: seen.append(text) or call(self, text, n))
    return seen


def test_it_knows_words_that_it_was_not_trained_on(things, linear):
    assert k.evaluate(things, *NEW)["accuracy"] == 1
    assert k.evaluate(linear(*TRAIN), *NEW)["accuracy"] < 0.7
    assert things.details["chosen"]["calibrated"] is False


@pytest.mark.parametrize(
    "classes", [["food", "animal"], {1: "an animal", 2: "something to eat", 3: "a vehicle"}]
)
def test_classes_alone_classify_and_are_said_to_be_uncalibrated(pretrained, classes, capsys, tmp_path):
    model = pretrained(classes=classes) | k.save_model(tmp_path / "a.keras")
    assert "not calibrated" in capsys.readouterr().out
    expected = ["animal", "food"] if len(classes) == 2 else [1, 2]
    for copy in (model, k.load_model(tmp_path / "a.keras")):
        assert k.classify(copy, ["a wolf", "a burger"])["label"].tolist() == expected
        assert copy.class_names == list(classes)


def test_a_described_class_without_an_example_stays_and_is_named(pretrained):
    with pytest.warns(UserWarning, match="No text has the label 'vehicle'"):
        model = k.fit(pretrained(classes=list(WORDS)), TRAIN[0][:12], TRAIN[1][:12], verbose=0)
    assert k.classify(model, NEW[0])["label"].tolist() == NEW[1].tolist()
    with pytest.raises(ValueError, match="'plant' are not among"):
        k.fit(model, ["a dog", "a rose"], ["animal", "plant"])


def test_where_the_ngrams_are_sure_the_encoder_is_not_run(pretrained, topics, linear, encoded):
    """Only the n-grams can tell these classes apart."""
    model = k.fit(pretrained(), *topics(1200, noise=0.1), verbose=0).model
    texts, labels = topics(500, noise=0.1, seed=1)
    encoded.clear()
    answers = k.classify(model, texts)
    assert len(encoded) < 250
    right = (answers["label"] == labels).mean()
    assert right >= k.evaluate(linear(*topics(1200, noise=0.1)), texts, labels)["accuracy"] - 0.01
    assert answers["probability"].mean() == pytest.approx(right, abs=0.04)
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: k.predict(model, [text]), texts[:40])))
    np.testing.assert_allclose(k.predict(model, texts[:40]), alone, atol=1e-6)


def test_a_sample_of_a_large_corpus_has_rows_to_learn_from(pretrained, topics, monkeypatch):
    """As with a large corpus, one fold is held out, and it alone is more than the encoder may read."""
    monkeypatch.setattr("pykeras3r._pretrained.examples._MOST_BYTES", 10_000)
    monkeypatch.setattr("pykeras3r._linear.search._ENOUGH_HELD_OUT", {"softmax": 250})
    model = k.fit(pretrained(), *topics(1500), verbose=0)
    chosen = model.details["chosen"]
    assert 50 < chosen["held_out_texts"] < chosen["encoded_texts"] / 2 < 120
    assert k.evaluate(model, *topics(60, seed=1))["accuracy"] > 0.95


def test_a_folder_leaves_its_path_out_of_the_file(encoder, tmp_path):
    folder = shutil.copytree(hub.locate(encoder.name, "encoder").folder, tmp_path / "confidential" / "mini")
    model = k.text_classifier("pretrained", encoder=str(folder), classes=list(WORDS), verbose=False)
    k.save_model(model, path := tmp_path / "a.keras")
    assert b"confidential/" not in path.read_bytes()
    assert k.load_model(path).details["chosen"]["encoder"] == "mini"


def test_several_labels_and_weights(pretrained, tagged):
    texts, labels = tagged
    model = k.fit(pretrained(), texts[:300], labels[:300], sample_weight=np.arange(300) % 3, verbose=0)
    assert k.evaluate(model, texts[300:], labels[300:])["f1_micro"] > 0.95
    heavy = k.fit(pretrained(), *TRAIN, class_weight={"food": 100}, verbose=0)
    light = k.fit(pretrained(), *TRAIN, class_weight={"food": 0.01}, verbose=0)
    assert k.predict(heavy, "a thing")[0, 1] > k.predict(light, "a thing")[0, 1]


@pytest.mark.parametrize(
    ("texts", "labels"), [(["good", "bad"], [1, 0]), (["good", "", "bad", "bad"], ["a", "b", "c", "c"])]
)
def test_the_smallest_data_is_learned(pretrained, texts, labels):
    assert k.classify(k.fit(pretrained(), texts, labels, verbose=0), texts)["label"].tolist() == labels


def test_a_table_is_read_as_one_passage_beside_its_features(pretrained, tmp_path):
    def table(texts, labels):
        """Every other row has its thing in the subject. Gold customers have a team of their own."""
        rows = [
            (*((text, None), ("hello", text))[at % 2], tier, label if tier == "free" else "gold")
            for at, (text, label) in enumerate(zip(texts, labels, strict=True))
            for tier in ("free", "gold")
        ]
        return pd.DataFrame(rows, columns=["subject", "body", "tier", "team"])

    words = [
        [f"{lead} {text}" for lead in ("is it", "I saw", "there is") for text in TRAIN[0]],
        [*TRAIN[1]] * 3,
    ]
    model = k.fit(
        pretrained(), table(*words), text=["subject", "body"], features="tier", label="team", verbose=0
    )
    k.save_model(model, tmp_path / "a.keras")
    new = table(*NEW).iloc[:, ::-1]
    assert k.evaluate(k.load_model(tmp_path / "a.keras"), new, label="team")["accuracy"] > 0.85
    assert set(k.explain_text(model, new[2:3])["column"]) == set(k.top_features(model, 1)["column"])
    k.fit(model, new, text="subject", features="tier", label="team", verbose=0)
    assert k.classify(model, new)["label"][1::2].eq("gold").all()


def test_missing_and_unknown_texts_go_to_review(things):
    assert k.classify(things, [None, "", "😀", "a wolf"])["review"].tolist() == [True, True, True, False]
    assert len(k.classify(things, [])) == 0


def test_cross_validation_encodes_each_text_once(pretrained, encoded):
    result = k.cross_validate(pretrained(), *TRAIN, folds=3)
    assert result["scores"]["accuracy"].mean() > 0.9
    assert sorted(encoded) == sorted(TRAIN[0])


def test_vectors_are_remembered_no_longer_than_the_fit(things, encoded):
    k.classify(things, TRAIN[0]), k.classify(things, TRAIN[0])
    assert len(encoded) == 2 * len(TRAIN[0])


def test_the_other_verbs(things, keras, tmp_path):
    words = k.explain_text(things, "look at the wolf", label="animal").sort_values("weight")["word"]
    assert words.iloc[-1] == "wolf"
    assert set(k.top_features(things, 3).query("label == 'food'")["feature"]) & {
        "a pizza",
        *WORDS["food"][0].split(),
    }
    assert k.text_stats(NEW[0], vectorizer=things)["unknown"].iloc[-1] == 0.5
    assert k.as_keras_model(things).output_shape == (None, 3)
    with pytest.raises(ValueError, match="no form in TensorFlow"):
        k.export_savedmodel(things, tmp_path / "served")


def test_the_file_needs_no_cache_even_to_fit_again(smallest, run_python, tmp_path):
    model = k.text_classifier("pretrained", encoder=smallest, fine_tune=False) | k.fit(*TRAIN, verbose=0)
    k.save_model(model, tmp_path / "a.keras")
    code = """
import sys, pykeras3r as k
model = k.load_model("a.keras")
chosen = model.details["chosen"]
print(*k.predict(model, "a wolf")[0], chosen["licence"], len(chosen["revision"]))
print(k.classify(k.fit(model, ["hot", "cold"], ["up", "down"], verbose=0), "freezing")["label"][0])
assert not {"huggingface_hub", "keras"} & set(sys.modules)
"""
    *chances, licence, length, label = run_python(code, cwd=tmp_path, HF_HUB_CACHE=str(tmp_path)).split()
    np.testing.assert_allclose(np.array(chances, float), k.predict(model, "a wolf")[0], rtol=1e-6)
    assert (licence, length, label) == ("apache-2.0", "40", "down")


def test_pickles_keep_an_encoder_that_was_given(pretrained):
    assert (
        k.evaluate(k.fit(pickle.loads(pickle.dumps(pretrained())), *TRAIN, verbose=0), *NEW)["accuracy"] == 1
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda state: state["transformer"].update(depth=10**9),
        lambda state: state["transformer"].update(heads=0),
        lambda state: state["weights"]["scales"].pop("words"),
        lambda state: state["settings"].update(blocks=[0, 99]),
        lambda state: state["settings"].update(max_tokens=-1),
        lambda state: state.update(tokenizer=state["weights"]["values"].pop("embedded.bias")),
    ],
)
def test_a_damaged_encoder_is_refused(things, edited, tmp_path, change):
    k.save_model(things, path := tmp_path / "a.keras")
    damaged = edited(path, "pykeras3r/model.json", lambda all: change(all["predictor"]["state"]["encoder"]))
    with pytest.raises(ValueError, match="is damaged"):
        k.load_model(damaged)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["The parcel never arrived @shop https://t.co/x7", "Lovely staff, quick answer"], "e5-small-v2"),
        (
            ["Das Paket ist leider nie angekommen", "Freundliche Mitarbeiter, schnelle Antwort"],
            "multilingual",
        ),
        (["El paquete nunca llegó a mi casa", "Personal amable y respuesta rápida"], "multilingual"),
        (["neg", "invoice refund"], "e5-small-v2"),
        (["包裹一直没有送到", "服务很好，回复很快"], "multilingual"),
    ],
)
def test_the_default_encoder_suits_the_language(encoder, monkeypatch, texts, expected):
    """The smallest encoder stands in for the one that was asked for."""
    asked, locate = [], hub.locate
    monkeypatch.setattr(hub, "locate", lambda name, *rest: asked.append(name) or locate(encoder.name, *rest))
    k.fit(k.text_classifier("pretrained"), texts, ["bad", "good"], verbose=0)
    assert expected in asked[-1]


def test_the_estimator_and_the_command(encoder, tmp_path):
    estimator = TextClassifier(
        "pretrained", encoder=encoder, fine_tune=False, classes={"food": "something to eat"}
    )
    assert estimator.fit(*TRAIN).score(*NEW) == 1
    pd.DataFrame({"text": TRAIN[0], "label": TRAIN[1]}).to_csv(data := tmp_path / "things.csv", index=False)
    train = ["train", "--recipe", "pretrained", "--encoder", encoder.name, "-o", str(tmp_path / "a.keras")]
    train += ["--no-fine-tune"]
    for more in ([str(data)], ["--classes", "animal", "--classes", "food=something to eat"]):
        assert main([*train, *more]) == 0
        assert k.classify(k.load_model(tmp_path / "a.keras"), "a burger")["label"][0] == "food"
    assert main(train) == 1


@pytest.mark.parametrize(
    "options", [{"classes": "a"}, {"classes": ["a"]}, {"classes": {"a": "", "b": "x"}}, {"encoder": 3}]
)
def test_wrong_options_are_named(options):
    with pytest.raises(k.Error, match=f"`{next(iter(options))}` must be"):
        k.text_classifier("pretrained", **options)


def test_the_default_recipe_points_here_when_texts_are_few(capsys):
    k.fit(k.text_classifier(), *TRAIN)
    assert 'text_classifier("pretrained")' in capsys.readouterr().out
