import pytest

import pykeras3r as k

INDEX = "pykeras3r/format.json"


@pytest.fixture(scope="session")
def network_file(tmp_path_factory, sample):
    """A small trained network on TF-IDF rows. Tests must not change the file."""
    k.set_random_seed(0)
    vectorizer = k.text_vectorization(30, output_mode="tf_idf") | k.adapt(sample[0])
    model = k.keras_model_sequential() | vectorizer | k.layer_dense(2, "relu") | k.layer_dense(1, "sigmoid")
    path = tmp_path_factory.mktemp("files") / "network.keras"
    model | k.compile("adam", metrics="accuracy") | k.fit(*sample, epochs=1, verbose=0) | k.save_model(path)
    return path


@pytest.fixture(scope="session")
def linear_file(tmp_path_factory, sample):
    k.set_random_seed(0)
    path = tmp_path_factory.mktemp("files") / "linear.keras"
    k.text_classifier(max_features=300) | k.fit(*sample, verbose=0) | k.save_model(path)
    return path
