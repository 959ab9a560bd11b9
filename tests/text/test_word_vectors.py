import gzip

import pytest

import pykeras3r as k

LINES = "Paris 1 1\nPARIS 2 2\nU.S. 3 3\n. 9 9\nus at@home 9 9\nus 4 4 \ncafé 5 -5e-1\nus 9 9\n"


@pytest.fixture
def vectorizer():
    return k.text_vectorization(vocabulary=["us", "absent", "café", "paris"])


@pytest.mark.parametrize("content", [LINES.encode(), gzip.compress(f"8 2\n{LINES}".encode())])
def test_each_id_gets_its_own_word_or_else_the_first_that_cleans_to_it(vectorizer, content, tmp_path, capsys):
    (path := tmp_path / "vectors").write_bytes(content)
    vectors = vectorizer | k.word_vectors(path)
    assert vectors.tolist() == [[0, 0], [0, 0], [4, 4], [0, 0], [5, -0.5], [1, 1]]
    assert "for 3 of 4 tokens" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", "a 1 2\nus 1\n", "has the line 'us 1', and vectors of length 2"),
        ("v.txt", "us one two\n", "has the line 'us one two'"),
        ("v.txt", "us\n", "has the line 'us'"),
        ("v.txt", "", "none of the vocabulary's 4 tokens"),
        ("v.bin", "1 2\n", "binary form"),
    ],
)
def test_another_kind_of_file_is_refused(vectorizer, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(k.Error, match=message):
        k.word_vectors(vectorizer, tmp_path / name)
