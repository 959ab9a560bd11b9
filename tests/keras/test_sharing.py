"""Models that share layers, threads that share a model, and processes that inherit one."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pykeras3r as k

IN_THREADS = """
import sys, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy as np, pykeras3r as k

frame = k.to_pandas(k.text_dataset_sample())
vectorizer = k.text_vectorization(300, output_sequence_length=8) | k.adapt(frame["text"])
inputs = k.keras_input((1,), dtype="string")
words = inputs | vectorizer | k.layer_embedding(300, 4)
read = words | k.layer_gru(3, dropout=0.2, activity_regularizer="l2")
models = [k.keras_model(inputs, read | k.layer_dense(1, "sigmoid")) for _ in "ab"]
for model in models:
    k.compile(model, metrics="accuracy")
    model.class_names = ["neg", "pos"]

def saved(model, rows):
    k.save_model(model, path := f"{id(rows)}.keras")
    return k.load_model(path).layers[1].get_weights()

verbs = [
    *[lambda model, rows: k.evaluate(model, rows["text"], rows["label"], batch_size=8)] * 3,
    lambda model, rows: k.predict(model, rows["text"], batch_size=16),
    lambda model, rows: k.classify(model, rows["text"][:8]).to_dict(),
    lambda model, rows: k.classification_report(model, rows["text"][:8], rows["label"][:8]).to_csv(),
    lambda model, rows: k.explain_text(model, " ".join(rows["text"].iloc[0].split()[:3])).to_dict(),
    saved,
]
jobs = [(verb, models[n // 2], frame[64 * n :][:64]) for n in range(3) for verb in verbs]
filters = warnings.filters[:]
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(8) as pool:
    together = list(pool.map(lambda job: job[0](*job[1:]), jobs))
np.testing.assert_equal(together, [verb(*given) for verb, *given in jobs])
assert not [entry for entry in warnings.filters if entry not in filters and "mask" in str(entry)]
"""

FORKED = """
import multiprocessing, pykeras3r as k

data = k.text_dataset_sample()
vectorizer = k.text_vectorization(300, output_mode="count") | k.adapt(data)
network = k.keras_model_sequential() | vectorizer | k.layer_dense(1, "sigmoid") | k.compile() | k.fit(data)
linear = k.text_classifier() | k.fit(data, verbose=0) | k.save_model("linear.keras")
k.save_model(network, "network.keras")

def work(code, given):
    k.set_random_seed(1)
    try:
        return eval(code)
    except RuntimeError as error:
        return "refused" if "spawn" in str(error) and "makeCluster" in str(error) else error

label = "k.classify({}, 'A wonderful film.')['label'][0]".format
jobs = [(label(model), None) for model in ("network", "k.load_model('network.keras')")]
jobs += [(label("given"), network), ("k.evaluate(network, data)", None), ("k.fit(network, data)", None)]
jobs += [("k.save_model(network, 'copy.keras')", None), ("k.layer_dense(1)", None)]
jobs += [(label("given"), linear), (label("k.load_model('linear.keras')"), None)]
jobs += [(label("k.fit(k.text_classifier(), data, verbose=0)"), None)]
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.starmap_async(work, jobs).get(120))
"""


@pytest.mark.parametrize("backend", ["tensorflow", "jax", "torch"])
def test_each_reading_verb_gives_its_serial_result_in_threads(run_python, tmp_path, backend):
    run_python(IN_THREADS, cwd=tmp_path, KERAS_BACKEND=backend)


def test_a_forked_process_refuses_networks_at_once_and_runs_the_linear_classifier(run_python, tmp_path):
    assert run_python(FORKED, cwd=tmp_path).split() == ["refused"] * 7 + ["pos"] * 3


def test_building_a_model_leaves_another_on_the_same_embedding_as_it_was(tmp_path):
    ids = k.keras_input((6,), dtype="int32")
    words = ids | k.layer_embedding(9, 4)
    average, maximum = words | k.layer_global_average_pooling_1d(), words | k.layer_global_max_pooling_1d()
    first = k.keras_model(ids, [average, maximum] | k.layer_concatenate() | k.layer_dense(1))
    answer, config = first([[2, 3]]), k.as_keras_model(first).to_json()
    k.keras_model(ids, average | k.layer_dense(1))
    k.save_model(first, tmp_path / "first.keras")
    np.testing.assert_array_equal(k.load_model(tmp_path / "first.keras")([[2, 3]]), answer)
    assert k.as_keras_model(first).to_json() == config


def test_reading_verbs_leave_the_optimizer_and_the_metrics_as_they_were(keras, text_model, sample, tmp_path):
    optimizer, metric = keras.optimizers.Adam(), keras.metrics.CategoricalAccuracy()
    model = text_model(lambda x: x | k.layer_dense(2, "softmax"), output_mode="count")
    k.compile(model, optimizer, metrics=[metric])
    k.evaluate(model, *sample)
    k.save_model(model, tmp_path / "model.keras")
    assert not optimizer.built
    assert not any(variable.numpy() for variable in metric.variables)
    assert keras.saving.load_model(tmp_path / "model.keras").optimizer.built


def test_a_layer_keeps_its_methods_even_while_a_step_is_traced(keras, text_model, sample, monkeypatch):
    """Another thread may be using it."""
    model = text_model(lambda x: x | k.layer_embedding(300, 4) | k.layer_lstm(2) | k.layer_dense(1), 9)
    k.compile(model, "adam")
    watched, found = [*model.layers, k.as_keras_model(model).optimizer], []
    call = keras.layers.Dense.call

    def looking(layer, inputs, training=None):
        found.append(
            [name for part in watched for name in ("inner_loop", "update_step") if name in vars(part)]
        )
        return call(layer, inputs, training)

    monkeypatch.setattr(keras.layers.Dense, "call", looking)
    k.fit(model, *sample, steps_per_epoch=1)
    assert found
    assert not any(found)


@pytest.mark.parametrize(
    "middle",
    [lambda: k.layer_lstm(2), lambda: k.layer_conv_1d(1024, 4) | k.layer_global_max_pooling_1d()],
    ids=["lstm", "convolution"],
)
def test_a_model_that_was_used_is_freed(text_model, labelled, tmp_path, middle):
    def memories():
        return sum(type(value).__name__ == "Workspace" for value in gc.get_objects())

    def used():
        model = k.load_model(tmp_path / "model.keras")
        k.fit(model, [text * 9 for text in labelled[0]], labelled[1], steps_per_epoch=1)
        k.classify(model, "good")
        return [
            weakref.ref(part) for layer in model.layers for part in (layer, *(w.value for w in layer.weights))
        ]

    def layers(x):
        return x | k.layer_embedding(300, 4) | middle() | k.layer_dense(1, "sigmoid")

    text_model(layers, 80) | k.compile() | k.save_model(tmp_path / "model.keras")
    gc.collect(), gc.collect()
    before, references = memories(), used()
    gc.collect(), gc.collect()  # a graph is freed in two rounds
    assert not any(reference() is not None for reference in references)
    assert memories() <= before


def test_a_stack_that_is_first_used_in_threads_is_built_once(sample):
    vectorizer = k.text_vectorization(50, output_mode="count") | k.adapt(sample[0])
    for _ in range(3):
        model = k.keras_model_sequential() | vectorizer | k.layer_dense(3, "softmax")
        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(k.predict, [model] * 4, ["a good film"] * 4)
        np.testing.assert_array_equal(others, [first] * 3)
