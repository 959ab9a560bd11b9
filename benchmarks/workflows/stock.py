"""The five reference workflows in stock Keras, with caching and large batches wherever results allow."""

import re
import string
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import keras
import numpy as np
from harness import SCRATCH
from inputs import IMDB, files, table
from keras import layers

LARGE = 256

warnings.filterwarnings("ignore", "`shuffle=True` was passed")


def clean(text):
    import tensorflow as tf

    return tf.strings.regex_replace(
        tf.strings.regex_replace(tf.strings.lower(text), "<br />", " "), "[[:punct:]]", ""
    )


def vectorized(dataset, vectorizer):
    return dataset.map(lambda x, y: (vectorizer(x), y), num_parallel_calls=-1).cache().prefetch(10)


def compiled(stack, optimizer="adam"):
    model = keras.Sequential(stack)
    model.compile(optimizer, "binary_crossentropy", metrics=["accuracy"])
    return model


def convnet_layers():
    return [
        layers.Embedding(20000, 128),
        layers.Dropout(0.5),
        layers.Conv1D(128, 7, strides=3, activation="relu"),
        layers.Conv1D(128, 7, strides=3, activation="relu"),
        layers.GlobalMaxPooling1D(),
        layers.Dense(128, "relu"),
        layers.Dropout(0.5),
        layers.Dense(1, "sigmoid"),
    ]


def convnet(seed):
    keras.utils.set_random_seed(seed)
    read = keras.utils.text_dataset_from_directory
    train, val = (
        read(IMDB / "train", validation_split=0.2, subset=subset, seed=1337, batch_size=size)
        for subset, size in (("training", 32), ("validation", LARGE))
    )
    test = read(IMDB / "test", batch_size=LARGE)
    on_tensorflow = keras.backend.backend() == "tensorflow"
    if not on_tensorflow:  # only there can the layer call TensorFlow, or a model take strings
        train, val, test = (part.map(lambda x, y: (clean(x), y), -1) for part in (train, val, test))
    vectorizer = layers.TextVectorization(20000, clean if on_tensorflow else None, output_sequence_length=500)
    vectorizer.adapt(train.map(lambda x, y: x).rebatch(1024))
    model = compiled([keras.Input((None,), dtype="int64"), *convnet_layers()])
    model.fit(vectorized(train, vectorizer), validation_data=vectorized(val, vectorizer), epochs=3, verbose=0)
    on_ids = model.evaluate(vectorized(test, vectorizer), return_dict=True, verbose=0)
    if on_tensorflow:
        compiled([keras.Input((1,), dtype="string"), vectorizer, model]).evaluate(test, verbose=0)
    else:
        model.evaluate(vectorized(test, vectorizer), verbose=0)
    return on_ids


def recurrent_epoch():
    """Keras has no subwords, so it is given ours, ready. Its default leaves the padding unmasked."""
    import tensorflow as tf

    keras.utils.set_random_seed(1)
    ids = np.load(SCRATCH / "subwords.npz")
    rows = tf.RaggedTensor.from_row_lengths(ids["values"], ids["lengths"])
    train = tf.data.Dataset.from_tensor_slices((rows, ids["labels"])).shuffle(10000).batch(64)
    stack = [layers.Embedding(8185, 64), layers.Bidirectional(layers.LSTM(64)), layers.Dense(64, "relu")]
    model = compiled(
        [keras.Input((None,), dtype="int32"), *stack, layers.Dense(1, "sigmoid")], keras.optimizers.Adam(1e-4)
    )
    start = time.perf_counter()
    model.fit(train.map(lambda x, y: (x.to_tensor(), y)).prefetch(10), verbose=0)
    return {"seconds": time.perf_counter() - start}


def bags(mode):
    import pandas as pd
    import tensorflow as tf
    from sklearn.model_selection import train_test_split

    def dataset(frame, size):
        return tf.data.Dataset.from_tensor_slices(
            (frame["text"].tolist(), (frame["label"] == "pos") * 1)
        ).batch(size)

    keras.utils.set_random_seed(1)
    reviews = pd.read_csv(table("all"))
    rest, test = train_test_split(reviews, test_size=10000, stratify=reviews["label"])
    train, val = train_test_split(rest, test_size=8000, stratify=rest["label"])
    vectorizer = layers.TextVectorization(
        10000, output_mode=mode, ngrams=(2, 3) if mode == "tf_idf" else None
    )
    vectorizer.adapt(dataset(train, 1024).map(lambda x, y: x))
    stack = [keras.Input((10000,))]
    for _ in range(2):
        stack += [
            layers.Dense(64, "relu", kernel_regularizer=keras.regularizers.L2(1e-3)),
            layers.Dropout(0.1),
        ]
    model = compiled([*stack, layers.Dense(1, "sigmoid")])
    train, val, test = (
        vectorized(dataset(frame, size), lambda x: tf.cast(vectorizer(x), "float32"))
        for frame, size in ((train, 32), (val, LARGE), (test, LARGE))
    )
    model.fit(train, validation_data=val, epochs=5, verbose=0)
    return model.evaluate(test, return_dict=True, verbose=0)


def by_hand():
    import tensorflow as tf

    def reviews(part):
        neg, pos = (
            tf.data.TextLineDataset(files(part, label), num_parallel_reads=2) for label in ("neg", "pos")
        )
        neg = neg.map(lambda x: (x, 0))
        return neg.concatenate(pos.map(lambda x: (x, 1))).cache()

    def bag(texts):
        return tf.math.bincount(vectorizer(texts), minlength=1002, maxlength=1002, dtype="float32", axis=-1)[
            :, 1:
        ]

    keras.utils.set_random_seed(1)
    train, test = reviews("train"), reviews("test")
    vectorizer = layers.TextVectorization(1002, standardize=None, output_sequence_length=50)
    vectorizer.adapt(train.batch(1024).map(lambda x, y: x))
    model = compiled([keras.Input((1001,)), layers.Dense(100, "relu"), layers.Dense(1, "sigmoid")], "nadam")
    train, test = vectorized(train.shuffle(25000).batch(32), bag), vectorized(test.batch(LARGE), bag)
    return {
        "accuracy": model.fit(train, validation_data=test, epochs=5, verbose=0).history["val_accuracy"][-1]
    }


def multi_hot():
    """Like ours, it derives the ids from the raw reviews."""
    spaces = str.maketrans(dict.fromkeys(re.sub("'", "", string.punctuation), " "))

    def reviews(part):
        paths = files(part, "neg") + files(part, "pos")
        order = np.random.permutation(len(paths))
        return [
            Path(paths[at]).read_text("utf-8").lower().translate(spaces).split() for at in order
        ], order // 12500

    def bag(rows):
        matrix = np.zeros((len(rows), 5000), np.float32)
        for row, words in zip(matrix, rows, strict=True):
            row[[1, *(ids.get(word, 2) for word in words)]] = 1
        return matrix

    keras.utils.set_random_seed(1)
    (train, y_train), (test, y_test) = reviews("train"), reviews("test")
    counts = Counter(word for words in train for word in words)
    ids = {word: rank + 4 for rank, (word, _) in enumerate(counts.most_common(4996))}
    stack = [
        keras.Input((5000,)),
        layers.Dense(32, "relu"),
        layers.Dense(32, "relu"),
        layers.Dense(1, "sigmoid"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "best.keras")
        best = keras.callbacks.ModelCheckpoint(path, monitor="val_accuracy", mode="max", save_best_only=True)
        compiled(stack, "rmsprop").fit(bag(train), y_train, 512, 10, 0, [best], validation_split=0.1)
        return keras.saving.load_model(path).evaluate(bag(test), y_test, 512, return_dict=True, verbose=0)
