"""A container in which neither the package's folders nor the home folder can be written."""

import shutil
from pathlib import Path

import pykeras3r as k

JOB = """
import os, sys
for name in ("NUMBA_CACHE_DIR", "KERAS_HOME", "MPLCONFIGDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
    os.environ.pop(name, None)
import pykeras3r as k
assert k.__file__.startswith(os.getcwd())
model = k.load_model(sys.argv[1])
print(*k.classify(model, ["Funny and warm.", "Dull and long."])["label"])
k.plot({"accuracy": 0.5}, path="donut.png")
"""


def test_a_model_loads_and_answers(tmp_path, trained, run_python):
    package = tmp_path / "pykeras3r"
    shutil.copytree(Path(k.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Not even root can make a folder where a file is.
    for place in [tmp_path / "home", *(file.with_name("__pycache__") for file in package.rglob("*.py"))]:
        place.touch()
    k.save_model(trained, tmp_path / "model.keras")
    shown = run_python(JOB, "model.keras", cwd=tmp_path, HOME=str(tmp_path / "home"))
    assert shown.split() == k.classify(trained, ["Funny and warm.", "Dull and long."])["label"].tolist()
    assert (tmp_path / "donut.png").exists()
