"""What a user of keras3 expects. tests/testthat/test-keras3.R compares the signatures."""

import numpy as np
import pytest

import pykeras3r as k


def test_an_argument_without_work_is_ignored_if_harmless_and_else_refused(reviews, tmp_path):
    batches = k.text_dataset(["a", "b", "c"]) | k.dataset_batch(2, num_parallel_calls=-1, name="texts")
    assert len(batches) == 2
    assert k.layer_input(k.shape(None, (2, -1)), sparse=True, optional=False).shape == (None, None, 2, None)
    k.save_model(reviews, tmp_path / "m.keras", zipped=True)
    with pytest.raises(
        k.Error, match=r"`zipped` must be left out here\. Received: False\. A model is always"
    ):
        reviews | k.save_model(tmp_path / "m.keras", zipped=False)
    assert reviews | k.evaluate(["a joy"], ["pos"], callbacks=[]) == k.evaluate(reviews, ["a joy"], ["pos"])
    with pytest.raises(k.Error, match=r"`steps` must be left out.*dataset_take"):
        k.predict(reviews, ["a joy"], steps=1)
    with pytest.raises(k.Error, match="`tensor` must be left out"):
        k.keras_input(2, tensor=np.eye(2))


def test_own_metrics_are_scored_and_left_out_of_the_file(keras, tmp_path):
    class Rows(keras.metrics.Sum):
        def update_state(self, y_true, y_pred, sample_weight=None):
            super().update_state(keras.ops.ones_like(y_true))

    gap = k.custom_metric("gap", lambda y_true, y_pred: abs(y_true - y_pred))
    model = k.keras_model_sequential([4]) | k.layer_dense(1, "sigmoid")
    model | k.compile(metrics=[gap, "accuracy", Rows("rows")])
    x, y = np.eye(4), [0, 1, 0, 1]
    history = k.fit(model, x, y, batch_size=2, epochs=2, validation_data=(x[:2], y[:2]))
    assert (history["rows"], history["val_rows"]) == ([4, 4], [2, 2])
    assert history["val_gap"][-1] == pytest.approx(np.abs(k.predict(model, x[:2]).ravel() - y[:2]).mean())
    k.save_model(model, tmp_path / "m.keras")
    assert set(k.evaluate(k.load_model(tmp_path / "m.keras"), x, y)) == {"accuracy", "loss"}


def test_masked_positions_count_in_no_later_layer(tmp_path):
    first = k.bidirectional(k.layer_simple_rnn(1, return_sequences=True))
    model = k.keras_model_sequential([None, 2]) | k.layer_masking(-1) | first | k.layer_simple_rnn(1)
    rows = np.array([[[1, 2], [3, 1], [-1, -1]]], "float32")
    k.save_model(model, path := tmp_path / "m.keras")
    np.testing.assert_allclose(k.predict(k.load_model(path), rows), k.predict(model, rows[:, :2]), atol=1e-6)
