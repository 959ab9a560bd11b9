import json
from pathlib import Path

import pytest

import pykeras3r as k


@pytest.fixture(scope="session")
def smallest():
    """The hub name of the smallest good encoder."""
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def encoder(smallest):
    return k.text_encoder(smallest, quantize=True)


@pytest.fixture(scope="session")
def probes():
    return ["Where is my card?", "  Thanks! ", "", "Café 好吃 😀", "a long way to the top and back " * 6]


@pytest.fixture(scope="session")
def folder(run_python, tmp_path_factory, smallest, probes):
    """A small random encoder of each architecture, and sentence-transformers' vectors of the probes."""
    script, folder = Path(__file__).with_name("make_references.py"), tmp_path_factory.mktemp("encoders")
    run_python(script.read_text("utf-8"), json.dumps(probes), smallest, cwd=folder)
    return folder
