"""Each faster way is really taken, and gives what stock Keras gives."""

import importlib
from collections import defaultdict

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import pykeras3r as k

FOLDER = "pykeras3r._keras.accelerate"

pytestmark = pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")


@pytest.fixture(autouse=True)
def _on_any_version(keras, monkeypatch):
    """These tests tell whether the installed versions may join the tested ones."""
    versions = (importlib.import_module(name).__version__ for name in ("keras", "tensorflow"))
    monkeypatch.setattr(f"{FOLDER}.TESTED", {tuple(".".join(v.split(".")[:2]) for v in versions)})
    monkeypatch.delenv("PYKERAS3R_ACCELERATE", raising=False)


@pytest.fixture
def calls_of(keras, monkeypatch):
    """Starts to count the calls of a function of the folder."""

    def watch(path):
        module, _, name = path.rpartition(".")
        owner, calls = importlib.import_module(f"{FOLDER}.{module}"), []
        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: calls.append(1) or function(*arguments))
        return calls

    return watch


def averaged(x, **options):
    words = x | k.layer_embedding(300, 4, **options)
    return words | k.layer_global_average_pooling_1d() | k.layer_dense(1, "sigmoid")


@pytest.mark.parametrize("case", ["tested", "turned off", "untested"])
def test_tricks_run_only_on_tested_versions_and_unless_turned_off(text_model, calls_of, monkeypatch, case):
    if case == "turned off":
        monkeypatch.setenv("PYKERAS3R_ACCELERATE", "0")
    if case == "untested":
        monkeypatch.setattr("keras.__version__", "3.999.0")
    calls = calls_of("lookups.with_tables")
    assert k.predict(text_model(averaged), ["good", "bad"]).shape == (2, 1)
    assert bool(calls) == (case == "tested")


@pytest.mark.parametrize(
    ("optimizer", "embedding"),
    [
        (lambda: k.optimizer_adam(0.003), {}),
        (lambda: k.optimizer_adam(0.003, beta_1=0.5, beta_2=0.9, epsilon=1e-3), {}),
        (lambda: k.optimizer_adam(0.003, beta_1=0), {}),
        (lambda: k.optimizer_adam_w(0.003, weight_decay=0.5), {}),
        (lambda: k.optimizer_rmsprop(0.003, rho=0.99, epsilon=1e-5), {}),
        (lambda: k.optimizer_adam(0.003), {"embeddings_regularizer": "l2"}),
    ],
)
def test_rows_that_take_their_steps_late_end_where_stock_puts_them(
    assert_trains_as_stock, text_model, labelled, calls_of, monkeypatch, optimizer, embedding
):
    """With one text a step, a rare word's row comes to rest before it is used again."""
    monkeypatch.setattr(f"{FOLDER}.lazy_updates._MOST_STEPS", 200)
    caught_up = calls_of("lazy_updates._momentum_steps")
    model = text_model(lambda x: averaged(x, **embedding), 20)
    assert_trains_as_stock(model, *labelled, optimizer, batch_size=1, epochs=2)
    assert bool(caught_up) != bool(embedding or optimizer().weight_decay)


def test_a_callback_finds_the_weights_up_to_date_after_each_step(keras, text_model, labelled):
    def weights_after(steps, **options):
        k.set_random_seed(0)
        model = text_model(averaged) | k.compile("adam")
        k.fit(model, *labelled, steps_per_epoch=steps, shuffle=False, **options)
        return model.layers[1].get_weights()[0]

    class Watcher(keras.callbacks.Callback):
        def on_batch_end(self, batch, logs=None):
            seen.append(self.model.get_weights()[0])

    seen = []
    weights_after(6, callbacks=Watcher())
    assert len(seen) == 6
    np.testing.assert_allclose(seen[3], weights_after(4), atol=1e-7)


@pytest.mark.parametrize(
    ("size", "stride", "padding", "pool", "cores"),
    [(5, 3, "valid", None, 2), (4, 3, "same", 2, 1), (3, 1, "same", None, 6), (2, 1, "causal", 3, 4)],
)
def test_convolutions_train_and_predict_as_stock(
    assert_trains_as_stock, text_model, labelled, size, stride, padding, pool, cores
):
    def layers(x):
        x = x | k.layer_embedding(300, 5) | k.layer_conv_1d(7, size, stride, padding, activation="relu")
        x = x | k.layer_max_pooling_1d(pool) if pool else x
        x = x | k.layer_conv_1d(6, 2, use_bias=False) | k.layer_global_max_pooling_1d()
        return x | k.layer_dense(1, "sigmoid")

    convolution, calls = importlib.import_module(f"{FOLDER}.convolution"), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"{FOLDER}.runner._MANY_IDS", 0)
        patch.setattr(convolution, "_LARGE_KERNEL", 0)
        patch.setattr(convolution, "cores", lambda: calls.append(1) or cores)
        model = text_model(layers, 40)
        assert_trains_as_stock(model, *labelled, lambda: k.optimizer_sgd(0.5), batch_size=50)
    assert len(calls) >= 2


@pytest.mark.parametrize("table_numbers", [2**24, 2000])
def test_tables_serve_each_branch_and_follow_the_weights(
    keras, text_model, sample, calls_of, monkeypatch, table_numbers
):
    def layers(x):
        words = x | k.layer_embedding(300, 4) | k.layer_spatial_dropout_1d(0.5)
        filtered = [
            words | k.layer_conv_1d(4, 3, activation="tanh"),
            words | k.layer_conv_1d(3, 4, use_bias=False),
        ]
        pooled = [branch | k.layer_global_max_pooling_1d() for branch in (*filtered, words)]
        return pooled | k.layer_concatenate() | k.layer_dense(1, "sigmoid")

    monkeypatch.setattr(f"{FOLDER}.lookups._TABLE_NUMBERS", table_numbers)
    sums = calls_of("lookups._add_rows")
    model = text_model(layers, 30) | k.compile(k.optimizer_adam(0.1))
    for _ in range(2):
        expected = k.as_keras_model(model)(model.vectorizer(sample[0]))
        np.testing.assert_allclose(k.predict(model, sample[0], batch_size=200), expected, atol=1e-5)
        k.fit(model, *sample, steps_per_epoch=2)
    assert len(sums) >= 2 * 2 * 3


def test_tables_leave_a_dropout_that_is_always_on(text_model, sample):
    def layers(x):
        words = k.layer_dropout(0.5)(x | k.layer_embedding(300, 4), training=True)
        return words | k.layer_conv_1d(4, 3) | k.layer_global_max_pooling_1d() | k.layer_dense(1)

    model = text_model(layers, 30)
    assert not np.allclose(k.predict(model, sample[0]), k.predict(model, sample[0]))


def dense_layers(x):
    deep = x | k.layer_dense(6, "relu", kernel_regularizer="l2") | k.layer_dropout(0.3)
    joined = [
        deep | k.layer_batch_normalization(),
        x | k.layer_dense(2, use_bias=False),
    ] | k.layer_concatenate()
    return joined | k.layer_dense(1, "sigmoid")


@pytest.mark.parametrize(
    ("optimizer", "compiled", "stays_sparse"),
    [
        ("adam", True, True),
        ("nadam", True, False),
        ("rmsprop", True, True),
        ("adam", False, True),
        ("rmsprop", False, True),
    ],
)
def test_bags_train_as_stock_in_runs_or_step_by_step(
    assert_trains_as_stock, text_model, labelled, calls_of, monkeypatch, optimizer, compiled, stays_sparse
):
    monkeypatch.setattr(f"{FOLDER}.runs.WORTH_COMPILING", 0 if compiled else 10**9)
    monkeypatch.setattr(f"{FOLDER}.runs._MOST_STEPS", 7)
    monkeypatch.setattr(f"{FOLDER}.sparse.WORTH_IT_BELOW", defaultdict(lambda: 1 if stays_sparse else 1e-9))
    runs, products = calls_of("runs._run_function"), calls_of("sparse._scattered_product")
    texts, y = labelled
    # Batches without a known word, and one with too many for a run.
    texts = [*texts[:80], *[""] * 16, *[" ".join(texts)] * 2, *texts[98:]]
    model = text_model(dense_layers, output_mode="multi_hot")
    options = {"batch_size": 8, "epochs": 2, "sample_weight": np.linspace(0.5, 2, len(y))}
    stops = k.callback_early_stopping("loss", patience=9)
    assert_trains_as_stock(model, texts, y, lambda: optimizer, stops, tolerance=1e-3, **options)
    assert (bool(runs), bool(products)) == (compiled, stays_sparse)


@pytest.mark.parametrize("worth_compiling", [0, 10**9])
def test_sparse_rows_add_up_in_the_same_order_at_every_run(
    bag_model, sample, keras, monkeypatch, worth_compiling
):
    monkeypatch.setattr(f"{FOLDER}.runs.WORTH_COMPILING", worth_compiling)
    monkeypatch.setattr(f"{FOLDER}.runs._MOST_PRODUCTS", 10**12)
    monkeypatch.setattr(f"{FOLDER}.sparse.WORTH_IT_BELOW", defaultdict(lambda: 1))

    def weights():
        k.set_random_seed(0)
        labels = np.arange(len(sample[0])) % 64
        model = bag_model(sample[0], 64, "softmax", ngrams=2)
        return k.fit(model, sample[0], labels, batch_size=200, epochs=5).model.layers[1].get_weights()[0]

    np.testing.assert_array_equal(weights(), weights())


def test_runs_are_left_out_for_a_callback_that_watches_steps_or_on_request(bag_model, sample, calls_of):
    runs, steps = calls_of("runs._run_function"), []
    counter = k.callback_lambda(on_train_batch_end=lambda step, logs: steps.append(step))
    options = {"batch_size": 1, "steps_per_epoch": 1000}
    k.fit(bag_model(sample[0], max_tokens=20), *sample, callbacks=counter, **options)
    k.fit(bag_model(sample[0], max_tokens=20) | k.compile(jit_compile=False), *sample, **options)
    assert (steps, runs) == (list(range(1000)), [])
    k.fit(bag_model(sample[0], max_tokens=20), *sample, **options)
    assert runs


@pytest.mark.parametrize(
    "recurrent",
    [
        lambda: k.layer_lstm(5, dropout=0.3, recurrent_dropout=0.2),
        lambda: k.layer_lstm(5, dropout=0.3, return_sequences=True) | k.layer_lstm(2, recurrent_dropout=0.5),
        lambda: k.layer_gru(5, bias_initializer="random_normal", go_backwards=True),
        lambda: k.layer_bidirectional(k.layer_gru(3, dropout=0.3, return_sequences=True)) | k.layer_gru(2),
        lambda: k.layer_gru(5, dropout=0.3, recurrent_dropout=0.2),
    ],
)
def test_recurrent_kernels_train_as_stock_with_the_same_dropout(
    assert_trains_as_stock, text_model, labelled, calls_of, recurrent
):
    """The last batch has one text, so one core's share of it is empty."""
    calls = calls_of("time_loop._backward")
    model = text_model(
        lambda x: x | k.layer_embedding(300, 4) | recurrent() | k.layer_dense(1, "sigmoid"), 25
    )
    assert_trains_as_stock(model, *labelled, lambda: k.optimizer_adam(0.01), batch_size=83)
    assert calls


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_recurrent_batches_run_side_by_side_on_one_blas_thread_each(keras, text_model, sample, monkeypatch):
    model = text_model(lambda x: x | k.layer_embedding(300, 4) | k.layer_gru(5) | k.layer_dense(1), 25)
    together = k.predict(model, sample[0], batch_size=1000)
    time_loop, during = importlib.import_module(f"{FOLDER}.time_loop"), set()
    forward = time_loop._forward
    monkeypatch.setattr(
        time_loop, "_forward", lambda *given: during.update(blas_threads()) or forward(*given)
    )
    with threadpool_limits(2, "blas"):
        np.testing.assert_allclose(k.predict(model, sample[0], batch_size=40), together, atol=1e-6)
        assert (during, blas_threads()) == ({1}, {2})
