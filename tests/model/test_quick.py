"""The quick ways are really taken. The tests of training and padding show that they equal stock Keras."""

import importlib

import numpy as np
import pytest

import pykeras3r as k


@pytest.mark.usefixtures("keras")
def test_each_kernel_serves_its_family(text_model, sample, monkeypatch):
    kernels = [
        "adam._update_rows",
        "convolution._add_rows",
        "convolution._sparse_gradients",
        "lstm_kernels.backward",
    ]
    called = set()
    for path in kernels:
        name, attribute = path.split(".")
        module = importlib.import_module(f"pykeras3r._model.network.quick.{name}")
        kernel = getattr(module, attribute)
        monkeypatch.setattr(
            module, attribute, lambda *a, path=path, kernel=kernel: called.add(path) or kernel(*a)
        )

    def layers(x):
        words = x | k.layer_embedding(300, 4, mask_zero=True)
        branches = [words | k.layer_conv_1d(4, 3) | k.layer_global_max_pooling_1d(), words | k.layer_lstm(2)]
        return branches | k.layer_concatenate() | k.layer_dense(1, "sigmoid")

    text_model(layers) | k.compile("adam") | k.fit(*sample, steps_per_epoch=1) | k.predict(sample[0])
    assert called == set(kernels)


@pytest.mark.parametrize("rate", [0.5, 0.2])
def test_dropout_drops_its_share_anew_each_step_and_keeps_the_mean(rate):
    """The sum of 5,000 ones after dropout has the mean 5,000, so its squared error is its variance."""
    model = k.keras_model_sequential((50, 100)) | k.layer_dropout(rate) | k.layer_flatten()
    model | k.layer_dense(1, kernel_initializer="ones", use_bias=False) | k.compile(k.optimizer_sgd(0), "mse")
    history = k.fit(model, np.ones((400, 50, 100)), np.full(400, 5000), batch_size=400, epochs=2)
    assert history["loss"] == pytest.approx([5000 * rate / (1 - rate)] * 2, rel=0.25)
    assert history["loss"][0] != history["loss"][1]
