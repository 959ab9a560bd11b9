import os
import signal

import numpy as np
import pandas as pd
import pytest

import pykeras3r as k

TEXTS = [f"{word} {number}" for word in ("red", "green", "blue") for number in range(20)]
COLOURS = [text.split()[0] for text in TEXTS]
IS_RED = [int(colour == "red") for colour in COLOURS]


def convnet(x):
    x = x | k.layer_embedding(300, 16) | k.layer_dropout(0.2) | k.layer_conv_1d(16, 3, activation="relu")
    return x | k.layer_global_max_pooling_1d() | k.layer_dense(1, "sigmoid")


def maximum(layers):
    return layers | k.layer_global_max_pooling_1d()


def test_ids_and_raw_text_give_the_same_scores_and_class_names():
    train, test = k.split_dataset(k.text_dataset_sample(), right_size=0.2)
    vectorizer = k.text_vectorization(300, output_sequence_length=40) | k.adapt(
        train | k.dataset_map(lambda x, y: x)
    )
    as_ids = k.dataset_map(lambda x, y: (vectorizer(k.op_expand_dims(x, -1)), y)) | k.dataset_cache()
    ids = k.keras_input((None,), dtype="int64")
    model = k.keras_model(ids, convnet(ids)) | k.compile(
        k.optimizer_adam(0.01), "binary_crossentropy", "accuracy"
    )
    scores = model | k.fit(train | as_ids, epochs=5) | k.evaluate(test | as_ids)
    assert scores["accuracy"] > 0.8
    assert scores["loss"] > 0
    with pytest.raises(ValueError, match="change the ids"):
        k.adapt(vectorizer, test)
    text = k.keras_input((1,), dtype="string")
    whole = k.keras_model(text, model(vectorizer(text))) | k.compile(
        "adam", "binary_crossentropy", "accuracy"
    )
    assert k.evaluate(whole, test) == pytest.approx(scores)
    assert whole.class_names == ["neg", "pos"]


@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
@pytest.mark.parametrize(
    ("optimizer", "middle"),
    [
        (
            "adam",
            lambda: (
                k.layer_conv_1d(4, 5, strides=2, kernel_regularizer="l2") | k.layer_global_max_pooling_1d()
            ),
        ),
        ("adamw", lambda: k.layer_bidirectional(k.layer_lstm(3, return_sequences=True)) | k.layer_lstm(2)),
        ("sgd", lambda: k.layer_lstm(3, go_backwards=True, recurrent_regularizer="l1")),
        ("rmsprop", lambda: k.layer_bidirectional(k.layer_lstm(3), "sum")),
        ("sgd", lambda: maximum(k.layer_conv_1d(4, 3) | k.layer_batch_normalization())),
        ("sgd", lambda: maximum(k.layer_conv_1d(4, 3, activity_regularizer="l2"))),
        ("nadam", lambda: maximum(k.layer_conv_1d(4, 3))),
        (lambda: k.optimizer_adam(0.01, clipnorm=1e-3, epsilon=1e-4), lambda: maximum(k.layer_conv_1d(4, 3))),
        (lambda: k.optimizer_adam(0.01, clipvalue=1e-3), lambda: maximum(k.layer_conv_1d(4, 3))),
        (lambda: k.optimizer_adam(0.01, global_clipnorm=1e-2), lambda: maximum(k.layer_conv_1d(4, 3))),
    ],
)
def test_training_gives_the_weights_and_scores_that_stock_keras_does(
    assert_trains_as_stock, text_model, labelled, optimizer, middle
):
    model = text_model(lambda x: x | k.layer_embedding(300, 4) | middle() | k.layer_dense(1, "sigmoid"), 60)
    texts, y = (column[:90] for column in labelled)
    make = optimizer if callable(optimizer) else lambda: optimizer
    assert_trains_as_stock(
        model, texts, y, make, batch_size=16, epochs=2, sample_weight=np.linspace(0.5, 2, 90)
    )


def test_weights_in_bfloat16_take_the_steps_of_stock_keras(assert_trains_as_stock, text_model, labelled):
    model = text_model(lambda x: x | k.layer_dense(1, "sigmoid", dtype="bfloat16"), output_mode="multi_hot")
    optimizer = lambda: k.optimizer_adam(0.01, beta_2=0.99)  # noqa: E731
    assert_trains_as_stock(model, *labelled, optimizer, batch_size=10, tolerance=1e-6)


def test_a_nested_model_keeps_the_mode_that_it_was_called_in(keras):
    normalization, inputs = keras.layers.BatchNormalization(), keras.Input((2,))
    inner = keras.Sequential([keras.Input((2,)), normalization])
    model = keras.Model(inputs, keras.layers.Dense(1)(inner(inputs, training=False)))
    model | k.compile(loss="mse") | k.fit(np.full((8, 2), 5.0), np.arange(8.0))
    assert not normalization.moving_mean.numpy().any()


def test_training_changes_no_array_that_shared_the_weights(text_model, sample):
    given = np.ones((300, 16), np.float32)
    embedding = k.layer_embedding(300, 16, weights=given)
    model = text_model(
        lambda x: x | embedding | k.layer_global_max_pooling_1d() | k.layer_dense(1, "sigmoid")
    )
    k.fit(model | k.compile("adam"), *sample)
    snapshot = embedding.keras_layer.embeddings.value.read_value()
    before = np.array(snapshot)
    k.fit(model, *sample)
    assert (given == 1).all()
    assert (np.array(snapshot) == before).all()
    assert (embedding.keras_layer.get_weights()[0] != before).any()


def test_grouping_by_length_shows_each_text_once_an_epoch(text_model):
    texts = ["film " * length for length in range(1, 204)]
    model = text_model(convnet) | k.compile(
        k.optimizer_sgd(0.0), weighted_metrics=k.metric_binary_accuracy(threshold=1e-9)
    )
    labels, weights = np.arange(203) % 2, np.arange(203.0) ** 2
    history = k.fit(model, texts, labels, sample_weight=weights, batch_size=8, epochs=2)
    assert history["binary_accuracy"] == pytest.approx([np.average(labels, weights=weights)] * 2, rel=1e-5)


def test_one_seed_gives_one_model(text_model, sample):
    def trained(seed):
        k.set_random_seed(seed)
        return (
            text_model(convnet)
            | k.compile("adam")
            | k.fit(*sample, validation_split=0.2)
            | k.predict(sample[0])
        )

    np.testing.assert_array_equal(trained(1), trained(1))
    assert not np.allclose(trained(1), trained(2))


@pytest.mark.parametrize(
    ("activation", "loss"),
    [("softmax", "categorical_crossentropy"), ("softmax", "sparse_categorical_crossentropy"), (None, None)],
)
def test_many_classes_from_sorted_rows_matched_by_name(bag_model, activation, loss):
    history = k.fit(bag_model(TEXTS, 3, activation, loss), TEXTS, COLOURS, epochs=15, validation_split=0.2)
    assert history["val_accuracy"][-1] == 1
    lacking_a_class = pd.Categorical(COLOURS[:40], ["red", "green"])
    assert k.evaluate(history, TEXTS[:40], lacking_a_class)["accuracy"] == 1
    result = k.classify(history, TEXTS)
    assert result["label"].tolist() == COLOURS
    assert result["probability"].between(1 / 3, 1).all()
    with pytest.raises(ValueError, match="'pink' are not among the classes of the model"):
        k.evaluate(history, ["a", "b"], ["red", "pink"])


@pytest.mark.parametrize("loss", ["categorical_crossentropy", "sparse_categorical_crossentropy"])
def test_each_metric_gets_the_labels_in_its_own_form(bag_model, loss):
    metrics = [
        "categorical_accuracy",
        "sparse_categorical_accuracy",
        k.metric_f1_score(average="macro"),
        "AUC",
    ]
    model = bag_model(TEXTS, 3, "softmax") | k.compile(k.optimizer_adam(0.1), loss, metrics)
    scores = model | k.fit(TEXTS, COLOURS, epochs=10) | k.evaluate(TEXTS, COLOURS)
    del scores["loss"]
    assert scores == pytest.approx(dict.fromkeys([*metrics[:2], "f1_score", "AUC"], 1))


def test_a_second_fit_holds_out_the_same_rows(bag_model, sample):
    model = bag_model(sample[0]) | k.compile(k.optimizer_sgd(0))
    first, second = (k.fit(model, *sample, validation_split=0.1)["val_loss"] for _ in range(2))
    assert first == second


def test_several_labels_a_text(bag_model):
    labels = [
        [colour] + ["small"] * (len(text.split()[1]) == 1)
        for text, colour in zip(TEXTS, COLOURS, strict=True)
    ]
    history = k.fit(bag_model(TEXTS, 4), TEXTS, labels, epochs=30)
    assert k.classify(history, [*TEXTS, None])["label"].tolist() == [*labels, None]
    assert k.evaluate(history, TEXTS, labels)["accuracy"] == 1
    with pytest.raises(ValueError, match="several labels or none"):
        k.fit(bag_model(TEXTS, 4, "softmax"), TEXTS, labels)


def test_every_spelling_of_binary_labels_gives_the_same_loss(bag_model):
    model = k.fit(bag_model(TEXTS), TEXTS, IS_RED).model
    y = np.array(IS_RED)
    forms = [y[:, None], y * 1.0, y.astype(str), y.astype(bool), np.eye(2)[y], pd.Categorical(y, [1, 0])]
    assert [k.evaluate(model, TEXTS, form) for form in forms] == [k.evaluate(model, TEXTS, y)] * len(forms)


def test_accuracy_of_logits_cuts_at_zero(bag_model):
    model = bag_model(TEXTS, 1, None, k.loss_binary_crossentropy(from_logits=True))
    k.fit(model, TEXTS, IS_RED, epochs=3)
    assert k.evaluate(model, TEXTS, IS_RED)["accuracy"] == pytest.approx(
        np.mean(k.classify(model, TEXTS)["label"] == IS_RED)
    )


@pytest.mark.filterwarnings("ignore:.*read as their positions")
def test_class_weights_by_name_or_number_are_sample_weights(bag_model):
    labels = np.where(IS_RED, "red", "other")

    def loss(**options):
        k.set_random_seed(0)
        return k.fit(bag_model(TEXTS), TEXTS, labels, **options)["loss"]

    expected = loss(sample_weight=np.where(IS_RED, 1.5, 0.75))
    for weights in ({"red": 1.5, "other": 0.75}, {1: 1.5, 0: 0.75}, "balanced"):
        assert loss(class_weight=weights) == expected


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        (TEXTS, COLOURS, {}, r"3 classes, 'blue \(20\)'.*1 unit stands for 2"),
        (["a", "b", "c"], ["x", None, "y"], {}, r"no label in row 2 \(counting from 1\)"),
        (["a", "b", "c"], [0, 1, np.nan], {}, "no label in row 3"),
        (["a", None], [0, 1], {}, "no text in row 2"),
        (["a", "b"], None, {}, "has no labels"),
        ([], [], {}, "has no rows"),
        (["a", "b"], [0.5, 7.5], {}, "numbers from 0.5 to 7.5"),
        (["a", "b"], ["x", "y"], {"class_weight": {"z": 2}}, "`class_weight` must be"),
        (["a", "b"], ["x", "y"], {"validation_data": (["a"], ["z"])}, "'z' are not among"),
    ],
)
def test_mistakes_are_refused_before_the_model_changes(bag_model, texts, labels, options, message):
    model = bag_model(TEXTS)
    with pytest.raises(ValueError, match=message):
        k.fit(model, texts, labels, **options)
    assert model.class_names is None


@pytest.mark.parametrize(
    ("units", "activation", "loss", "message"),
    [
        (1, "softmax", "binary_crossentropy", "1 unit cannot work with softmax"),
        (1, "sigmoid", "categorical_crossentropy", "1 unit cannot work with categorical"),
        (1, None, "bce", "takes probabilities.*from_logits=True"),
        (3, "sigmoid", "cross", "`loss` must be a name that Keras knows"),
    ],
)
def test_outputs_and_losses_that_cannot_learn_are_refused(bag_model, units, activation, loss, message):
    with pytest.raises(ValueError, match=message):
        bag_model(TEXTS, units, activation, loss)


def test_callbacks(bag_model, tmp_path):
    callbacks = [
        k.callback_model_checkpoint(tmp_path / "best.keras", save_best_only=True),
        k.callback_early_stopping(patience=2, restore_best_weights=True),
        k.callback_learning_rate_scheduler(lambda epoch, rate: rate / 2),
        k.callback_csv_logger(tmp_path / "log.csv"),
    ]
    labels, opposite = np.where(IS_RED, "yes", "no"), np.where(IS_RED, "no", "yes")
    history = k.fit(
        bag_model(TEXTS), TEXTS, labels, validation_data=(TEXTS, opposite), epochs=9, callbacks=callbacks
    )
    assert history["learning_rate"] == pytest.approx([0.025, 0.0125, 0.00625])
    assert pd.read_csv(tmp_path / "log.csv")["val_loss"].tolist() == pytest.approx(history["val_loss"])
    pd.testing.assert_frame_equal(
        k.classify(k.load_model(tmp_path / "best.keras"), TEXTS), k.classify(history, TEXTS)
    )


def test_steps_and_epochs(bag_model, capsys):
    steps = []
    counter = k.callback_lambda(on_train_batch_end=lambda step, logs: steps.append(step))
    options = {"steps_per_epoch": 3, "validation_steps": 1, "validation_freq": 2, "verbose": 2}
    data = k.text_dataset(TEXTS, IS_RED)
    history = k.fit(
        bag_model(TEXTS), data, validation_data=data, initial_epoch=2, epochs=4, callbacks=counter, **options
    )
    assert (steps, history.epoch, len(history["val_loss"])) == ([0, 1, 2] * 2, [2, 3], 1)
    assert capsys.readouterr().out.startswith("Epoch 3/4: accuracy")
    assert k.to_pandas(history)["epoch"].tolist() == [3, 4]


def test_ctrl_c_leaves_a_usable_model(bag_model, request):
    # A job in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    model = bag_model(TEXTS)
    interrupt = k.callback_lambda(on_epoch_end=lambda *_: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        k.fit(model, TEXTS, np.where(IS_RED, "yes", "no"), epochs=99, callbacks=interrupt)
    assert k.classify(model, "red")["label"][0] in ("yes", "no")


def test_tokens_past_the_memory_budget_train_the_same_from_disk(bag_model, sample, monkeypatch):
    def loss():
        k.set_random_seed(0)
        return k.fit(bag_model(sample[0]), *sample)["loss"]

    in_memory = loss()
    monkeypatch.setattr("pykeras3r._keras.network.row_store._BYTES_IN_MEMORY", 100)
    monkeypatch.setattr("pykeras3r._data.dataset._PIECE_ROWS", 70)
    assert loss() == in_memory


@pytest.mark.usefixtures("keras")
def test_features_regression_and_tensorflow_datasets():
    import tensorflow as tf

    x = np.random.default_rng(0).normal(size=(64, 3))
    model = k.keras_model_sequential() | k.layer_dense(1) | k.compile(k.optimizer_adam(0.1), "mse")
    k.fit(model, tf.data.Dataset.from_tensor_slices((x, 2 * x[:, 0])).batch(8), epochs=15)
    np.testing.assert_allclose(k.predict(model, x)[:, 0], 2 * x[:, 0], atol=0.05)
    with pytest.raises(ValueError, match="predicts numbers"):
        k.classify(model, x)


def test_unspaced_chinese_reviews_with_the_default_vectorizer(corpora, bag_model):
    reviews = k.text_dataset(pd.read_csv(corpora / "waimai/waimai_10k.csv"))
    train, test = k.split_dataset(reviews, right_size=0.2, shuffle=True)
    assert (
        bag_model(train)
        | k.compile(k.optimizer_adam(0.01), metrics="accuracy")
        | k.fit(train, epochs=2)
        | k.evaluate(test)
    )["accuracy"] > 0.85
