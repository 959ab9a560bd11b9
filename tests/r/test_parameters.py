import inspect

import pykeras3r as k
from pykeras3r._core.checks import Data, Targets
from pykeras3r._r.parameters import parameters_of


def test_every_argument_for_data_says_so():
    """Otherwise R would take one label for a scalar, and `list(x, y)` for two texts."""
    for name in k.__all__:
        function = getattr(k, name)
        for argument, marker in {"x": Data, "data": Data, "y": Targets}.items():
            if argument in inspect.signature(function).parameters:
                assert parameters_of(function)[argument].takes(marker), (name, argument)


def test_reading_the_types_imports_nothing(run_python):
    code = (
        "import sys, pykeras3r as k; from pykeras3r._r.parameters import parameters_of;"
        "functions = [getattr(k, name) for name in k.__all__]; before = set(sys.modules);"
        "list(map(parameters_of, functions)); print(set(sys.modules) - before)"
    )
    assert run_python(code) == "set()\n"
