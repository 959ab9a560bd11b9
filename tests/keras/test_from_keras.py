import gc
import weakref

import numpy as np
import pytest

import pykeras3r as k

TEXTS = ["good film", "bad film", "bad bad"]


@pytest.fixture
def stock(keras):
    layer = keras.layers.TextVectorization(6, output_mode="tf_idf", pad_to_max_tokens=True)
    layer.adapt(TEXTS)
    inner = keras.Sequential([keras.layers.Dense(3, name="same")])
    return keras.Sequential(
        [keras.Input((), dtype="string"), layer, inner, keras.layers.Dense(1, "sigmoid", name="same")]
    )


def as_keras(keras, stock):
    return stock(keras.ops.convert_to_tensor(TEXTS))


def test_a_live_model_that_is_adapted_again_answers_as_keras_does(keras, stock):
    for texts in (TEXTS, ["good good good", "film", "good"], ["good good good", "film", "good", "good"]):
        stock.layers[0].adapt(texts)
        np.testing.assert_allclose(k.predict(stock, TEXTS), as_keras(keras, stock), atol=1e-6)


def test_it_follows_a_new_compilation_and_a_new_layer_and_keeps_its_classes(keras, stock):
    stock.compile("adam", "binary_crossentropy")
    k.fit(stock, TEXTS, ["pos", "neg", "neg"], verbose=0)
    stock.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    assert set(k.evaluate(stock, TEXTS, ["pos", "neg", "neg"])) == {"accuracy", "loss"}
    assert set(k.classify(stock, TEXTS)["label"]) <= {"pos", "neg"}
    stock.add(keras.layers.Dense(2))
    np.testing.assert_allclose(k.predict(stock, TEXTS), as_keras(keras, stock), atol=1e-6)


def test_using_it_leaves_it_as_it_was(keras, stock, tmp_path):
    before = set(vars(stock)), stock.get_config()
    k.save_model(stock, tmp_path / "a.keras")
    assert (set(vars(stock)), stock.get_config()) == before
    np.testing.assert_allclose(
        k.predict(k.load_model(tmp_path / "a.keras"), TEXTS), as_keras(keras, stock), atol=1e-6
    )


def test_it_is_not_kept_alive(keras):
    stock = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
    k.predict(stock, [[1.0, 2.0]])
    alive = weakref.ref(stock)
    del stock
    gc.collect()
    assert alive() is None
