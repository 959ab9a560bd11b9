import functools
import io
import tarfile
import threading
from collections import Counter
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import pykeras3r as k

REVIEWS = {
    "train/pos/1_9.txt": "Good, good film. She's GOOD<br />",
    "train/neg/2_1.txt": "bad film",
    "test/pos/3_8.txt": "good unheard film",
    "test/neg/4_2.txt": "bad",
}


def test_the_sample_is_balanced_and_varied(sample):
    texts, labels = sample
    assert Counter(labels) == {"neg": 400, "pos": 400}
    assert len(set(texts)) == 800


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("PYKERAS3R_DATA", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache" / "pykeras3r"


@pytest.fixture
def served(tmp_path):
    """The folder that a loopback server serves, with a small archive in it, and the server's address."""
    folder = tmp_path / "served"
    folder.mkdir()
    with tarfile.open(folder / "imdb.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("aclImdb/train/pos/link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(folder / "imdb.tar.gz")
        archive.addfile(link)
        for name, text in (REVIEWS | {"train/unsup/5_0.txt": "?", "../../../outside.txt": "!"}).items():
            member = tarfile.TarInfo(f"aclImdb/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/imdb.tar.gz"
        server.shutdown()


def test_the_download_keeps_only_reviews_and_happens_once(cache, served):
    folder, url = served
    train, test = k.text_dataset_imdb(url=url)
    assert train.class_names == test.class_names == ["neg", "pos"]
    assert {path.name for path in cache.parent.rglob("*.txt")} == {name.split("/")[-1] for name in REVIEWS}
    (folder / "imdb.tar.gz").unlink()
    assert len(k.to_pandas(k.text_dataset_imdb("test", url=url))) == 2


def test_a_cache_that_cannot_be_written_gives_way_to_a_temporary_folder(cache, served):
    folder, url = served
    cache.parent.touch()
    train = k.text_dataset_imdb("train", url=url)
    (folder / "imdb.tar.gz").unlink()
    assert len(k.to_pandas(train)) == len(k.to_pandas(k.text_dataset_imdb("test", url=url))) == 2


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: b"<html>", None])
def test_a_failed_download_leaves_nothing_behind(cache, served, damage):
    folder, url = served
    archive = folder / "imdb.tar.gz"
    archive.write_bytes(damage(archive.read_bytes())) if damage else archive.unlink()
    with pytest.raises(OSError, match=r"Could not get IMDB.*PYKERAS3R_DATA"):
        k.text_dataset_imdb(url=url)
    assert not list(cache.iterdir())
    with pytest.raises(FileNotFoundError, match="download=True"):
        k.text_dataset_imdb(download=False)


def test_ids_are_ranks_from_the_training_reviews(cache, served):
    k.text_dataset_imdb(url=served[1])
    folder = cache / "aclImdb"
    index = k.dataset_imdb_word_index(folder)
    assert index == {"good": 1, "film": 2, "bad": 3, "she's": 4, "br": 5}
    _, (x, y) = k.dataset_imdb(folder, num_words=6)
    assert dict(zip(y, x, strict=True)) == {1: [1, 4, 2, 5], 0: [1, 2]}
    assert k.decode_tokens(index, [0, 1, 4, 2, 5]) == "<pad> <start> good <unknown> film"
    plain = k.dataset_imdb(folder, skip_top=2, maxlen=4, start_char=None, oov_char=None, index_from=0)
    assert (plain.train.x.tolist(), sorted(plain.test.x)) == ([[3, 2]], [[2], [3]])


def test_the_real_word_index_has_the_published_ids(corpora):
    index = k.dataset_imdb_word_index(corpora / "aclImdb")
    assert k.decode_tokens(index, range(440, 446)) == "hope entertaining she's mr overall evil"
    assert abs(len(index) - 88_584) < 5
