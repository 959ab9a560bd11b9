import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_drift_is_noticed_and_mended(tmp_path):
    for folder in ("R", "man", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    page = tmp_path / "man/fit.Rd"
    page.write_text("stale")

    def generate(*options):
        return subprocess.run(
            [sys.executable, tmp_path / "tools/generate_r.py", *options], capture_output=True
        )

    check = generate("--check")
    assert (check.returncode, page.read_text()) == (1, "stale")
    assert b"fit.Rd" in check.stderr
    assert generate().returncode == 0
    assert "shuffle = TRUE" in page.read_text()
    assert "initial_epoch = 1" in page.read_text()
    assert "list(x, y)" in page.read_text()
