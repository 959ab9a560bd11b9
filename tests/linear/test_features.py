import re
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pykeras3r._core.texts import as_texts
from pykeras3r._linear import features as module
from pykeras3r._linear.features import NgramFeatures

TEXTS = st.lists(st.text("abÉ好.' \n", max_size=14), max_size=6).map(lambda texts: ["a b", *texts])


def plainly(text, word_patterns=("x", "xx", "x_x"), characters=True):
    """A text's features, as (name, kind)."""
    words = re.findall(r"[abé']+|\S", text.lower())
    words = ["<start>", *words, "<end>"] if words else []
    found = {
        (" ".join(words[at + step] if sign == "x" else "*" for step, sign in enumerate(pattern)), "words")
        for pattern in word_patterns
        for at in range(len(words) - len(pattern) + 1)
    } - {("<end>", "words")}
    for word in (f"_{word}_" for word in text.lower().split() if characters):
        found |= {(word[at : at + size], "characters") for size in (1, 2, 3, 4) for at in range(len(word))}
    return found


def named(features, texts):
    rows = features.encode(as_texts(texts)).features
    return [set(zip(*features.names(row.indices), strict=True)) for row in rows]


@given(TEXTS, TEXTS, st.sampled_from([20, 60, 10000]))
def test_features_are_the_commonest_ngrams(training, new, most):
    counts = Counter(feature for text in training for feature in plainly(text))
    top = max(counts.values())
    least = next((n for n in range(1, top) if sum(count >= n for count in counts.values()) <= most), top)
    kept = {feature for feature, count in counts.items() if count >= least}
    features = NgramFeatures.learn(as_texts(training), most)
    assert features.size == len(kept)
    assert named(features, training + new) == [plainly(text) & kept for text in training + new]


def test_many_long_texts_of_known_words_get_phrases(monkeypatch):
    monkeypatch.setattr(module, "_MANY_BYTES", 1000)
    texts = [" ".join(row) for row in np.random.default_rng(0).choice(["a", "b", "ab", "ba", "."], (9, 200))]
    patterns = ("x", "xx", "xxx", "x_x", "x__x")
    assert named(NgramFeatures.learn(as_texts(texts), 10000), texts) == [
        plainly(t, patterns, False) for t in texts
    ]
    texts[0] += " ".join(map(str, range(100)))
    assert "characters" in NgramFeatures.learn(as_texts(texts), 10000).describe()


def test_a_large_corpus_is_sampled_throughout(monkeypatch):
    monkeypatch.setattr(module, "_SAMPLE_BYTES", 1000)
    features = NgramFeatures.learn(as_texts(["first"] * 2000 + ["last"] * 2000), 100)
    assert features.encode(as_texts(["first", "last", "other"])).known.tolist() == [True, True, False]


def test_spellings_of_one_text_give_one_row_of_unit_length():
    texts = ["Café isn't open", "CAFE\u0301  isn’t\u00a0open\n"]
    first, second = NgramFeatures.learn(as_texts(texts[:1]), 1000).encode(as_texts(texts)).features.toarray()
    np.testing.assert_array_equal(first, second)
    assert np.isclose(first @ first, 1)
