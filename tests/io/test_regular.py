"""A file that needs no repair is read by Arrow, with the same result as row by row."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykeras3r._io.formats import delimited
from pykeras3r._io.formats.regular import NeedsRepair

PIECES = ["a", "é b", " ", '"', '""', "\\", ",", "\t", "\n", "\r\n", "\r", "\ufeff", "\0", "#", "NA", "1"]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
cells = st.one_of(texts.map(lambda text: '"' + text.replace('"', '""') + '"'), st.sampled_from(PIECES))


def refuse(*arguments):
    raise NeedsRepair


def outcome(read, path, **patches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pykeras3r._io.input_file.BLOCK_BYTES", 50)
        for name, function in patches.items():
            patch.setattr(delimited, name, function)
        try:
            return read(path)
        except ValueError as error:
            return str(error)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(cells, cells, st.sampled_from(["\n", "\r\n", "\n\n"])), min_size=1, max_size=6),
    st.sampled_from(",\t"),
    st.booleans(),
)
def test_any_rows_read_the_same(read, tmp_path_factory, rows, separator, last_line_ends):
    rows = [("text", "label", "\n"), *[("fine words", "pos", "\n")] * 3, *rows]
    content = "".join(f"{text}{separator}{label}{end}" for text, label, end in rows)
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes((content if last_line_ends else content.rstrip("\n")).encode())
    assert outcome(read, path) == outcome(read, path, read_regular=refuse)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_sound_file_needs_no_repair(read, write, encoding, end):
    content = "Café reviews\n\ntext,label\n" + "déjà vu,pos\n" * 20 + '"a\nb, ""c""",neg'
    _, rows, notes = outcome(read, write(content.replace("\n", end).encode(encoding)), judge_quoting=None)
    assert rows == [("déjà vu", "pos")] * 20 + [(f'a{end}b, "c"', "neg")]
    assert "1 row of title" in notes


@pytest.mark.parametrize("last_row", ["a b,neg", "a, b,neg"], ids=["sound", "repaired"])
def test_a_file_too_large_to_hold_is_read_again(read, write, monkeypatch, last_row):
    path = write("text,label\n" + "fine words,pos\n\n" * 20 + last_row)
    held = outcome(read, path)
    monkeypatch.setattr("pykeras3r._io.table.HELD_BYTES", 100)
    assert outcome(read, path) == held
    assert len(held[1]) == 21


def test_the_limit_of_the_csv_module_is_left_alone(read, write):
    before = csv.field_size_limit(1000)
    try:
        assert read(write(f'text,label\n"{"word " * 1000}",pos\n12" wide,neg\n'))[1][0][0] == "word " * 1000
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)
