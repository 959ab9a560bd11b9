import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pykeras3r as k

TEXTS = ["Ab", None, "é", "NA"]
FORMS = {
    "list": lambda: TEXTS,
    "tuple": lambda: tuple(TEXTS),
    "generator": lambda: (text for text in TEXTS),
    "bytes": lambda: [text and text.encode() for text in TEXTS],
    "nan": lambda: ["Ab", float("nan"), "é", "NA"],
    "pandas NA": lambda: ["Ab", pd.NA, "é", "NA"],
    "object array": lambda: np.array(TEXTS, object),
    "column": lambda: np.array(TEXTS, object)[:, None],
    "nested list": lambda: [[text] for text in TEXTS],
    "series": lambda: pd.Series(TEXTS, index=[9, 3, 5, 1]),
    "object series": lambda: pd.Series(TEXTS, dtype=object),
    "categorical": lambda: pd.Series(TEXTS, dtype="category"),
    "frame": lambda: pd.DataFrame({"a": TEXTS}, index=[9, 3, 5, 1]),
    "polars": lambda: pl.Series(TEXTS),
    "polars categorical": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "polars frame": lambda: pl.DataFrame({"a": TEXTS}),
    "arrow": lambda: pa.array(["x", *TEXTS])[1:],
    "arrow chunks": lambda: pa.chunked_array([TEXTS[:1], TEXTS[1:]]),
    "dataset": lambda: k.text_dataset(TEXTS, [0, 1, 0, 1], batch_size=3),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_texts_gives_the_same_result(form, trained):
    assert k.text_lower(FORMS[form]()).tolist() == ["ab", None, "é", "na"]
    np.testing.assert_array_equal(k.predict(trained, FORMS[form]()), k.predict(trained, TEXTS))


@pytest.mark.parametrize("dtype", ["U", "S", np.dtypes.StringDType()])
def test_numpy_string_types(dtype):
    assert k.text_lower(np.array(["A", "Bc"], dtype)).tolist() == ["a", "bc"]


@pytest.mark.usefixtures("keras")
def test_tensorflow_tensors_and_datasets():
    import tensorflow as tf

    slices = tf.data.Dataset.from_tensor_slices((["A", "É", "C"], [0, 1, 0]))
    for texts in (tf.constant(["A", "É", "C"]), slices, slices.batch(2)):
        assert k.text_lower(texts).tolist() == ["a", "é", "c"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a", 7], r"holds 7 in row 2 \(counting from 1\), which is not a text"),
        (pd.Series([1.5, 2]), "holds 1.5 in row 1"),
        (["a", "b\ud800"], "row 2 .* not valid Unicode"),
        ([b"caf\xe9"], "row 1 .* not valid Unicode"),
        ({"a": "b"}, "must be texts"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column of texts.*'a', 'b'"),
    ],
)
def test_what_is_no_text_is_named(texts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        k.text_lower(texts)
