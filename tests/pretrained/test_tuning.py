import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pykeras3r as k

TEXTS = ["Where is my card?", "", "Café 好吃 😀", "a long way to the top and back " * 6, "b " * 400]
# Model-written. The class is the kind of question, and a frozen encoder mostly sees the topic.
OPENINGS = {"place": "where did they", "reason": "why did they", "time": "when did they"}
DEEDS = ["sell the farm", "paint the bridge", "stop the war", "bake the cake"]
NEW_DEEDS = ["launch the rocket", "feed the lions", "sign the treaty", "play chess", "plant rice"]


def questions(deeds):
    return [f"{opening} {deed}" for deed in deeds for opening in OPENINGS.values()], [*OPENINGS] * len(deeds)


def letters(count, seed=0):
    """Texts for the small random encoders, whose tokens are letters."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    return [" ".join(rng.choice([*("abc", "xyz")[at], *"klmno"], 9)) for at in labels], labels


def network(encoder):
    return (
        k.keras_model_sequential() | encoder | k.layer_dense(1, "sigmoid") | k.compile(k.optimizer_adam(0.01))
    )


def tuned(folder, *data, **options):
    k.set_random_seed(1)
    model = k.text_classifier("pretrained", encoder=folder / "bert", fine_tune=True)
    return k.fit(model, *data, verbose=0, **options).model


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_the_keras_form_gives_the_frozen_vectors(folder, kind):
    trainable, frozen = k.text_encoder(folder / kind, True), k.text_encoder(folder / kind)
    np.testing.assert_allclose(trainable([*TEXTS[:4], None]), frozen([*TEXTS[:4], None]), atol=1e-4)
    np.testing.assert_allclose(trainable(TEXTS), k.text_encoder(trainable)(TEXTS), atol=1e-4)


def test_it_learns_in_a_pipe_and_the_forms_still_agree(folder, keras, tmp_path):
    encoder, frozen = k.text_encoder(folder / "mpnet", trainable=True), k.text_encoder(folder / "mpnet")
    model = k.fit(network(encoder), *letters(64), epochs=6, batch_size=16) | k.save_model(
        tmp_path / "a.keras"
    )
    assert k.evaluate(model, *letters(40, seed=1))["loss"] < 0.4
    assert np.abs(encoder(TEXTS[:4]) - frozen(TEXTS[:4])).max() > 0.1
    loaded = k.load_model(tmp_path / "a.keras")
    np.testing.assert_allclose(k.text_encoder(loaded)(TEXTS), encoder(TEXTS), atol=0.01)
    assert [w.shape for w in k.get_weights(loaded, False)] == [w.shape for w in k.get_weights(model, False)]
    stock = keras.saving.load_model(tmp_path / "a.keras")
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: k.predict(loaded, [text]), TEXTS)))
    for found in (alone, keras.ops.convert_to_numpy(stock(loaded.vectorizer(TEXTS)))):
        np.testing.assert_allclose(found, k.predict(model, TEXTS), atol=1e-5)
    with pytest.raises(ValueError, match="no longer holds"):
        k.cross_validate(loaded, *letters(8), folds=2)


def test_freezing_says_which_blocks_learn(folder):
    encoder = k.text_encoder(folder / "bert", trainable=True) | k.unfreeze_weights(from_="block_1_heads")
    names = ("block_0_up", "block_1_up")
    before = [k.get_weights(k.get_layer(encoder, name))[0] for name in names]
    texts, labels = letters(31)
    history = k.fit(network(encoder), k.text_dataset(["a " * 300, *texts], [0, *labels]))
    assert history.params["steps"] == 2  # 32 windows of 200 would be too large a batch
    after = [k.get_weights(k.get_layer(encoder, name))[0] for name in names]
    assert [*map(np.array_equal, before, after)] == [True, False]


def test_clones_and_so_folds_start_from_the_pretrained_weights(folder, tmp_path):
    encoder = k.text_encoder(folder / "bert", trainable=True)
    model, start = network(encoder), k.get_weights(encoder)
    k.save_model(k.freeze_weights(model), tmp_path / "a.keras")
    k.set_weights(encoder, [0 * weight for weight in start])  # as if it had been trained
    for each in (model, k.unfreeze_weights(k.load_model(tmp_path / "a.keras"))):
        assert all(map(np.array_equal, start, k.get_weights(k.clone_model(each))))


@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_the_other_backends_tune_alike(folder, run_python, backend):
    code = """
import json, sys, pykeras3r as k
k.set_random_seed(1)
texts, labels = json.loads(sys.argv[2])
model = k.fit(k.text_classifier("pretrained", encoder=sys.argv[1], fine_tune=True), texts, labels, verbose=0)
print(*k.text_encoder(model, trainable=True)(texts[0])[0])
"""
    texts, labels = letters(8)
    said = run_python(code, str(folder / "bert"), json.dumps([texts, labels.tolist()]), KERAS_BACKEND=backend)
    expected = k.text_encoder(tuned(folder, texts, labels))(texts[0])[0]
    np.testing.assert_allclose(np.array(said.split(), float), expected, atol=0.02)


def test_by_default_it_tunes_on_few_texts_and_accuracy_rises(encoder, capsys, tmp_path):
    texts, labels = questions(DEEDS)
    model = k.fit(k.text_classifier("pretrained", encoder=encoder), texts, labels) | k.save_model(
        tmp_path / "a.keras"
    )
    assert ", fine-tuned, " in capsys.readouterr().out

    def nearest_right(encode):
        """How often a new question's nearest other one is of its kind. The n-grams have no part in this."""
        new, kinds = questions(NEW_DEEDS)
        cosines = (vectors := encode(new)) @ vectors.T - 2 * np.eye(len(new))
        return np.mean(np.array(kinds)[cosines.argmax(1)] == kinds)

    assert nearest_right(encoder) < 0.2 and nearest_right(k.text_encoder(model)) > 0.8
    np.testing.assert_array_equal(
        k.predict(k.load_model(tmp_path / "a.keras"), texts), k.predict(model, texts)
    )
    k.fit(model, texts[:3], labels[:3])
    assert "did not tune it, since most classes have fewer than 4 texts" in capsys.readouterr().out
    np.testing.assert_array_equal(k.text_encoder(model, quantize=True)(texts), encoder(texts))


def test_calibration_comes_from_texts_that_the_tuning_has_not_seen(folder, monkeypatch):
    """Random labels can be learned by heart, but say nothing of new texts."""
    monkeypatch.setattr("pykeras3r._pretrained.tuning.plan._EPOCHS", 20)
    texts, rng = letters(500)[0], np.random.default_rng(0)
    model = tuned(folder, texts[:160], labels := rng.integers(2, size=160))
    assert model.details["chosen"]["calibrated"]
    assert k.evaluate(model, texts[:160], labels)["accuracy"] > 0.8
    assert k.classify(model, texts[160:])["probability"].mean() < 0.68


def test_several_labels_and_weights(folder):
    texts, labels = letters(60)
    tags = np.column_stack([labels, ["k" in text for text in texts]]).astype(int)
    model = tuned(folder, texts, tags, sample_weight=1 + np.arange(60) % 3)
    assert k.evaluate(model, texts, tags)["f1_micro"] > 0.9


@pytest.mark.parametrize("has_folder", [False, True])
def test_the_same_call_goes_on_after_ctrl_c(folder, monkeypatch, tmp_path, has_folder):
    from pykeras3r._keras.keras_network import Batching

    steps, array = [], Batching.array

    def counting(self, ids):
        steps.append(1)
        if len(steps) == 40:  # in the second tuning, after the trial
            raise KeyboardInterrupt
        return array(self, ids)

    monkeypatch.setenv("HOME", str(tmp_path.parent))
    options = {"callbacks": k.callback_backup_and_restore(f"~/{tmp_path.name}")} if has_folder else {}
    monkeypatch.setattr(Batching, "array", counting)
    with pytest.raises(KeyboardInterrupt):
        tuned(folder, *letters(60), **options)
    assert len([*tmp_path.iterdir()]) == 2 * has_folder
    resumed, in_two_calls = tuned(folder, *letters(60), **options), len(steps)
    whole = tuned(folder, *letters(60))
    assert in_two_calls == len(steps) - in_two_calls + 1
    np.testing.assert_allclose(k.predict(resumed, TEXTS), k.predict(whole, TEXTS), atol=1e-4)
    assert not [*tmp_path.iterdir()]


def test_a_tuned_encoder_never_starts_another_fit(folder):
    model = pickle.loads(pickle.dumps(tuned(folder, *letters(8))))
    with pytest.raises(ValueError, match="only as it was fine-tuned"):
        k.cross_validate(model, *letters(8), folds=2)
    given = k.text_classifier("pretrained", encoder=k.text_encoder(model))
    with pytest.warns(UserWarning, match="only if that was on other texts"):
        k.fit(given, *letters(8), verbose=0)


def test_folds_tune_if_fit_would(folder, monkeypatch):
    """A fold alone has too few texts."""
    from pykeras3r._pretrained.training import Joining

    tunings = []
    monkeypatch.setattr(Joining, "tuned", lambda self, encoder, _: tunings.append(1) or self.frozen(encoder))
    for count in (6, 8):
        k.cross_validate(k.text_classifier("pretrained", encoder=folder / "bert"), *letters(count), folds=2)
    assert len(tunings) == 0 + 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: k.text_classifier("pretrained", fine_tune="yes"), "`fine_tune` must be"),
        (lambda: k.text_classifier(fine_tune=True), "`fine_tune` must be left out"),
        (lambda: k.text_encoder(trainable=True, quantize=True), "`quantize` must be false"),
        (lambda: k.text_encoder(k.fit(k.text_classifier(), *letters(8), verbose=0)), "without a pretrained"),
    ],
)
def test_wrong_options_are_named(call, message):
    with pytest.raises(k.Error, match=message):
        call()
