import numpy as np
import pytest

import pykeras3r as k


@pytest.fixture(scope="session")
def labelled(sample):
    """(texts, whether each is positive)"""
    return sample[0][:250], np.array(sample[1][:250]) == "pos"


@pytest.fixture(scope="session")
def assert_trains_as_stock(keras):
    """Trains a model, and a clone of its network with stock Keras. `optimizer` makes a new optimizer."""

    def check(model, x, y, optimizer, callbacks=None, tolerance=1e-4, **options):
        network = k.as_keras_model(model | k.compile(optimizer(), "binary_crossentropy", "accuracy"))
        stock = keras.models.clone_model(network, recursive=True)
        for theirs, mine in zip(stock.variables, network.variables, strict=True):
            theirs.assign(mine.value)
        for layer in stock.layers:
            # A penalty makes the gradient dense. On a sparse one, Keras squares each use of a word apart.
            if isinstance(layer, keras.layers.Embedding):
                layer.embeddings.regularizer = layer.embeddings.regularizer or keras.regularizers.L2(1e-20)
        stock.compile(optimizer(), "binary_crossentropy", metrics=["accuracy"])
        numbers = model.vectorizer(x)
        options = {"shuffle": False, "verbose": 0, **options}
        ours = k.fit(model, x, y, callbacks=callbacks, **options)
        theirs = stock.fit(numbers, y * 1.0, **options).history
        assert ours["loss"] == pytest.approx(theirs["loss"], rel=tolerance)
        assert ours["accuracy"] == pytest.approx(theirs["accuracy"])
        pairs = [(network.weights, stock.weights), (network.optimizer.variables, stock.optimizer.variables)]
        for mine, expected in (pair for both in pairs for pair in zip(*both, strict=True)):
            mine, expected = (variable.numpy().astype(float) for variable in (mine, expected))
            np.testing.assert_allclose(mine, expected, atol=tolerance, rtol=tolerance)
        expected = stock.evaluate(numbers, y * 1.0, return_dict=True, verbose=0)
        assert k.evaluate(model, x, y) == pytest.approx(expected, rel=tolerance)
        np.testing.assert_allclose(k.predict(model, x), np.asarray(stock(numbers), float), atol=tolerance)

    return check
