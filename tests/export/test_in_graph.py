import numpy as np
import pytest

import pykeras3r as k

tf = pytest.importorskip("tensorflow")

TEXTS = ["A good, good film", "", "bad"]


@pytest.mark.parametrize(
    "options", [{"output_sequence_length": 3, "unicode": True}, {}, {"output_mode": "tf_idf", "ngrams": 2}]
)
def test_a_vectorizer_in_map_gives_what_it_gives_outside(options):
    vectorizer = k.text_vectorization(5, **{"unicode": False} | options) | k.adapt(TEXTS)
    pairs = tf.data.Dataset.from_tensor_slices((TEXTS, [1, 0, 0])).batch(3)
    rows, _ = pairs.map(lambda x, y: (vectorizer(tf.expand_dims(x, -1)), y)).get_single_element()
    np.testing.assert_allclose(rows.numpy(), vectorizer(TEXTS), strict=True)


def test_one_text_gives_one_row_and_subwords_point_to_dataset_map(caplog):
    texts = tf.data.Dataset.from_tensor_slices(TEXTS)
    ids = texts.map(k.text_vectorization(vocabulary=["good"], unicode=False))
    assert [row.tolist() for row in ids.as_numpy_iterator()] == [[1, 2, 2, 1], [], [1]]
    assert "AutoGraph" not in caplog.text
    with pytest.raises(Exception, match="dataset_map"):  # of a class that TensorFlow chooses
        texts.map(k.text_vectorization(split="subword"))


def test_a_second_input_in_tf_data_never_passes_for_the_labels():
    source = tf.data.Dataset.from_tensor_slices(({"body": TEXTS, "tier": ["a", "b", "a"]}, [1, 1, 2]))
    with pytest.raises(k.Error, match="several inputs"):
        k.fit(k.text_classifier(), source)
