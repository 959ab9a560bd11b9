import numpy as np
import pytest

import pykeras3r as k


@pytest.mark.parametrize(("recipe", "classes", "units"), [("cnn", 3, 3), ("lstm", 2, 1)])
def test_a_network_fits_its_labels_and_reloads(topics, tmp_path, recipe, classes, units):
    model = k.fit(k.text_classifier(recipe), *topics(400, classes), epochs=5, verbose=0).model
    texts, labels = topics(60, classes, seed=1)
    assert (k.classify(model, texts)["label"] == labels).mean() > 0.95
    k.save_model(model, tmp_path / "network.keras")
    outputs = k.predict(k.load_model(tmp_path / "network.keras"), texts)
    assert outputs.shape == (60, units)
    np.testing.assert_allclose(outputs, k.predict(model, texts), atol=1e-6)


def test_training_stops_early_and_keeps_the_best_epoch(topics):
    held = topics(100, noise=0.6, seed=1)
    history = k.fit(k.text_classifier("bag"), *topics(200, noise=0.6), validation_data=held, verbose=0)
    assert len(history.epoch) < 30
    assert k.evaluate(history, *held)["loss"] == pytest.approx(min(history["val_loss"]), rel=1e-4)


def test_several_labels_a_text(tagged):
    model = k.fit(k.text_classifier("bag"), *tagged, epochs=25, verbose=0).model
    assert k.classify(model, "green w1 w2 w3 w4 red")["label"][0] == ["green", "red"]


def test_too_few_texts_to_hold_any_out():
    model = k.fit(k.text_classifier("bag"), ["good", "bad"], ["yes", "no"], verbose=0).model
    assert k.classify(model, ["bad", "good"])["label"].tolist() == ["no", "yes"]
