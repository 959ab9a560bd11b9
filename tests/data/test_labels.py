import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pykeras3r as k


def read(labels, **options):
    dataset = k.text_dataset(["t"] * len(labels), labels, **options)
    return dataset.class_names, k.to_pandas(dataset)["label"].tolist()


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["b", "a"], ["a", "b"]),
        (np.array([["b"], ["a"]]), ["a", "b"]),
        ([["b"], ["a"]], ["a", "b"]),
        (pl.Series(["b", "a"]), ["a", "b"]),
        (pa.array(["b", "a"]), ["a", "b"]),
        (pd.DataFrame({"y": ["b", "a"]}), ["a", "b"]),
        ([True, False], [False, True]),
        (np.array([10, 9], np.uint8), [9, 10]),
        (pd.Series([10.0, 9.0]), [9, 10]),
        (["10", "9"], ["9", "10"]),
    ],
)
def test_kinds_of_label_keep_their_type(labels, names):
    found, values = read(labels)
    assert (repr(found), values) == (repr(names), names[::-1])


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical(["lo", "hi"], ["lo", "mid", "hi"]),
        pl.Series(["lo", "hi"], dtype=pl.Enum(["lo", "mid", "hi"])),
        pa.DictionaryArray.from_arrays([0, 2], ["lo", "mid", "hi"]),
    ],
)
def test_categoricals_keep_their_levels_and_order(labels):
    assert read(labels) == (["lo", "mid", "hi"], ["lo", "hi"])


def test_several_labels_a_text():
    expected = (["a", "b"], [["a", "b"], [], ["b"]])
    assert read([["b", "a"], [], ["b"]]) == expected
    assert read(pd.DataFrame({"a": [1, 0, 0], "b": [True, False, True]})) == expected
    assert read(["b, a", "", "b"], label_sep=",") == expected
    assert read([[2, 5], [5, 7]]) == ([2, 5, 7], [[2, 5], [5, 7]])


def test_spellings_of_a_class_are_one_class_and_reported():
    with pytest.warns(UserWarning, match="'spam', 'Spam ' are taken as one class"):
        assert read(["Spam ", "spam", "ham", "spam"]) == (["ham", "spam"], ["spam", "spam", "ham", "spam"])
    assert len(read(["1", 1, 1.0, 0])[0]) == 2
    assert read(["007", "7", "1.10", "1.1"])[0] == ["007", "1.1", "1.10", "7"]


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="past the limit of 20,000 classes"):
        read(list(range(20_001)))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 2**63], "row 2 .*64 bits"),
        (np.array([1, 2**63], np.uint64), "row 2 .*64 bits"),
        ([1.0, 1e30], "row 2 .*64 bits"),
        ([b"a", b"\xff"], "row 2 .*not UTF-8"),
        (np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]"), "row 1 .*not a label"),
        (pa.array([2**31 - 1, 1], pa.date32()), "column of date32"),
    ],
)
def test_what_cannot_be_a_label_is_refused_by_name(labels, message):
    with pytest.raises(k.Error, match=f"`y` .*{message}"):
        read(labels)
