"""Single features of pykeras3r. Each is timed after a small call that loads its libraries."""

import numpy as np
from harness import SCRATCH, repeats, timed
from inputs import IMDB, rows, table, texts
from workflows.ours import convnet_layers, recurrent_model

import pykeras3r as k

CLEAN = k.text_lower() | k.text_replace("<br />", " ") | k.text_strip_punctuation()


def adapt(corpus, count, options):
    data = texts(corpus, count)
    k.text_vectorization(**options) | k.adapt(data[:100])
    return timed(lambda: k.text_vectorization(**options) | k.adapt(data), repeats(data))


def vectorize(corpus, count, options):
    vectorizer, data = k.text_vectorization(**options) | k.adapt(texts(corpus, 10000)), texts(corpus, count)
    vectorizer(data[:2])
    return timed(lambda: vectorizer(data), repeats(data))


def vectorize_files(options):
    vectorizer = k.text_vectorization(**options) | k.adapt(texts("train", 10000))
    vectorizer("warm")
    return timed(
        lambda: [vectorizer(k.text_dataset_from_directory(IMDB / part)) for part in ("train", "test")]
    )


def tf_idf():
    def job(data):
        return (k.text_vectorization(output_mode="tf_idf", ngrams=2, sparse=True) | k.adapt(data))(data)

    data = texts("train")
    job(data[:100])
    return timed(lambda: job(data))


def read_table():
    def job(path):
        return k.to_pandas(k.text_dataset_from_file(path, text="text", label="label"))

    job(table("test", 1000))
    return timed(lambda: job(table("all")))


def subwords():
    def job(data):
        return (k.text_vectorization(8185, None, "subword", ragged=True) | k.adapt(data))(data)

    data = texts("train")
    job(data[:100])
    return timed(lambda: job(data))


def convnet(data):
    vectorizer = k.text_vectorization(20000, CLEAN, output_sequence_length=500) | k.adapt(data)
    return k.keras_model_sequential() | vectorizer | convnet_layers() | k.compile("adam", metrics="accuracy")


def answer(verb, model, corpus, count):
    verb, model, data = getattr(k, verb), k.load_model(SCRATCH / f"{model}.keras"), texts(corpus, count)
    verb(model, data[:2])
    return timed(lambda: verb(model, data), repeats(data))


def fit_classifier(corpus, count):
    x, y = zip(*rows(corpus)[:count], strict=True)
    k.text_classifier() | k.fit(x[::20], y[::20], verbose=0)
    return timed(lambda: k.text_classifier() | k.fit(x, y, verbose=0))


def streamed(verb, corpus):
    """A verb on a CSV file that is never in memory as a whole."""
    data = k.text_dataset_from_file(table(corpus), text="text", label="label")
    if verb == "adapt":
        k.text_vectorization() | k.adapt("warm")
        return timed(lambda: k.text_vectorization(20000) | k.adapt(data))
    if verb != "fit":
        model = k.load_model(SCRATCH / "convnet.keras")
        return timed(lambda: getattr(k, verb)(model, data))
    vectorizer = k.text_vectorization(20000) | k.adapt(texts("train", 1000))
    model = k.keras_model_sequential() | vectorizer | k.layer_embedding(20000, 16)
    model | k.layer_global_average_pooling_1d() | k.layer_dense(1, "sigmoid") | k.compile("adam")
    return timed(lambda: k.fit(model, data))


def prepare():
    """The models and ids that several benchmarks read. Making and using them fills Numba's cache."""
    k.set_random_seed(1)
    reviews = k.text_dataset_from_file(table("train"), text="text", label="label")
    convnet(reviews) | k.fit(reviews, steps_per_epoch=100) | k.save_model(SCRATCH / "convnet.keras")
    k.text_classifier() | k.fit(reviews) | k.save_model(SCRATCH / "classifier.keras")
    for name in ("convnet", "classifier"):
        k.classify(k.load_model(SCRATCH / f"{name}.keras"), texts("train", 100))
    few = reviews | k.dataset_take(1)
    recurrent_model("b", few) | k.fit(few)
    ids = (k.text_vectorization(8185, None, "subword", ragged=True) | k.adapt(reviews))(reviews)
    values, labels = np.concatenate(ids).astype(np.int32), k.to_pandas(reviews)["label"].cat.codes
    np.savez(SCRATCH / "subwords.npz", values=values, lengths=list(map(len, ids)), labels=labels)
