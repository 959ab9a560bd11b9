"""The encoder and the recipe of CONTRIBUTING.md, added to a copy of the package as it says."""

import re
import shutil
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")

PYTHON = """
import pickle, pykeras3r as k
from pykeras3r._cli import main
frame = k.to_pandas(k.text_dataset(["aaa b", "aa a", "ab a", "zzz y", "z zz", "zy z"], list("aaazzz")))
model = k.text_classifier("letters", regularization=0.1) | k.fit(frame["text"], frame["label"])
k.save_model(model, "python.keras")
for same in (model, k.load_model("python.keras"), pickle.loads(pickle.dumps(model))):
    assert k.classify(same, ["a", "z", None, "?"])["review"].tolist() == [False, False, True, True]
assert k.cross_validate(model, frame["text"], frame["label"], folds=3)["scores"]["accuracy"].min() == 1
assert k.explain_text(model, "aa b")["weight"].idxmax() == 0
frame.to_csv("letters.csv", index=False)
assert main("train letters.csv -o command.keras --recipe letters".split()) == 0
print(*k.classify(k.load_model("command.keras"), ["zz", "aa"])["label"])
"""
R = """
.libPaths(c(Sys.getenv("COPY"), .libPaths())); library(pykeras3r)
model <- text_classifier("letters") |> fit(c("aaa", "zzz"), c("a", "z"))
for (same in list(model, load_model(Sys.getenv("FILE"))))
  cat(as.character(classify(same, c("z", "a"))$label), "")
"""


@pytest.fixture(scope="module")
def library(r_library, tmp_path_factory):
    library = shutil.copytree(r_library, tmp_path_factory.mktemp("copy") / "library")
    root = library / "pykeras3r/python"
    registry = root / "pykeras3r/_core/registry.py"
    parts = re.findall(r"```python\n# (\S+), and in (\w+): (.*?)\n(.*?)```", GUIDE, re.DOTALL)
    assert len(parts) == 2
    for path, table, line, code in parts:
        (root / path).write_text(code)
        registry.write_text(registry.read_text().replace(f"{table} = {{", f"{table} = {{{line}"))
    return library


def test_they_work_in_every_interface(library, run_python, run_r, tmp_path):
    path = str(library / "pykeras3r/python")
    assert run_python(PYTHON, cwd=tmp_path, PYTHONPATH=path).split() == ["z", "a"]
    file = str(tmp_path / "python.keras")
    assert run_r("-e", R, COPY=str(library), FILE=file, PYTHONPATH=path).split() == ["z", "a", "z", "a"]
