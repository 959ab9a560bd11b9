import pytest

import pykeras3r as k


@pytest.fixture(scope="session")
def smallest():
    """The hub name of the smallest good encoder."""
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def encoder(smallest):
    return k.text_encoder(smallest, quantize=True)
