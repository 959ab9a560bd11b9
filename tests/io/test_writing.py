import csv
import io

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykeras3r._io.files import write_table

CELLS = st.text(st.sampled_from("ab1 ,;|\t\"'\\\r\n#é很😀\u2028"), max_size=12) | st.sampled_from(
    ["NA", "null", "007", "-1.50"]
)
TABLES = st.lists(st.tuples(CELLS, CELLS, st.sampled_from(["pos", "neg"])), min_size=1, max_size=8)
NAMES = ["id", "text", "label"]


def batch_of(rows):
    return pa.record_batch(list(map(list, zip(*rows, strict=True))), names=NAMES)


def as_csv(**columns):
    output = io.BytesIO()
    write_table([pa.record_batch(columns)], output)
    return list(csv.reader(io.StringIO(output.getvalue().decode(), newline="")))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.csv.gz", "a.jsonl", "a.parquet"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(rows=TABLES)
def test_what_we_write_we_read_back(name, rows, tmp_path_factory, read):
    rows = [tuple(cell.lstrip("\t\r") for cell in row) for row in rows]  # Those get an apostrophe.
    path = tmp_path_factory.getbasetemp() / name
    write_table([batch_of(rows), batch_of(rows)], path)
    assert read(path)[:2] == (NAMES, rows * 2)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    rows=TABLES,
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_we_read_back(rows, separator, quoting, encoding, tmp_path_factory, read):
    path = tmp_path_factory.getbasetemp() / "theirs.csv"
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([NAMES, *rows])
    # A cell whose lines could each be a row has two readings, and `quote` settles it.
    is_doubtful = any({separator, "\n"} <= set("".join(row)) for row in rows)
    assert read(path, quote='"' if is_doubtful else None)[:2] == (NAMES, rows)


def test_csv_never_opens_as_a_formula():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1\n=2"]
    assert as_csv(**{"=name": formulas}) == [["'" + cell] for cell in ["=name", *formulas]]


def test_numbers_and_ids_stay_as_typed():
    typed = ["00123", "-5", "+447700900123", "-1.50", "-1e-5", "a=b", ""]
    assert as_csv(id=typed)[1:] == [[cell] for cell in typed]
    assert as_csv(n=[-1, None], tags=[["a", "b"], []])[1:] == [["-1", "a,b"], ["", ""]]


def test_json_lines_have_no_nan():
    output = io.BytesIO()
    write_table([pa.record_batch({"p": [float("nan")]})], output, "jsonl")
    assert output.getvalue() == b'{"p": null}\n'


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_failure_leaves_the_earlier_file_whole(name, write, tmp_path):
    def failing():
        yield batch_of([("1", "a", "pos")])
        raise OSError("disk full")

    path = write("earlier", name)
    with pytest.raises(OSError, match="disk full"):
        write_table(failing(), path)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_private_file_stays_private(write):
    path = write("earlier")
    path.chmod(0o600)
    write_table([batch_of([("1", "a", "pos")])], path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"Received: .*a\.xlsx"):
        write_table([], tmp_path / "a.xlsx")
