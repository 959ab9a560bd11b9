"""Every example in the docs runs: a page's blocks of one language in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def code(page, language):
    return "".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    )


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if code(page, language)]


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(code(page, "python"), page.name, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", pages_with("bash"))
def test_shell_examples(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-euo", "pipefail", "-c", code(page, "bash")]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_demo_runs_on_the_sample(run_python, tmp_path):
    demo = (ROOT / "examples/demo.py").read_text("utf-8")
    shown = run_python(
        demo, cwd=tmp_path, PYKERAS3R_DATA="", HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path)
    )
    assert "model-written sample" in shown
    assert re.search(r"0 +pos .*\n1 +neg ", shown)
