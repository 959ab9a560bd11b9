"""Other kinds of network than the workflows', on both sides: an epoch, then predicting from raw texts."""

import numpy as np
from harness import timed
from inputs import rows

WORDS, LENGTH, TEXTS = 20000, 300, 10000

# The width of the embedding, the optimizer, and the stock layers between the embedding and the output.
FAMILIES = {
    "averaged embedding": (64, "adam", lambda layers: [layers.GlobalAveragePooling1D()]),
    "padded convolution": (
        128,
        "rmsprop",
        lambda layers: [
            layers.Conv1D(128, 5, padding="same", activation="relu"),
            layers.GlobalMaxPooling1D(),
        ],
    ),
    "GRU": (32, "adam", lambda layers: [layers.GRU(32)]),
    "LSTM with dropout": (32, "adam", lambda layers: [layers.LSTM(32, dropout=0.2, recurrent_dropout=0.2)]),
    "attention": (
        32,
        "adam",
        lambda layers: [layers.MultiHeadAttention(2, 16), layers.GlobalAveragePooling1D()],
    ),
}


def _reviews(part):
    texts, labels = zip(*rows(part)[:TEXTS], strict=True)
    return list(texts), np.equal(labels, "pos")


def ours(family):
    import pykeras3r as k

    (x, y), (test, _) = _reviews("train"), _reviews("test")
    width, optimizer, middle = FAMILIES[family]
    vectorizer = k.text_vectorization(WORDS, output_sequence_length=LENGTH) | k.adapt(x)
    model = k.keras_model_sequential() | vectorizer | k.layer_embedding(WORDS, width)
    from keras import layers

    for layer in (*middle(layers), layers.Dense(1, "sigmoid")):
        model | layer
    k.compile(model, optimizer, "binary_crossentropy")
    return {"fit": timed(lambda: k.fit(model, x, y)), "predict": timed(lambda: k.predict(model, test))}


def stock(family):
    import keras
    from features_peers import adapted, batches
    from keras import layers
    from workflows.stock import LARGE, vectorized

    (x, y), (test, _) = _reviews("train"), _reviews("test")
    width, optimizer, middle = FAMILIES[family]
    vectorizer = adapted(x, {"max_tokens": WORDS, "output_sequence_length": LENGTH})
    ids = value = keras.Input((LENGTH,), dtype="int64")
    for layer in (layers.Embedding(WORDS, width), *middle(layers), layers.Dense(1, "sigmoid")):
        value = layer(value, value) if isinstance(layer, layers.MultiHeadAttention) else layer(value)
    model = keras.Model(ids, value)
    model.compile(optimizer, "binary_crossentropy")
    train, test = (
        vectorized(batches((texts, y * 1.0), size), vectorizer) for texts, size in ((x, 32), (test, LARGE))
    )
    return {
        "fit": timed(lambda: model.fit(train, verbose=0)),
        "predict": timed(lambda: model.predict(test, verbose=0)),
    }
