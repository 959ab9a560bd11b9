import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykeras3r._core.checks import describe
from pykeras3r._r.spelling import in_r, spelled_for_r


def described_in_r(value):
    with spelled_for_r(positions=()):
        return describe(value)


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("Pass `sparse=True`, or `None`.", "Pass `sparse = TRUE`, or `NULL`."),
        ("as `(x, y)`, or `axis=-1`", "as `list(x, y)`, or `axis = -1`"),
        ("`keras_input(shape=(None, 1)) | vectorizer`", "`keras_input(shape = c(NA, 1)) |> vectorizer()`"),
        ("`k.text_lower() | text_replace('a', 'True')`", '`text_lower() |> text_replace("a", "True")`'),
        ("`len(dataset)`", "`length(dataset)`"),
        (
            "the model's `{'a': 1}`, and the texts' `None`",
            "the model's `c(\"a\" = 1)`, and the texts' `NULL`",
        ),
    ],
)
def test_code_is_translated(python, r):
    assert in_r(python) == r


@pytest.mark.parametrize(
    "message",
    [
        "None of /data/None/day=1.csv is True (1, 2).",
        "Run `pip install jax`.",
        "`a[0] + 1`",
        "`model.keras`",
        "`a) | g(b`",
    ],
)
def test_nothing_else_is(message):
    assert in_r(message) == message


@pytest.mark.parametrize(
    ("value", "r"),
    [
        (None, "NULL"),
        ([True, None], "c(TRUE, NA)"),
        (float("inf"), "Inf"),
        ({"a": 1, "b": 2.5}, 'c("a" = 1, "b" = 2.5)'),
        ([[1, 2], None, []], "list(c(1, 2), NULL, list())"),
        (list(range(9)), "c(0, 1, 2, 3, 4, 5, ...)"),
        (np.zeros((2, 3)), "an array of shape c(2, 3)"),
    ],
)
def test_values_are_written_as_in_r(value, r):
    assert described_in_r(value) == r
    assert describe(value) != r


@given(st.lists(st.sampled_from(["None", "`", "a=1", "(1,)", " | ", "'", '"', "\\", "\n", " "]), max_size=9))
def test_a_users_value_is_left_alone(parts):
    value = "".join(parts)
    assert in_r(f"`a=1` got {described_in_r(value)}: `b=2`") == f"`a = 1` got {json.dumps(value)}: `b = 2`"
    assert in_r(f"`a=1` got {value!r}: `b=2`") == f"`a = 1` got {value!r}: `b = 2`"
