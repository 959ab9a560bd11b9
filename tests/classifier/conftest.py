import numpy as np
import pytest

import pykeras3r as k


@pytest.fixture(scope="session")
def topics():
    """Makes (texts, labels): filler words, and a word of the text's class unless `noise` swaps the class."""

    def make(count, classes=3, noise=0.0, seed=0):
        rng = np.random.default_rng(seed)
        labels = rng.permutation(count) % classes
        shown = np.where(rng.random(count) < noise, rng.integers(classes, size=count), labels)
        filler = rng.integers(60, size=(count, 5))
        texts = [
            " ".join([*(f"w{n}" for n in row), f"key{key}x"]) for key, row in zip(shown, filler, strict=True)
        ]
        return texts, [f"c{label}" for label in labels]

    return make


@pytest.fixture(scope="session")
def tagged():
    """(texts, lists of labels): a text has the colours that it names, of which blue is rare."""
    rng = np.random.default_rng(0)
    colours = np.array(["blue", "green", "red"])
    labels = [colours[rng.random(3) < [0.08, 0.4, 0.4]].tolist() for _ in range(400)]
    return [" ".join([*given, *(f"w{n}" for n in rng.integers(50, size=4))]) for given in labels], labels


@pytest.fixture(scope="session")
def linear():
    """Trains the default classifier."""
    return lambda *data, **options: k.fit(k.text_classifier(), *data, verbose=0, **options).model


@pytest.fixture(scope="session")
def reviews(sample, linear):
    """The default classifier on the sample. Tests must not change it."""
    k.set_random_seed(0)
    return linear(*sample)
