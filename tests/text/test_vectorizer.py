import copy
import pickle
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykeras3r as k


def tokens_of(text, **options):
    vectorizer = k.text_vectorization(**options) | k.adapt(text)
    return [k.get_vocabulary(vectorizer)[id] for id in vectorizer(text)[0]]


def test_spellings_of_a_word_are_one_token():
    assert tokens_of(f"café {unicodedata.normalize('NFD', 'café')} CAFÉ") == ["café"] * 3


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("很好吃，ok了", ["很", "好", "吃", "ok", "了"]),
        ("すごいネコ", ["す", "ご", "い", "ネ", "コ"]),
        ("ดีมาก", ["ดี", "ม", "า", "ก"]),
        ("정말 좋다", ["정말", "좋다"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("wow😀😀 👍🏽👨‍👩‍👧🇩🇪🇫🇷", ["wow", "😀", "😀", "👍🏽", "👨‍👩‍👧", "🇩🇪", "🇫🇷"]),
        ("a\xa0b\u3000c\u2028d “it’s”", ["a", "b", "c", "d", "its"]),
    ],
)
def test_scripts_emoji_and_spaces(text, tokens):
    assert tokens_of(text) == tokens


def test_sparse_ragged_and_empty_outputs():
    texts, vocabulary = ["a b a", None, "z"], ["a", "b"]
    sparse = k.text_vectorization(output_mode="count", sparse=True, vocabulary=vocabulary)(texts)
    assert sparse.format == "csr"
    assert sparse.toarray().tolist() == [[0, 2, 1], [0, 0, 0], [1, 0, 0]]
    ragged = k.text_vectorization(ragged=True, vocabulary=vocabulary)(texts)
    assert [row.tolist() for row in ragged] == [[2, 3, 2], [], [1]]
    assert k.text_vectorization(output_sequence_length=4, vocabulary=vocabulary)([]).shape == (0, 4)


def test_many_chunks_give_what_one_row_at_a_time_does(sample):
    texts = [f"{text} {number}" for number in range(40) for text in sample[0]]
    vectorizer = k.text_vectorization(ngrams=2, output_sequence_length=30) | k.adapt(texts)
    ids = vectorizer(texts)
    assert not (ids == 1).any()
    for row in range(0, len(texts), 997):
        np.testing.assert_array_equal(ids[row], vectorizer(texts[row])[0])


def test_a_stray_value_far_down_a_list_is_named_by_its_row():
    with pytest.raises(TypeError, match="holds 7 in row 30001 "):
        k.text_vectorization() | k.adapt(["a"] * 30_000 + [7])


def test_a_vocabulary_file_as_windows_saves_it(tmp_path):
    (tmp_path / "words.txt").write_bytes("\ufeffa\r\né\r\n".encode())
    assert k.get_vocabulary(k.text_vectorization(vocabulary=tmp_path / "words.txt"), False) == ["a", "é"]


def test_adapting_again_starts_afresh_and_steps_limit_it():
    vectorizer = k.text_vectorization() | k.adapt(["x"]) | k.adapt(["a", "b", "c"], batch_size=1, steps=2)
    assert k.get_vocabulary(vectorizer, False) == ["b", "a"]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
@pytest.mark.parametrize("options", [{"output_mode": "tf_idf", "ngrams": 2}, {"split": "subword"}])
def test_copies_work(clone, options, sample):
    vectorizer = k.text_vectorization(500, **options) | k.adapt(sample[0])
    np.testing.assert_array_equal(clone(vectorizer)(sample[0][:9]), vectorizer(sample[0][:9]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: k.text_vectorization()(["a"]), "never adapted"),
        (lambda: k.text_vectorization(max_tokens=2.5), "`max_tokens` must be a whole number.*2.5"),
        (lambda: k.text_vectorization(ngrams=100), "`ngrams` must be at most 16"),
        (lambda: k.text_vectorization(output_mode="tfidf"), "`output_mode` must be one of"),
        (lambda: k.text_vectorization(split=str.split), "a function cannot be saved.*text_replace"),
        (lambda: k.text_vectorization(sparse=True), "`sparse` must be left out"),
        (lambda: k.text_vectorization(vocabulary=["a", "a"]), "repeats 'a'"),
        (
            lambda: k.text_vectorization(vocabulary=["a"], output_mode="tf_idf"),
            "`idf_weights` must be 1 numbers",
        ),
        (lambda: k.text_vectorization(vocabulary=["a"]) | k.adapt(["b"]), "discard the vocabulary"),
        (lambda: k.text_vectorization() | k.adapt(["", "!"]), "no token to learn"),
        (
            lambda: k.text_vectorization(100, split="subword") | k.adapt(["a"]),
            "`max_tokens` must be large enough",
        ),
        (
            lambda: k.text_vectorization(
                10**7, output_mode="count", pad_to_max_tokens=True, vocabulary=["a"]
            )([""] * 999),
            "past the limit.*sparse=True",
        ),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.fixture(scope="module")
def subwords(sample):
    return k.text_vectorization(600, standardize=None, split="subword") | k.adapt(sample[0])


def test_subwords_fill_the_vocabulary_and_shorten_text(subwords):
    assert len(k.get_vocabulary(subwords)) == 600
    assert subwords("the film").shape == (1, 2)


@given(
    st.lists(
        st.text(st.sampled_from(" ▁\n\0ae\u0301") | st.characters(codec="utf-8"), max_size=30), min_size=1
    )
)
def test_subwords_give_any_text_back(subwords, texts):
    assert k.decode_tokens(subwords, subwords(texts)) == texts
