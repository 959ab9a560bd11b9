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
def folder(run_python, made_once, smallest, probes):
    """A small random encoder of each architecture, and sentence-transformers' vectors of the probes."""
    script = Path(__file__).with_name("make_references.py").read_text("utf-8")
    return made_once("encoders", lambda folder: run_python(script, json.dumps(probes), smallest, cwd=folder))
