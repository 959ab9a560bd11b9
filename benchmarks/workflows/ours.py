"""The five reference workflows in pykeras3r. `stock.py` has the same ones in stock Keras."""

import tempfile
import time
from pathlib import Path

from inputs import IMDB, files, table

import pykeras3r as k


def convnet(seed):
    k.set_random_seed(seed)
    train, val = (
        k.text_dataset_from_directory(IMDB / "train", validation_split=0.2, subset=subset, seed=1337)
        for subset in ("training", "validation")
    )
    test = k.text_dataset_from_directory(IMDB / "test")
    clean = k.text_lower() | k.text_replace("<br />", " ") | k.text_strip_punctuation()
    vectorizer = k.text_vectorization(20000, clean, output_sequence_length=500)
    k.adapt(vectorizer, train | k.dataset_map(lambda x, y: x))
    as_ids = k.dataset_map(lambda x, y: (vectorizer(k.op_expand_dims(x, -1)), y)) | k.dataset_cache()

    ids = k.keras_input(shape=(None,), dtype="int64")
    model = k.keras_model(ids, ids | convnet_layers()) | k.compile("adam", "binary_crossentropy", "accuracy")
    on_ids = model | k.fit(train | as_ids, validation_data=val | as_ids, epochs=3) | k.evaluate(test | as_ids)

    text = k.keras_input(shape=(1,), dtype="string")
    whole = k.keras_model(text, text | vectorizer | model) | k.compile(
        "adam", "binary_crossentropy", "accuracy"
    )
    facts = {"batches": [len(train), len(val), len(test)], "parameters": k.count_params(model)}
    return on_ids | facts | {"on_text": k.evaluate(whole, test)}


def convnet_layers():
    return (
        k.layer_embedding(20000, 128)
        | k.layer_dropout(0.5)
        | k.layer_conv_1d(128, 7, strides=3, activation="relu")
        | k.layer_conv_1d(128, 7, strides=3, activation="relu")
        | k.layer_global_max_pooling_1d()
        | k.layer_dense(128, "relu")
        | k.layer_dropout(0.5)
        | k.layer_dense(1, "sigmoid", name="predictions")
    )


def recurrent_model(variant, train):
    def both_ways(units, **options):
        return k.layer_bidirectional(k.layer_lstm(units, **options))

    vectorizer = k.text_vectorization(8185, standardize=None, split="subword") | k.adapt(train)
    model = k.keras_model_sequential() | vectorizer | k.layer_embedding(8185, 64)
    if variant == "d":
        (
            model
            | both_ways(64, return_sequences=True)
            | both_ways(32)
            | k.layer_dense(64, "relu")
            | k.layer_dropout(0.5)
        )
    else:
        model | (both_ways(64) if variant == "b" else k.layer_lstm(64)) | k.layer_dense(64, "relu")
    return (
        model
        | k.layer_dense(1, "sigmoid")
        | k.compile(k.optimizer_adam(1e-4), "binary_crossentropy", "accuracy")
    )


def recurrent(variant):
    """The test accuracy of the best of at most 10 epochs, chosen on a tenth of the training reviews."""
    k.set_random_seed(1)
    reviews, test = k.text_dataset_imdb(download=False)
    train, val = k.split_dataset(reviews, right_size=0.1, shuffle=True)
    best = k.callback_early_stopping("val_accuracy", patience=2, restore_best_weights=True)
    batches = train | k.dataset_shuffle(10000) | k.dataset_padded_batch(64)
    history = recurrent_model(variant, train) | k.fit(batches, validation_data=val, epochs=10, callbacks=best)
    facts = {
        "parameters": k.count_params(history),
        "epoch": best.best_epoch + 1,
        "val": history["val_accuracy"],
    }
    return k.evaluate(history, test) | facts


def recurrent_epoch():
    k.set_random_seed(1)
    train = k.text_dataset_imdb("train", 64, download=False)
    model = recurrent_model("b", train)
    start = time.perf_counter()
    k.fit(model, train)
    return {"seconds": time.perf_counter() - start}


def bags(mode):
    import pandas as pd

    k.set_random_seed(1)
    reviews = k.text_dataset(pd.read_csv(table("all")))
    rest, test = k.split_dataset(reviews, right_size=10000, shuffle=True)
    train, val = k.split_dataset(rest, right_size=8000, shuffle=True)
    ngrams = (2, 3) if mode == "tf_idf" else None
    vectorizer = k.text_vectorization(10000, output_mode=mode, ngrams=ngrams) | k.adapt(train)
    model = k.keras_model_sequential() | vectorizer
    for _ in range(2):
        model | k.layer_dense(64, "relu", kernel_regularizer=k.regularizer_l2(1e-3)) | k.layer_dropout(0.1)
    model | k.layer_dense(1, "sigmoid") | k.compile("adam", "binary_crossentropy", "accuracy")
    return model | k.fit(train, validation_data=val, epochs=5) | k.evaluate(test)


def by_hand():
    def reviews(part):
        neg, pos = (k.text_line_dataset(files(part, label)) for label in ("neg", "pos"))
        labelled = neg | k.dataset_map(lambda x: (x, 0)), pos | k.dataset_map(lambda x: (x, 1))
        return (
            k.dataset_concatenate(*labelled)
            | k.dataset_shuffle(25000)
            | k.dataset_batch(32)
            | k.dataset_cache()
        )

    k.set_random_seed(1)
    train, test = reviews("train"), reviews("test")
    vectorizer = k.text_vectorization(1002, standardize=None, output_sequence_length=50) | k.adapt(train)
    model = k.keras_model_sequential() | vectorizer | k.layer_bag_of_words(1002) | k.layer_dense(100, "relu")
    model | k.layer_dense(1, "sigmoid") | k.compile("nadam", "binary_crossentropy", "accuracy")
    accuracies = k.fit(model, train, validation_data=test, epochs=5)["val_accuracy"]
    return {"accuracy": accuracies[-1], "epochs": accuracies, "batches": len(train)}


def multi_hot():
    k.set_random_seed(1)
    train, test = k.dataset_imdb(num_words=5000)
    model = k.keras_model_sequential() | k.layer_bag_of_words(5000, "multi_hot", drop_padding=False)
    model | k.layer_dense(32, "relu") | k.layer_dense(32, "relu") | k.layer_dense(1, "sigmoid")
    model | k.compile("rmsprop", "binary_crossentropy", "accuracy")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "best.keras")
        best = k.callback_model_checkpoint(path, monitor="val_accuracy", mode="max", save_best_only=True)
        k.fit(model, *train, batch_size=512, epochs=10, validation_split=0.1, callbacks=best)
        return k.evaluate(k.load_model(path), *test) | {"parameters": k.count_params(model)}
