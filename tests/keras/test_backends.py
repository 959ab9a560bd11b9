"""Every backend trains on raw strings, and one file predicts the same on all of them."""

import json

import numpy as np
import pytest

import pykeras3r as k

TEXTS = [
    "A wonderful, moving joy.",
    "Boring and awful, a dull mess of a film with bad acting.",
    "",
    "Café 好",
]

WITHOUT_TENSORFLOW = """
import json, sys
sys.modules["tensorflow"] = None
import pykeras3r as k
k.use_backend(sys.argv[1])
k.set_random_seed(0)
texts, results = json.loads(sys.argv[2]), {}
data = k.text_dataset_sample(20) | k.dataset_take(2)
for name in ("branches", "bag"):
    model = k.load_model(f"{name}.keras")
    before = k.predict(model, texts).tolist()
    history = model | k.fit(data, epochs=3, validation_data=data, class_weight={"pos": 1.1})
    scores = k.evaluate(model, data, batch_size=20)
    results[name] = before, history["loss"], k.predict(model, texts).tolist(), scores
    k.save_model(model, f"{name}-{sys.argv[1]}.keras")
print(json.dumps(results))
"""

WITHOUT_A_BACKEND = """
import sys
sys.modules.update(tensorflow=None, jax=None, torch=None)
import pykeras3r as k
data = k.text_dataset(["it purrs", "it barks"], ["cat", "dog"])
k.text_classifier() | k.fit(data) | k.save_model("m.keras") | k.summary()
model = k.load_model("m.keras")
print(k.classify(model, "barks")["label"][0], k.explain_text(model, "barks")["word"][0])
for use in (lambda: k.layer_dense(1), lambda: k.as_tf_dataset(data), lambda: k.export_savedmodel(model, "m")):
    try:
        use()
    except k.Error as error:
        print(error)
"""


def branches(x):
    words = x | k.layer_embedding(300, 8)
    return (
        [
            words | k.layer_gru(4, return_sequences=True) | k.layer_lstm(4),
            words | k.layer_dropout(0.1) | k.layer_global_average_pooling_1d(),
            x
            | k.layer_embedding(300, 8, mask_zero=False)
            | k.layer_conv_1d(8, 3)
            | k.layer_global_max_pooling_1d(),
        ]
        | k.layer_concatenate()
        | k.layer_dense(1, "sigmoid")
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory, text_model):
    folder = tmp_path_factory.mktemp("models")
    models = {
        "branches": text_model(branches, 12),
        "bag": text_model(lambda x: x | k.layer_dense(2, "softmax"), output_mode="tf_idf", ngrams=2),
    }
    for name, model in models.items():
        model | k.compile(k.optimizer_adam(0.01), metrics="accuracy") | k.save_model(folder / f"{name}.keras")
    return folder


@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_files_cross_between_backends(folder, run_python, backend):
    results = json.loads(run_python(WITHOUT_TENSORFLOW, backend, json.dumps(TEXTS), cwd=folder))
    for name, (before, losses, after, scores) in results.items():
        np.testing.assert_allclose(
            before, k.predict(k.load_model(folder / f"{name}.keras"), TEXTS), atol=1e-5
        )
        assert losses[-1] < losses[0]
        trained_there = k.load_model(folder / f"{name}-{backend}.keras")
        np.testing.assert_allclose(after, k.predict(trained_there, TEXTS), atol=1e-5)
        data = k.text_dataset_sample(20) | k.dataset_take(2)
        assert scores == pytest.approx(k.evaluate(trained_there, data), abs=1e-5)
        assert trained_there.class_names == ["neg", "pos"]


@pytest.mark.usefixtures("keras")
def test_the_backend_cannot_change_once_keras_runs():
    with pytest.raises(RuntimeError, match="already runs on 'tensorflow'"):
        k.use_backend("jax")


def test_without_a_backend_only_networks_are_refused(run_python, tmp_path):
    *_, answer, layer, dataset, export = run_python(WITHOUT_A_BACKEND, cwd=tmp_path).splitlines()
    assert answer == "dog barks"
    assert "pip install jax" in layer
    assert "pip install tensorflow" in dataset
    assert "pip install tensorflow" in export
