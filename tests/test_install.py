"""Installed outside the checkout, the package trains, saves and classifies."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
JOB = """
import sys, pykeras3r as k
assert k.__file__.startswith(sys.argv[1])
data = k.text_dataset_sample()
model = k.keras_model_sequential() | (k.text_vectorization(output_mode="count") | k.adapt(data))
model | k.layer_dense(1, "sigmoid") | k.compile(k.optimizer_adam(0.05))
model | k.fit(data) | k.save_model("m.keras")
print(*k.classify(k.load_model("m.keras"), ["wonderful", "awful"])["label"])
"""


def pip_install(source, target):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-compile", "--target", target, source], check=True)
    return {path.relative_to(target) for path in (target / "pykeras3r").rglob("*")}


def test_from_a_wheel_and_from_a_git_address(tmp_path, source_repository, run_python):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    from_wheel = pip_install(next(tmp_path.glob("*.whl")), tmp_path / "wheel")
    assert from_wheel == pip_install(f"git+{source_repository.as_uri()}", tmp_path / "git")
    installed = str(tmp_path / "wheel")
    assert run_python(JOB, installed, cwd=tmp_path, PYTHONPATH=installed) == "pos neg\n"
