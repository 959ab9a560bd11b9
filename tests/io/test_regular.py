"""A file that needs no repair is read again by Arrow, with the same result as row by row."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykeras3r._io.formats.regular import Blocks

PIECES = ["a", "é b", " ", '"', '""', "\\", ",", "\t", "\n", "\r\n", "\r", "\ufeff", "\0", "#", "NA", "1"]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
cells = st.one_of(texts.map(lambda text: '"' + text.replace('"', '""') + '"'), st.sampled_from(PIECES))


def both_ways(read, path):
    results = []
    for patched in ({}, {"are_regular": lambda *_: False}):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("pykeras3r._io.table.BATCH_BYTES", 250)
            for name, method in patched.items():
                patch.setattr(Blocks, name, method)
            try:
                results.append(read(path))
            except ValueError as error:
                results.append(str(error))
    return results


@settings(max_examples=400)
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
    quickly, row_by_row = both_ways(read, path)
    assert quickly == row_by_row


@pytest.mark.parametrize(("last_row", "by_arrow"), [('"a\nb, ""c""",neg', True), ("a, b,neg", False)])
def test_only_a_file_without_odd_rows_goes_to_arrow(read, write, monkeypatch, last_row, by_arrow):
    calls, blocks = [], Blocks._blocks
    monkeypatch.setattr(Blocks, "_blocks", lambda self: calls.append(1) or blocks(self))
    path = write("Reviews\n\ntext,label\n" + "fine words,pos\n\n" * 20 + last_row)
    quickly, row_by_row = both_ways(read, path)
    assert (quickly, bool(calls)) == (row_by_row, by_arrow)
    assert len(quickly[1]) == 21
