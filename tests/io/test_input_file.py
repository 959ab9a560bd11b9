import bz2
import gzip
import io
import lzma

import pytest

from pykeras3r._io import input_file
from pykeras3r._io.decoding import decode
from pykeras3r._io.files import open_table
from pykeras3r._io.table import ReadOptions

TEXT = "The café charged £5 for a “small” crème brûlée"
TABLE = f"text,label\n{TEXT},neg\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_need_no_name(encoding, write, read):
    assert decode(TEXT.encode(encoding), None, "a.txt") == TEXT
    assert read(write(TABLE.encode(encoding)))[:2] == (["text", "label"], [(TEXT, "neg")])


def test_a_short_text_full_of_accents():
    assert decode("été à Nîmes".encode("cp1252"), None, "a.txt") == "été à Nîmes"


@pytest.mark.parametrize("gap", [0, 500])
def test_damaged_utf8_is_not_taken_for_another_encoding(gap, write, read, monkeypatch):
    monkeypatch.setattr(input_file, "BLOCK_BYTES", 1001)
    with pytest.raises(ValueError, match=r"not utf-8 text \(byte 0xe9\)"):
        read(write((TABLE + "plain words,pos\n" * gap).encode() + b"caf\xe9,pos\n"))


def test_other_encodings_need_their_name(write, read):
    text = "味道很好，送得也很快"
    path = write(f"text,label\n{text},好\n".encode("gbk"))
    with pytest.raises(ValueError, match=r"data\.csv is not UTF-8.*encoding="):
        read(path)
    assert read(path, encoding="gbk")[1] == [(text, "好")]
    assert decode(text.encode("gbk"), "GBK", "a.txt") == text


def test_a_wrong_or_unknown_encoding_is_named(write, read):
    with pytest.raises(ValueError, match=r"data\.csv is not utf-8 text"):
        read(write(TABLE.encode("cp1252")), encoding="utf8")
    with pytest.raises(ValueError, match=r"a\.txt is not ascii text"):
        decode(TEXT.encode(), "ascii", "a.txt")
    with pytest.raises(ValueError, match="Received: 'klingon'"):
        read(write(TABLE), encoding="klingon")
    with pytest.raises(ValueError, match="utf-16-le"):
        read(write(TABLE.encode("ascii", "ignore").decode().encode("utf-16-le")))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, write, read, monkeypatch):
    monkeypatch.setattr(input_file, "BLOCK_BYTES", 1001)
    rows = read(write(("text,label\n" + "plain words,pos\n" * 500 + f"{TEXT},neg\n" * 300).encode(encoding)))[
        1
    ]
    assert rows[500:] == [(TEXT, "neg")] * 300


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compressed_files(library, write, read):
    packed = library.compress(TABLE.encode("utf-16"))
    assert read(write(packed, "data.csv.gz"))[1] == [(TEXT, "neg")]
    with pytest.raises(ValueError, match="cut short"):
        read(write(packed[:-12], "cut.csv.gz"))


@pytest.mark.parametrize("name", ["a[1].csv", "a{b}.csv", "it's.csv", "year=2020.csv", "données 1.CSV"])
def test_a_name_is_only_a_name(name, write, read):
    write("text,label\nanother file,pos\n", "a1.csv")
    assert read(write(TABLE, name))[1] == [(TEXT, "neg")]


def test_a_name_like_an_address_is_a_local_path(tmp_path, monkeypatch, read):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "memory:").mkdir()
    (tmp_path / "memory:/a.csv").write_text(TABLE, "utf-8")
    assert read("memory://a.csv")[1] == [(TEXT, "neg")]
    with pytest.raises(FileNotFoundError, match="Only local files"):
        read("memory://b.csv")


def test_a_stream_can_be_read_twice():
    table = open_table(input_file.InputFile(io.BytesIO(TABLE.encode())), ReadOptions())
    assert list(table.batches([0, 1])) == list(table.batches([0, 1])) != []


def test_a_file_that_changes_between_passes_is_refused(write):
    table = open_table(write(TABLE), ReadOptions())
    write(TABLE + "one more,pos\n")
    with pytest.raises(ValueError, match="has changed"):
        list(table.batches([0, 1]))


def test_a_row_past_the_limit_is_refused(write, read, monkeypatch):
    monkeypatch.setattr(input_file, "MAX_ROW_CHARACTERS", 100)
    with pytest.raises(ValueError, match="100 characters or more"):
        read(write(TABLE + "x" * 200))


def test_batches_are_a_few_megabytes_whatever_the_rows(write):
    table = open_table(
        write("text,label\n" + "short,pos\n" * 2000 + ("word " * 100_000 + ",neg\n") * 40), ReadOptions()
    )
    assert max(batch.nbytes for batch in table.batches([0, 1])) < 5_000_000


@pytest.mark.parametrize("text", ["£5", "“ok”", "€"])
def test_a_file_with_one_sign_of_windows_1252(text, write, read):
    assert read(write(text.encode("cp1252"), "a.txt"))[1] == [(text,)]
