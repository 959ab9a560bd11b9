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


def test_images_in_the_settings_of_keras_do_not_turn_a_text_on_its_side(keras, topics):
    def outputs():
        k.set_random_seed(0)
        own = k.keras_model_sequential() | k.layer_embedding(9, 4) | k.layer_conv_1d(3, 2)
        ready = k.fit(k.text_classifier("cnn"), *topics(30), epochs=1, verbose=0)
        return k.predict(ready, "key1x w2"), k.predict(own | k.layer_global_max_pooling_1d(), [[1, 2, 3]])

    expected = outputs()
    keras.config.set_image_data_format("channels_first")
    try:
        np.testing.assert_equal(outputs(), expected)
    finally:
        keras.config.set_image_data_format("channels_last")


def test_the_lstm_skips_its_padding(topics):
    model = k.fit(k.text_classifier("lstm"), *topics(30), epochs=1, verbose=0).model
    embedding, before = model.layers[1], k.predict(model, "key1x w2")
    (vectors,) = embedding.get_weights()
    vectors[0] = 5  # the padding's own
    embedding.set_weights([vectors])
    np.testing.assert_allclose(k.predict(model, "key1x w2"), before, atol=1e-6)


def test_the_seed_of_the_data_is_all_the_randomness(topics):
    data = k.text_dataset(*topics(30)) | k.dataset_shuffle(seed=1)
    first, second = (k.fit(k.text_classifier("lstm"), data, epochs=1, verbose=0) for _ in "12")
    np.testing.assert_array_equal(k.predict(first, data), k.predict(second, data))
