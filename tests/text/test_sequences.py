import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykeras3r as k

ends = st.sampled_from(["pre", "post"])


@given(
    st.lists(st.lists(st.integers(0, 9), max_size=6), min_size=1, max_size=5),
    st.none() | st.integers(1, 7),
    ends,
    ends,
)
def test_padding_equals_keras(keras, rows, maxlen, padding, truncating):
    arguments = (maxlen, "int32", padding, truncating, -1)
    expected = keras.utils.pad_sequences(rows, *arguments)
    np.testing.assert_array_equal(k.pad_sequences(rows, *arguments), expected, strict=True)


def test_bags_count_ids():
    ids = [[1, 3, 1, 0, 0], [2, 2, 0, 0, 0]]
    assert k.layer_bag_of_words(4)(ids).tolist() == [[2, 0, 1], [0, 2, 0]]
    assert k.layer_bag_of_words(4, drop_padding=False)(ids).tolist() == [[2, 2, 0, 1], [3, 0, 2, 0]]
    assert k.layer_bag_of_words(4, "multi_hot", False)([[1, 1], [3]]).tolist() == [[0, 1, 0, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize("wrong", [4, -1, 1.5])
def test_an_id_out_of_range_names_its_row(wrong):
    with pytest.raises(ValueError, match=f"ids from 0 to 3. Received: {wrong} in row 2"):
        k.layer_bag_of_words(4)([[1], [2, wrong]])


def test_decoding_leaves_padding_out():
    vectorizer = k.text_vectorization(vocabulary=["a", "b"])
    assert k.decode_tokens(vectorizer, [[2, 1, 3, 0], [0]]) == ["a [UNK] b", ""]
    assert k.decode_tokens(vectorizer, np.array([3, 2])) == "b a"
