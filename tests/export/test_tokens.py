"""The TensorFlow ops against the code that they mirror, on more texts than whole exports have time for."""

import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import pykeras3r as k

tf = pytest.importorskip("tensorflow")

from pykeras3r._export import cleaning, tokens, unicode  # noqa: E402
from pykeras3r._text.operations import OPERATIONS  # noqa: E402

PARTS = [
    *"aAeEoİıßΣσΑ.'’ \t\n\0\u00a0\u200b\u3000-¿。éÅ\u212bệ好ก\u0e31한\u1112\u1161\u11ab\u0bc6\u0bbe\u0958",
    *"\u0301\u0302\u0323\u0327\u0345\u0344\u0f73😀👩\u200d🏽\ufe0f🇳🇿&#;x1",
    *[
        "&amp;",
        "&notit;",
        "&not",
        "&#x1F600;",
        "&#233",
        "&#128;",
        "&#0;",
        "&#xD800;",
        "&#99999999999;",
        "&#1;",
    ],
    *["&#x0000041", "&acE;", "&nosuch;", "<b>", "<!--", "-->", "<script>", "[UNK]"],
]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8"), max_size=14).map("".join))


def traced(function):
    graph = tf.function(function, [tf.TensorSpec([None], tf.string)], autograph=False)
    return lambda texts: graph(tf.constant(texts, tf.string))


def decoded(tensor):
    return [text.decode() for text in tensor.numpy()]


def test_normal_form_and_case_of_every_character():
    everything = [
        chr(point) for point in range(0x30000) if unicodedata.category(chr(point)) not in "Cn Cs Co"
    ]
    texts = ["".join(everything[start : start + 50]) for start in range(0, len(everything), 50)]
    texts += [unicodedata.normalize("NFD", text) for text in texts]
    assert decoded(traced(unicode.nfc)(texts)) == [unicodedata.normalize("NFC", text) for text in texts]
    assert decoded(traced(unicode.lower)(texts)) == [text.lower() for text in texts]


STEPS = {
    "lower": {},
    "strip_punctuation": {},
    "replace": {"pattern": r"(\pL)\b|^", "replacement": r"\1_"},
    "strip_html": {},
    "strip_accents": {},
    "strip_space": {},
    "slice_characters": {"start": 2, "stop": 7},
    "slice_bytes": {"start": 1, "stop": 8},
}


@pytest.mark.parametrize("steps", [k.text_strip_html(), k.text_replace(r"\B", "_")], ids=repr)
def test_texts_that_python_or_arrow_would_refuse(steps):
    texts = ["&#" + "7" * 5000, "&#" + "0" * 5000 + "65;", "&#" + "0" * 5000, "&#x" + "f" * 5000, "aéb 好😀"]
    assert decoded(traced(lambda texts: cleaning.clean(texts, steps, True))(texts)) == steps(texts).tolist()


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_cleaning_step(name):
    steps = type(k.text_lower())([{"step": name, **STEPS[name]}])
    exported = traced(lambda texts: cleaning.clean(texts, steps, True))

    @given(TEXTS)
    @example([*PARTS, "".join(PARTS), "ΑΣ ΑΣΑ Σ ΑΣ'Α Α.Σ.ΑΣΣ"])
    def check(texts):
        assert decoded(exported(texts)) == steps(texts).tolist()

    check()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"standardize": None, "ngrams": (3, 1), "output_sequence_length": 9},
        {"unicode": False},
        {"split": "character", "ngrams": 2, "standardize": None},
        {"split": None},
    ],
    ids=str,
)
def test_token_ids(options):
    pairs = [first + second for first in PARTS for second in PARTS]
    vectorizer = k.text_vectorization(ragged=True, **options) | k.adapt([*PARTS, *pairs, " ".join(pairs)])
    exported = traced(tokens.TokenIds(vectorizer))

    @given(TEXTS)
    @example(
        [*pairs, "👩\u200d😀\u200d好🏽🇳🇿🇳\u200d🇳🇿", "e\u0327\u0301\u0302\u0323", "\u1112\u1161\u11ab\u11ab"]
    )
    def check(texts):
        assert exported(texts).to_list() == [row.tolist() for row in vectorizer(texts)]

    check()
