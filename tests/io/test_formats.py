import datetime
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from pykeras3r._io.formats import json as json_format

ROWS = [("00123", "NA", "pos"), ("7", 'a "fine",\nfilm 😀', "neg"), ("x9", "007", "pos")]
NAMES = ["id", "text", "label"]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
RECORDS = FRAME.to_dict("records")

SAVERS = {
    "a.csv": lambda path: FRAME.to_csv(path, index=False),
    "a.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lines": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "columns.json": lambda path: FRAME.to_json(path),
    "split.json": lambda path: FRAME.to_json(path, orient="split"),
    "table.json": lambda path: FRAME.to_json(path, orient="table", index=False),
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 3, "items": RECORDS}), "utf-16"),
    "a.parquet": lambda path: FRAME.to_parquet(path),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_cells_as_typed(name, tmp_path, read):
    SAVERS[name](tmp_path / name)
    assert read(tmp_path / name) == (NAMES, ROWS, "")


@pytest.mark.parametrize("name", ["a.jsonl", "records.json", "columns.json", "a.parquet", "a.xlsx"])
def test_a_cut_file_is_refused_by_name(name, tmp_path, read):
    path = tmp_path / name
    SAVERS[name](path)
    path.write_bytes(path.read_bytes()[: -1 if name == "records.json" else -9])
    with pytest.raises(ValueError, match=name):
        read(path)


def test_json_values_keep_their_type_or_their_spelling(write, read):
    lines = [
        '{"n": 1, "price": 1.10, "mixed": 1, "tags": ["a", 2], "user": {"id": 12345678901234567890123}}',
        '{"n": null, "price": 2.5, "mixed": "01", "tags": "b", "late": true, "text": "cut \\ud83d"}',
    ]
    names, rows, _ = read(write("\n\n".join(lines), "a.jsonl"))
    assert names == ["n", "price", "mixed", "tags", "user.id", "late", "text"]
    assert rows == [
        (1, "1.10", "1", ["a", "2"], "12345678901234567890123", None, None),
        (None, "2.5", "01", ["b"], None, True, "cut \ufffd"),
    ]


@pytest.mark.parametrize("block", [1, 7, 64])
def test_json_values_may_cross_blocks(block, write, read, monkeypatch):
    monkeypatch.setattr(json_format, "BLOCK_BYTES", block)
    assert read(write(json.dumps(RECORDS, indent=1), "a.json"))[1] == ROWS
    with pytest.raises(ValueError, match="line 3: not valid JSON"):
        read(write('{"text": "a"}\n{"text": "b"}\n{text: "c"}\n{"text": "d"}\n', "a.jsonl"))


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('["a b", "c"]', [("a b",), ("c",)]),
        ('[["a b", 1],\n["c", 0]]', [("a b", 1), ("c", 0)]),
        ('["a b", 1]\n["c", 0]\n', [("a b", 1), ("c", 0)]),
        ('{"text": "a b", "label": 1}', [("a b", 1)]),
        ("[]", []),
    ],
)
def test_json_without_records(content, rows, write, read):
    assert read(write(content, "a.json"))[1] == rows


def test_fasttext_lines(write, read):
    single = "__label__pos good, fun\n\nslow plot\t__label__neg\nno label\n"
    assert read(write(single, "a.txt"))[1] == [("good, fun", "pos"), ("slow plot", "neg"), ("no label", None)]
    several = "__label__a __label__b both\r\n__label__a one\r\n"
    assert read(write(several, "a.train"))[1] == [("both", ["a", "b"]), ("one", ["a"])]


def test_a_table_whose_labels_are_spelled_for_fasttext_is_still_a_table(write, read):
    path = write("label,text\n__label__a,one two\n__label__b,three four\n")
    assert read(path)[1] == [("__label__a", "one two"), ("__label__b", "three four")]


def test_a_workbook_as_people_lay_it_out(tmp_path, read):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    sheet = workbook.create_sheet("Data")
    for row in [["Spring survey"], [], ["id", "Text ", "label"], [123, "one_x000D_\ntwo", True], []]:
        sheet.append(row)
    sheet.append([4.0, datetime.datetime(2020, 1, 2), 1.5, "a remark"])
    sheet.append([5, "no label"])
    sheet["A4"].number_format = "00000"
    workbook.save(tmp_path / "a.xlsx")

    names, rows, notes = read(tmp_path / "a.xlsx")
    assert names == ["id", "Text", "label"]
    assert rows == [("00123", "one\r\ntwo", "TRUE"), ("4", "2020-01-02", "1.5"), ("5", "no label", "")]
    assert "sheet 'Data'" in notes
    assert "unnamed columns" in notes
    assert read(tmp_path / "a.xlsx", sheet="Sheet")[1] == [("About this file",)]
    with pytest.raises(ValueError, match="one of 'Sheet', 'Data'"):
        read(tmp_path / "a.xlsx", sheet="data2")


def test_other_binary_files_are_named_for_what_they_are(tmp_path, write, read):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "text\nhi\n")
    with pytest.raises(ValueError, match="zip archive"):
        read(tmp_path / "a.zip")
    with pytest.raises(ValueError, match=r"Save it as \.xlsx"):
        read(write(b"\xd0\xcf\x11\xe0" + bytes(100), "a.xls"))
    with pytest.raises(ValueError, match=r"a\.png is not"):
        read(write(b"\x89PNG" + bytes(range(256)) * 9, "a.png"))
