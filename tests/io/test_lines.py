import gzip
import zlib

import pytest

import pykeras3r as k

LINES = ['The "café", at £5', "", "one\u2028line\tstill", "NA"]


@pytest.mark.parametrize("copies", [1, 4000], ids=["small", "streamed"])
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.txt", str.encode),
        ("no last line end", lambda text: text[:-1].encode()),
        ("crlf", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("cr", lambda text: text.replace("\n", "\r").encode()),
        ("a[1].txt", lambda text: text.encode("utf-16")),
        ("a.gz", lambda text: gzip.compress(text.encode())),
        ("a.zlib", lambda text: zlib.compress(text.encode())),
    ],
)
def test_each_line_is_a_text(name, save, copies, write):
    path = write(save("".join(line + "\n" for line in LINES) * copies), name)
    assert list(k.text_line_dataset(path)) == LINES * copies


def test_files_come_in_the_order_given_and_patterns_sorted(write, tmp_path):
    paths = [write(f"{name} 1\n{name} 2", f"{name}.txt") for name in "ba"] + [write("", "empty.txt")]
    assert list(k.text_line_dataset(paths)) == ["b 1", "b 2", "a 1", "a 2"]
    assert list(k.text_line_dataset(str(tmp_path / "*.txt"))) == ["a 1", "a 2", "b 1", "b 2"]


def test_a_named_encoding(write):
    assert list(k.text_line_dataset(write("很好\n".encode("gbk")), encoding="gbk")) == ["很好"]


def test_mistakes_show_at_once(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file"):
        k.text_line_dataset(tmp_path / "*.txt")
    with pytest.raises(IsADirectoryError):
        k.text_line_dataset(tmp_path)
    with pytest.raises(ValueError, match="at least one file"):
        k.text_line_dataset([])
