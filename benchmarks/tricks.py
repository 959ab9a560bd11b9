"""Each trick of `_keras/accelerate/`, timed on and off on a job that it serves."""

import contextlib
from collections import defaultdict
from functools import partial
from unittest import mock

import families
from harness import SCRATCH, timed
from inputs import rows
from workflows.ours import convnet_layers

import pykeras3r as k


def convnet():
    (x, y), (test, _) = (zip(*rows(part)[:10000], strict=True) for part in ("train", "test"))
    vectorizer = k.text_vectorization(20000, output_sequence_length=500) | k.adapt(x)
    model = k.keras_model_sequential() | vectorizer | convnet_layers() | k.compile("adam")
    return {"fit": timed(lambda: k.fit(model, x, y)), "predict": timed(lambda: k.predict(model, test))}


def bag(words):
    (x, y), (test, _) = (zip(*rows(part), strict=True) for part in ("train", "test"))
    vectorizer = k.text_vectorization(words, output_mode="multi_hot") | k.adapt(x)
    model = k.keras_model_sequential() | vectorizer | k.layer_dense(64, "relu") | k.layer_dense(1, "sigmoid")
    k.compile(model, "adam")
    return {
        "fit": timed(lambda: k.fit(model, x, y, epochs=3)),
        "predict": timed(lambda: k.predict(model, test)),
    }


def one_text():
    model = k.load_model(SCRATCH / "convnet.keras")
    k.predict(model, "warm")
    return {"predict": timed(lambda: k.predict(model, "a fine film"), 201)}


def stock_adam(fused, postponed, optimizer, gradient, variable, rate):
    if hasattr(gradient, "indices"):
        return fused(postponed, optimizer, gradient, variable, rate)
    return type(optimizer).update_step(optimizer, gradient, variable, rate)


JOBS = {
    "convnet": convnet,
    "convnet, one text": one_text,
    "bag of 10,000 words": partial(bag, 10000),
    "bag of 50,000 words": partial(bag, 50000),
    **{name: partial(families.ours, name) for name in families.FAMILIES},
}
# The job, its part, and the name to replace with what switches the trick off.
TRICKS = {
    "graphs of open shape": ("convnet, one text", "predict", "is_available", lambda _: False),
    "Adam in one pass": ("bag of 50,000 words", "fit", "optimizers._update_step", stock_adam),
    "lazy updates": ("averaged embedding", "fit", "optimizers._lazy_embeddings", lambda *_: ()),
    "convolution by lookups": ("convnet", "predict", "lookups.embedded_convolutions", lambda _: {}),
    "sparse convolution gradients": ("padded convolution", "fit", "convolution.overrides", lambda _: {}),
    "compiled recurrent loop": ("GRU", "fit", "recurrent._is_plain", lambda _: False),
    "one BLAS thread": ("GRU", "fit", "runner.one_blas_thread", contextlib.nullcontext),
    "sparse first layer": ("bag of 50,000 words", "predict", "sparse.WORTH_IT_BELOW", defaultdict(int)),
    "compiled runs": ("bag of 10,000 words", "fit", "runs.is_worthwhile", lambda *_: False),
}


def timing(trick, is_on):
    job, part, name, stand_in = TRICKS[trick]
    from pykeras3r._keras.accelerate import optimizers

    stand_in = partial(stock_adam, optimizers._update_step) if stand_in is stock_adam else stand_in
    with contextlib.nullcontext() if is_on else mock.patch(f"pykeras3r._keras.accelerate.{name}", stand_in):
        return JOBS[job]()[part]
