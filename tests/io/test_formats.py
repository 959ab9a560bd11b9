import datetime
import decimal
import json
import uuid
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import pykeras3r as k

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
    "a.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "a.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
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
    assert names == ["n", "price", "mixed", "tags", "user.id", "late", "text", "user"]
    long = "12345678901234567890123"
    assert rows == [
        (1, "1.10", "1", ["a", 2], long, None, None, {"id": long}),
        (None, "2.5", "01", "b", None, True, "cut \ufffd", None),
    ]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_values_may_take_several_lines(name, write, read):
    assert read(write(json.dumps(RECORDS), name))[1] == ROWS
    assert read(write("\n".join(json.dumps(record, indent=1) for record in RECORDS), name))[1] == ROWS
    with pytest.raises(ValueError, match=r"line 1: not valid JSON \(too deep"):
        read(write("[" * 100_000, name))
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


@pytest.mark.parametrize("name", ["a.ndjson", "a.jsonl", "a.json"])
def test_one_record_that_holds_a_list_of_objects(name, write, read):
    path = write('{"text": "it broke", "replies": [{"text": "sorry"}, {"text": "fixed"}]}\n', name)
    assert read(path)[1] == [("it broke", [{"text": "sorry"}, {"text": "fixed"}])]


def workbook_of(path, rows, merged=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cells in merged:
        workbook.active.merge_cells(cells)
    workbook.save(path)
    return path


def test_cells_without_a_value_are_missing_and_named(tmp_path):
    rows = [["text", "label"], ["a b", "pos"], ["c d", "#N/A"], ["e f", '=IF(1,"neg")'], ["g h", "pos"]]
    with pytest.warns(UserWarning) as caught:
        dataset = k.text_dataset_from_file(workbook_of(tmp_path / "a.xlsx", rows))
    assert k.to_pandas(dataset)["label"].isna().tolist() == [False, True, True, False]
    said = " ".join(str(warning.message) for warning in caught)
    assert "#N/A (line 3)" in said
    assert "no saved value (line 4)" in said


def test_merged_cells_are_filled_down(tmp_path, read):
    rows = [["Survey"], ["text", "label"], ["a b", "pos"], ["c d"], ["e f"], ["g h", "neg"], ["i j"]]
    found = read(workbook_of(tmp_path / "a.xlsx", rows, ["A1:B1", "B3:B5"]))[1]
    assert [label for _, label in found] == ["pos", "pos", "pos", "neg", ""]


def rewritten(path, *changes):
    """A copy of a workbook with its XML changed, for what openpyxl cannot write."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_stem("copy"), "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            for before, after in changes:
                content = content.replace(before, after)
            new.writestr(name, content)
    return path.with_stem("copy")


@pytest.mark.parametrize("stored", ["1234567890123456789", "1.23456789012345E+18"])
def test_long_numbers_in_a_workbook_keep_the_digits_that_it_has(stored, tmp_path, trained):
    path = rewritten(workbook_of(tmp_path / "a.xlsx", [["id", "text"], [77, "a b"]]), (">77<", f">{stored}<"))
    assert k.classify(trained, path, keep="id")["id"][0] == str(int(decimal.Decimal(stored)))


def test_strict_open_xml_is_named(tmp_path):
    parts = ("spreadsheetml", "officeDocument")
    changes = [(f"schemas.openxmlformats.org/{part}/2006", f"purl.oclc.org/ooxml/{part}") for part in parts]
    with pytest.raises(k.Error, match="Strict Open XML"):
        k.text_dataset_from_file(rewritten(workbook_of(tmp_path / "a.xlsx", [["text"], ["a b"]]), *changes))


def test_a_folder_of_parquet_files(tmp_path):
    table = pa.table({"text": [f"text {n}" for n in range(12)], "label": ["a b", "c"] * 6})
    for number in range(12):
        pq.write_table(table.slice(number, 1), tmp_path / f"part-{number}.parquet")
    (tmp_path / "_SUCCESS").touch()
    pq.write_to_dataset(table, tmp_path / "_by_label", partition_cols=["label"])
    assert k.to_pandas(k.text_dataset_from_file(tmp_path)).to_dict("list") == table.to_pydict()
    by_label = k.to_pandas(k.text_dataset_from_file(tmp_path / "_by_label"))
    assert by_label.to_dict("list") == table.sort_by("label").to_pydict()


def test_parquet_structs_categories_and_unused_columns(tmp_path):
    grades = pd.Categorical(["low", "high", "low", "high"], ["low", "mid", "high"], ordered=True)
    texts = ["a good film", "a slow plot", "a fine cast", "far too long"]
    columns = {
        "post": [{"body": text, "by": {"id": 1}} for text in texts],
        "until": pa.array([2**31 - 1] * 4, pa.date32()),
        "raw": pa.array([b"\xff"] * 4).view(pa.string()),
        "label": grades,
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=1)
    for text in (None, "post.body"):
        dataset = k.text_dataset_from_file(tmp_path / "a.parquet", text)
        assert dataset.class_names == ["low", "mid", "high"]
        assert k.to_pandas(dataset).to_dict("list") == {"text": texts, "label": list(grades)}


@pytest.mark.parametrize("name", ["text", "label"])
def test_invalid_utf8_in_parquet_names_its_row(name, tmp_path):
    columns = {"text": ["a b", "c d"], "label": ["x", "y"], name: pa.array([b"a", b"\xe9"]).view(pa.string())}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    with pytest.raises(ValueError, match=f"'{name}' of .*row 2 .*not valid UTF-8"):
        k.text_dataset_from_file(tmp_path / "a.parquet")


KEPT = {
    "uint64": pa.array([2**64 - 1, None], pa.uint64()),
    "int8": pa.array([-3, None], pa.int8()),
    "until": pa.array([datetime.datetime(9999, 12, 31), None], pa.timestamp("us")),
    "uuid": pa.array([uuid.UUID(int=7).bytes, None], pa.uuid()),
    "price": pa.array([decimal.Decimal("1.10"), None]),
    "ids": pa.array([[2**60 + 1, None], None]),
    "user": pa.array([{"id": 2**60 + 1}, {"id": None}]),
}


@pytest.mark.parametrize("as_file", [True, False])
def test_kept_columns_come_out_as_they_went_in(as_file, trained, tmp_path):
    table = pa.table({"text": ["fine", "dull"], **KEPT})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    result = k.classify(trained, tmp_path / "a.parquet" if as_file else table, keep=list(KEPT))
    for name, column in KEPT.items():
        assert [None if pd.isna(cell) is True else cell for cell in result[name]] == column.to_pylist(), name


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
def test_value_labels_name_the_classes(name, tmp_path):
    frame = pd.DataFrame(
        {"comment": ["très bon", "too long", "no idea", "a fine cast", "so dull"], "label": [2, 1, 99, 2, 1]}
    )
    names = {1: "poor", 2: "good"}
    if name == "a.dta":
        frame["label"] = frame["label"].where(frame["label"] != 99)
        pyreadstat.write_dta(frame, tmp_path / name, variable_value_labels={"label": names})
    else:
        options = {
            "variable_value_labels": {"label": names | {99: "refused"}},
            "missing_ranges": {"label": [99]},
        }
        pyreadstat.write_sav(frame, tmp_path / name, compress=name == "a.zsav", **options)
    dataset = k.text_dataset_from_file(tmp_path / name)
    assert dataset.class_names == ["poor", "good"]
    rows = k.to_pandas(dataset)
    assert (rows["text"][0], rows["label"].cat.codes.tolist()) == ("très bon", [1, 0, -1, 1, 0])


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.rds"])
def test_a_file_that_is_not_what_its_name_says(name, write, read):
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        read(write("text,label\n" * 100, name))
