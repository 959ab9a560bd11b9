import inspect
import json
from pathlib import Path

import pytest

import pykeras3r as k

FUNCTIONS = [name for name in k.__all__ if inspect.isfunction(getattr(k, name))]
R_METHODS_OF_ITS_OWN = {"plot", "to_pandas"}  # plot() and as.data.frame() are R's generics


@pytest.fixture(scope="module")
def seen(r_variables, run_python):
    script = Path(__file__).with_name("through_rpy2.py").read_text()
    return json.loads(run_python(script, **r_variables).splitlines()[-1])


def test_r_objects_are_texts_and_labels(seen):
    assert seen["objects"] == {
        "texts": ["NA", None, "café"],
        "factor texts": ["y", "x"],
        "one-column matrix": ["y", "x"],
        "factor": ["b", None, "a"],
        "levels": ["b", "c", "a"],
        "logical": [True, None, False],
        "integer": [1, None, 0],
        "double": [1, None, 0],
        "several labels": [["a"], ["a", "b"]],
        "frame": {"text": ["x", "y"], "label": ["b", "a"], "classes": ["b", "a"]},
        "classified": [[1, "b"], [2, "a"]],
    }


def test_every_public_function_has_the_same_arguments_in_r(seen):
    for name in set(FUNCTIONS) - R_METHODS_OF_ITS_OWN:
        parameters = inspect.signature(getattr(k, name)).parameters.values()
        named = [p.name.rstrip("_") for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        assert [argument for argument in seen["arguments"][name] if argument != "..."] == named, name


def test_r_exports_little_else(seen):
    borrowed = {"%<-%", "%>%", "as_iterator", "iter_next", "tf"}
    for_tidymodels = {"augment", "glance", "tidy", "text_classification", "fit_text_classification"}
    assert set(seen["exports"]) - set(FUNCTIONS) == borrowed | for_tidymodels


def test_both_packages_have_one_version(seen):
    assert seen["version"] == k.__version__


def test_one_seed_gives_one_model(seen):
    in_python, in_r = seen["seeded"]
    assert in_r == pytest.approx(in_python, abs=1e-7)


def test_python_alone_never_imports_rpy2(run_python):
    code = "import sys, pykeras3r as k; k.text_dataset(['a'], ['b']); print('rpy2' in sys.modules)"
    assert run_python(code) == "False\n"
