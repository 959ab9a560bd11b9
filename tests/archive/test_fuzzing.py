import runpy
from pathlib import Path

import pytest

pytest.importorskip("tensorflow")


def test_random_damage_gives_only_clear_errors():
    script = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "fuzz_model_file.py")
    outcomes = script["fuzz"](rounds=150, seed=1)
    assert "FAULT" not in outcomes
    assert outcomes["refused by name"] > 75
