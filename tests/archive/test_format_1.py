"""Files of format 1, which every later release opens. Never write them anew: a new format gets a folder."""

import json
import zlib
from pathlib import Path
from zipfile import ZipFile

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


def test_what_a_user_could_set_in_the_release_still_opens(tmp_path):
    path = tmp_path / "edited.keras"
    with ZipFile(FOLDER / "linear.keras") as old, ZipFile(path, "w") as new:
        manifest, index = (json.loads(old.read(f"pykeras3r/{name}.json")) for name in ("model", "format"))
        manifest["class_names"][:2] = ["US", "us"]
        manifest["details"] |= {"$schema": "x", "options": {"language": "en"}}
        index["crc32"]["pykeras3r/model.json"] = zlib.crc32(content := json.dumps(manifest).encode())
        changed = {"pykeras3r/model.json": content, "pykeras3r/format.json": json.dumps(index)}
        for name in old.namelist():
            new.writestr(name, changed.get(name) or old.read(name))
    model = k.load_model(k.save_model(k.load_model(path), path) and path)
    assert (model.class_names[:2], model.details["$schema"]) == (["US", "us"], "x")
