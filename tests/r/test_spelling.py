import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykeras3r._r.spelling import in_r


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("Pass `sparse=True`, or `None`.", "Pass `sparse = TRUE`, or `NULL`."),
        ("Received: None.", "Received: NULL."),
        ("Received: False.", "Received: FALSE."),
        ("None of the rows is labelled.", "None of the rows is labelled."),
        ("rows of shape (None, 3), or (1,)", "rows of shape c(NA, 3), or c(1)"),
        ("Received: ['a', 'b'].", 'Received: c("a", "b").'),
        ("Received: {'a': 1, 'b': 2.5}.", 'Received: c("a" = 1, "b" = 2.5).'),
        ("texts and labels as (x, y)", "texts and labels as list(x, y)"),
        ("`keras_input(shape=(1,)) | vectorizer`", "`keras_input(shape = c(1)) |> vectorizer()`"),
        ("`text_lower() | text_truncate(5)`", "`text_lower() |> text_truncate(5)`"),
        ("No file /data/None/day=1.csv.", "No file /data/None/day=1.csv."),
        ("the model's classes, and the texts' (32)", "the model's classes, and the texts' (32)"),
    ],
)
def test_python_is_respelled(python, r):
    assert in_r(python) == r


@given(st.lists(st.sampled_from(["None", "True", "a=1", "(1,)", " | ", "f(", "[1, 2]", " "])).map("".join))
def test_a_quoted_value_is_left_alone(value):
    assert in_r(f"Received: {value!r}.") == f'Received: "{value}".'
