"""Files of format 1, which every later release opens. Never write them anew: a new format gets a folder."""

import json
from pathlib import Path

import numpy as np
import pytest

import pykeras3r as k

FOLDER = Path(__file__).parent / "format_1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_kept_file_gives_the_answers_that_it_gave_when_it_was_saved(name):
    model, expected = k.load_model(FOLDER / f"{name}.keras"), ANSWERS[name]
    np.testing.assert_allclose(k.predict(model, expected["x"]), expected["outputs"], atol=1e-5)
    result = k.classify(model, expected["x"])
    assert (result["label"].tolist(), result["review"].tolist()) == (expected["label"], expected["review"])
