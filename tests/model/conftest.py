import pytest

import pykeras3r as k


@pytest.fixture(scope="session")
def text_model(sample):
    """Makes a model of a vectorizer that knows the sample, followed by the given layers."""

    def make(layers, length=None, **options):
        vectorizer = k.text_vectorization(300, output_sequence_length=length, **options) | k.adapt(sample[0])
        inputs = k.keras_input(shape=(1,), dtype="string")
        return k.keras_model(inputs, layers(inputs | vectorizer))

    return make
