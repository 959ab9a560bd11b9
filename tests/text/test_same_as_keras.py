"""With `unicode=False` the vectorizer equals Keras's, id for id."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykeras3r as k

MODES = ["int", "multi_hot", "count", "tf_idf"]
PIECES = [
    "a",
    "b",
    "B",
    "ab",
    " ",
    "  ",
    "\t",
    "\n",
    "\x0b",
    "\x1c",
    ",",
    "'",
    "É",
    "é",
    "e\u0301",
    "好",
    "\xa0",
    "😀",
    "[UNK]",
]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6)


def assert_same(keras, training, other, unicode=False, **options):
    import tensorflow as tf

    theirs = keras.layers.TextVectorization(**options)
    theirs.adapt(tf.data.Dataset.from_tensor_slices(training).batch(1024))
    ours = k.text_vectorization(**options, unicode=unicode) | k.adapt(training)
    assert k.get_vocabulary(ours) == theirs.get_vocabulary()
    expected = theirs(other).numpy()
    if options.get("output_mode") == "tf_idf":
        np.testing.assert_allclose(ours(other), expected, rtol=1e-5)
    else:
        np.testing.assert_array_equal(ours(other), expected, strict=True)


@settings(max_examples=60)
@given(
    training=texts,
    other=texts,
    mode=st.sampled_from(MODES),
    standardize=st.sampled_from(["lower_and_strip_punctuation", "lower", "strip_punctuation", None]),
    split=st.sampled_from(["whitespace", "character"]),
    ngrams=st.sampled_from([None, 2, 3, (2,), (3, 1)]),
    max_tokens=st.sampled_from([None, 3, 8, 50]),
    length=st.sampled_from([None, 1, 5, 40]),
    pad=st.booleans(),
)
def test_any_options_on_any_text(keras, training, other, mode, length, pad, **options):
    options |= {"output_sequence_length": length} if mode == "int" else {}
    options |= {"pad_to_max_tokens": pad and bool(options["max_tokens"])}
    assert_same(keras, [*training, "a b c a"], [*other, *training, "a b a b"], output_mode=mode, **options)


def test_on_ascii_text_the_default_equals_keras_too(keras, sample):
    ascii_texts = [text for text in sample[0] if text.isascii()] + ["".join(map(chr, range(1, 128)))]
    assert_same(keras, ascii_texts, ascii_texts, unicode=True)


def test_whole_texts_as_tokens(keras):
    assert_same(keras, [["A b"], ["c"], ["a b"], [""]], [["a b"], ["x"], [""]], split=None)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("special", [False, True])
def test_given_vocabularies_and_weights(keras, mode, special):
    vocabulary = ["", "[UNK]"][mode != "int" :] * special + ["b", "a", "a b", "b  b", " z"]
    weights = np.arange(1.0, len(vocabulary) + 1) if mode == "tf_idf" else None
    options = {"output_mode": mode, "ngrams": 2, "vocabulary": vocabulary, "idf_weights": weights}
    theirs, ours = keras.layers.TextVectorization(**options), k.text_vectorization(**options)
    assert k.get_vocabulary(ours) == theirs.get_vocabulary()
    np.testing.assert_allclose(ours(["a b b z", ""]), theirs(["a b b z", ""]))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aclImdb", {}),
        ("banking77/test.csv", {"ngrams": 3}),
        ("goemotions/dev.tsv", {"ngrams": (2,), "standardize": None}),
        ("sms/SMSSpamCollection", {}),
        ("waimai/waimai_10k.csv", {"split": "character", "ngrams": 2}),
    ],
)
def test_public_corpora(keras, corpora, name, options, mode):
    if name == "aclImdb":
        lines = [path.read_text("utf-8") for path in sorted((corpora / name / "train/pos").iterdir())[:1500]]
    else:
        lines = (corpora / name).read_text("utf-8").split("\n")[:3000]
    assert_same(keras, lines[300:], lines[:300], output_mode=mode, max_tokens=5000, **options)
