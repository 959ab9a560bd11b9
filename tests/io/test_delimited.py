import csv
import json

import pytest

ROWS = [("good film", "pos"), ("dull, slow plot", "neg"), ("a fine cast", "pos"), ("far too long", "neg")]
CLEAN = 'text,label\ngood film,pos\n"dull, slow plot",neg\na fine cast,pos\nfar too long,neg\n'
BODY = CLEAN.partition("\n")[2]
LONG = "".join(f"text number {number},{'pos' if number % 2 else 'neg'}\n" for number in range(3000))


def joined(separator, quote=""):
    return "".join(
        separator.join(quote + cell + quote for cell in row) + "\n" for row in [("text", "label"), *ROWS]
    )


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": joined("\t"),
    "semicolons": joined(";"),
    "bars": joined("|"),
    "all quoted": joined(",", '"'),
    "space after separator": joined(", ", '"'),
    "spaces, as write.table": joined(" ", '"'),
    "declared separator": "sep=;\n" + joined(";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "title": "Film reviews, spring\n\n" + CLEAN,
    "padded title": "Reviews,\n,\n" + CLEAN,
    "comments": "# exported today\n# by the shop\n" + CLEAN,
    "details as wide as the table": "Exported,today\nSource,the shop\n\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("pos\n", "pos\n\n   \n,\n") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": "text,label\n" + BODY.replace("\n", ",\n"),
    "unquoted separator": CLEAN.replace('"', ""),
    "repeated header": CLEAN.replace("a fine", "text,label\na fine"),
    "joined files with their marks": CLEAN.replace("a fine", "\ufefftext,label\na fine"),
    "pasted with its fence": f"```csv\n{CLEAN}```\n",
    "spaces round names": " text , label \n" + BODY,
}


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(form, name, write, read):
    assert read(write(SAME_TABLE[form], name))[:2] == (["text", "label"], ROWS)


@pytest.mark.parametrize(
    ("content", "names", "count"),
    [
        (BODY, ["V1", "V2"], 4),
        ("good film,pos\n", ["V1", "V2"], 1),
        ("good,pos\nbad,neg\n", ["V1", "V2"], 2),
        ("text,label\n", ["text", "label"], 0),
        ("", [], 0),
        ("Meinung,Stimmung\n" + BODY, ["Meinung", "Stimmung"], 4),
        ("Umfrage\n\nMeinung,Stimmung\n" + BODY, ["Meinung", "Stimmung"], 4),
        ("What did you think of it?,Would you come back?\n" + BODY, None, 4),
        ("Spring survey\n\n" + BODY, ["V1", "V2"], 4),
        ("# exported today\n" + BODY, ["V1", "V2"], 4),
        ("a text with no label\n" + BODY, ["V1", "V2"], 5),
        ("0,1\n" + BODY, ["0", "1"], 4),
        ("the only one of its class,rare\n" + BODY, ["V1", "V2"], 5),
        ("question,what is it\nanswer,it is red\nquestion,who is she\n", ["V1", "V2"], 3),
        ("feedback,pos\n" + BODY, ["V1", "V2"], 5),
        (",text,label\n0,a b,pos\n1,c d,neg\n", ["V1", "text", "label"], 2),
        ('"text","label"\n"1","a b","pos"\n"2","c d","neg"\n', ["V1", "text", "label"], 2),
    ],
)
def test_the_first_row_is_a_header_only_if_it_names_columns(content, names, count, write, read):
    found, rows, _ = read(write(content))
    assert len(rows) == count
    assert names is None or found == names


def test_the_caller_can_settle_the_header(write, read):
    path = write("good,pos\nbad,neg\n")
    assert read(path, header=True)[0] == read(path, columns=["GOOD"])[0] == ["good", "pos"]
    assert len(read(write(CLEAN), header=False)[1]) == 5


TEXTS = ["Well, that was fun", "#blessed", "NA", "007", "'tis fine, really, it's", "null", "1,000 thanks"]


@pytest.mark.parametrize(
    ("header", "name"), [("text\n", "a.csv"), ("", "a.csv"), ("text\n", "a"), ("", "a.txt")]
)
def test_one_column_keeps_its_commas(header, name, write, read):
    assert read(write(header + "\n".join(TEXTS), name))[1] == [(text,) for text in TEXTS]


@pytest.mark.parametrize("lines", [["hi,there"], ["Hi, you", "Hi, me"], ['"Go', "", 'on"', '"all"']])
def test_plain_lines_stay_as_typed(lines, write, read):
    assert read(write("\n".join(lines) + "\n\n", "lines.txt"))[1] == [(line,) for line in lines]


def test_one_column_may_be_quoted(write, read):
    assert read(write('text\n"a, b"\n""\n"two\nlines"\n'))[1] == [("a, b",), ("",), ("two\nlines",)]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"never closed', "the next row"],
        ['"opened here', "a row between", 'closed here"'],
        ['"Great" film', 'a 12" record'],
        ['"opened here', '"and here', "plain"],
        ['"', "plain"],
    ],
)
def test_late_stray_quotes_merge_no_rows(texts, separator, write, read):
    content = "text,label\n" + LONG + "".join(f"{text},pos\n" for text in texts)
    rows = read(write(content.replace(",", separator)))[1]
    assert rows[3000:] == [(text, "pos") for text in texts]


def test_a_stray_quote_among_quoted_cells_spoils_only_its_own_row(write, read):
    _, rows, notes = read(write(CLEAN + '"never closed,neg\n"she said "no", twice","neg"\n' + BODY))
    assert rows == [*ROWS, ('"never closed', "neg"), ('she said "no", twice', "neg"), *ROWS]
    assert "2 rows with stray quotes" in notes


def test_lines_in_a_quoted_cell_that_look_like_rows_are_reported(write, read):
    _, rows, notes = read(write(CLEAN + '"opened,neg\nclosed",pos\n'))
    assert rows[-1] == ("opened,neg\nclosed", "pos")
    assert "line 6" in notes


def test_late_quoting_is_honoured(write, read):
    assert read(write("text,label\n" + LONG + '"a, ""b""\nc",neg\n'))[1][3000:] == [('a, "b"\nc', "neg")]


def test_quotes_escaped_with_a_backslash(write, read):
    content = '"text","label"\n"a \\"b\\", c","pos"\n"one\n\\"two\\"","neg"\n"C:\\new","pos"\n'
    assert read(write(content))[1] == [('a "b", c', "pos"), ('one\n"two"', "neg"), ("C:\\new", "pos")]


def test_a_cell_may_end_with_a_backslash(write, read):
    assert read(write('text,label\n"a, b\\",pos\n'))[1] == [("a, b\\", "pos")]


def test_a_file_cut_inside_a_quoted_cell_is_refused(write, read):
    with pytest.raises(ValueError, match="line 6: a quoted cell does not close"):
        read(write(CLEAN + '"the first line\nand the sec'))


def test_a_lone_carriage_return_in_a_text_stays_there(write, read):
    assert read(write(CLEAN + "one\rtwo,pos\n"))[1] == [*ROWS, ("one\rtwo", "pos")]


@pytest.mark.parametrize(
    ("line", "row", "note"),
    [
        ("no label", ("no label", None), "too few cells"),
        ("red,green, blue,pos", ("red,green, blue", "pos"), "joined"),
        ("red,green and blue,new", ("red,green and blue", "new"), "joined"),
        ("fine,pos,checked twice", ("fine", "pos"), "left out"),
    ],
)
def test_ragged_rows_are_kept_and_reported(line, row, note, write, read):
    _, rows, notes = read(write("text,label\n" + LONG + line))
    assert rows[3000:] == [row]
    assert note in notes
    assert "line 3,002" in notes


def test_a_row_that_cannot_be_repaired_is_named(write, read):
    with pytest.raises(ValueError, match="line 6: the row has 3 cells"):
        read(write(CLEAN + "one,two,three\n"))


def test_unquoted_commas_in_the_last_column(write, read):
    rows = [("pos", "a, b, c"), ("neg", "d e"), ("pos", "f g, h"), ("neg", "i,j k"), ("pos", "l, m")]
    body = "".join(f"{label},{text}\n" for label, text in rows)
    assert read(write("label,text\n" + body))[1] == read(write(body))[1] == rows


def test_endless_stray_quotes_are_refused(write, read):
    with pytest.raises(ValueError, match="line 2: a quoted cell does not close"):
        read(write("text,label\n" + '12","wide\n' * 5000))


def test_a_first_cell_of_many_lines_needs_no_header(write, read):
    text = "a line; and more\n" * 3000
    assert read(write(f'"{text}",pos\n' + BODY))[1] == [(text, "pos"), *ROWS]


def test_a_position_says_that_there_are_columns(write, read):
    assert read(write("007,a film\n", "a.txt"), columns=[1])[1] == [("007", "a film")]


def test_stray_quotes_among_unquoted_commas(write, read):
    rows = [("pos", "a, b, c, d"), ("neg", "e, f, g, h"), ("pos", '"Jaws" again'), ("neg", "i, j, k, l")]
    assert read(write("label,text\n" + "".join(f"{label},{text}\n" for label, text in rows)))[1] == rows


def test_too_many_columns_are_refused(write, read):
    with pytest.raises(ValueError, match="20,000 columns"):
        read(write("a," * 30_000))


def test_cells_of_a_megabyte(write, read):
    text = 'a "long", long\ntext ' * 55_000
    quoted = text.replace('"', '""')
    assert read(write("text,label\n" + f'"{quoted}",pos\n' * 3))[1] == [(text, "pos")] * 3


@pytest.mark.parametrize(
    ("name", "count", "width"),
    [
        ("sms/SMSSpamCollection", 5574, 2),
        ("sms/spam.csv", 5572, 2),
        ("banking77/train.csv", 10003, 2),
        ("goemotions/train.tsv", 43410, 3),
        ("waimai/waimai_10k.csv", 11987, 2),
    ],
)
def test_corpora_give_every_row(name, count, width, corpora, read):
    names, rows, _ = read(corpora / name)
    assert (len(rows), len(names)) == (count, width)


def test_corpora_give_every_character(corpora, read):
    path = corpora / "sms/SMSSpamCollection"
    assert read(path)[1] == [tuple(line.decode().split("\t")) for line in path.read_bytes().splitlines()]
    with (corpora / "goemotions/train.tsv").open(newline="", encoding="utf-8") as file:
        assert read(file.name)[1] == list(map(tuple, csv.reader(file, delimiter="\t")))
    _, rows, notes = read(corpora / "sms/spam.csv")
    assert "£" in rows[5][1]
    assert "50 rows spilling into unnamed columns" in notes


def test_csv_spectrum(corpora, read):
    paths = sorted((corpora / "csv-spectrum/csvs").glob("*.csv"))
    assert paths
    for path in paths:
        names, rows, _ = read(path)
        expected = json.loads((corpora / "csv-spectrum/json" / f"{path.stem}.json").read_bytes())
        assert [dict(zip(names, row, strict=True)) for row in rows] == expected, path.name
