import numpy as np
import pytest

import pykeras3r as k


@pytest.fixture(scope="session")
def oracle(keras):
    """Makes a model that answers the text "w2" with its third class, so that a test decides every answer."""

    def make(names, multi_label=False):
        words = [f"w{at}" for at in range(len(names))]
        vectorizer = k.text_vectorization(output_mode="multi_hot", vocabulary=words)
        output = k.layer_dense(len(names), "sigmoid" if multi_label else "softmax")
        model = k.keras_model_sequential() | vectorizer | output
        kernel = 10 * np.eye(len(names) + 1, len(names), -1)
        k.as_keras_model(model).set_weights([kernel, np.full(len(names), -5.0)])
        model.class_names, model.multi_label = list(names), multi_label
        return model

    return make


@pytest.fixture(scope="session")
def pets(oracle):
    """A model, texts and labels: of three cats one is taken for a dog, and no fish occurs."""
    return oracle(["dog", "cat", "fish"]), ["w1", "w1", "w0", "w0"], ["cat", "cat", "cat", "dog"]


@pytest.fixture(scope="session")
def awkward(oracle):
    """The same, with class names that a plot, a page or a terminal could take for instructions."""
    names = ["$5^$ and $\\x$", "好评", "<b>&\x1b[31m", "a" * 99 + "1" + "z" * 99, "a" * 99 + "2" + "z" * 99]
    return oracle(names), ["w0", "w1", "w2", "w3", "w3"], names


@pytest.fixture(scope="session")
def many(oracle):
    """The same, with 130 classes, of which only the last two are mixed up."""
    names = [f"class {at:03}" for at in range(130)]
    return oracle(names), [f"w{at}" for at in [*range(130), 128, 128]], [*names, names[-1], names[-1]]
