import csv
import json

import pytest

import pykeras3r as k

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


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize(
    "rows",
    [
        'text,label\n"two\nlines",pos\nfine,neg\n"opened,neg\nbetween,rare\nclosed",pos\n',
        'label,text\npos,"two\nlines"\nneg,fine\nneg,"opened\npos,between\npos,closed"\n',
        'id,text\nA1,"two\nlines"\nA2,fine\nA3,"opened\nA4,between\nA5,closed"\n',
    ],
)
def test_stray_quotes_that_pair_up_among_quoted_cells_are_refused(rows, separator, write, read):
    path = write(rows.replace(",", separator))
    with pytest.raises(ValueError, match=r"line 5: the lines of a quoted cell look like rows.*`quote="):
        read(path)
    assert len(read(path, quote='"')[1]) == 3


def test_a_doubtful_quoted_cell_names_the_other_reading(write, read):
    _, rows, notes = read(write(CLEAN + '"opened,new\nclosed",other\n'))
    assert rows[-1] == ("opened,new\nclosed", "other")
    assert '(line 6); `quote=""`' in notes


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_cells_in_single_quotes(quoting, tmp_path, read):
    rows = [*ROWS, ("it's a 12\" record,\nor two", "pos")]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file, quotechar="'", quoting=quoting).writerows([("text", "label"), *rows])
    assert read(tmp_path / "a.csv")[:2] == (["text", "label"], rows)


@pytest.mark.parametrize(
    "lines",
    [
        ["my card is lost", "where is my refund", "", "comment", "it broke"],
        ["feedback", "it broke"],
        ["Great film, loved it"],
        ["review", "Great film, loved it", "Dull, too long"],
        ["Great film, loved it", "comment, please", "Dull, too long"],
        ["it broke", "", "question,feedback", "thanks", "my card is lost"],
    ],
)
def test_no_line_is_taken_for_a_header_or_cut(lines, write, read):
    assert read(write("\n".join(lines) + "\n", "a.txt"))[1] == [(line,) for line in lines]


def test_a_lone_column_names_the_other_reading(write, read):
    path = write("feedback\nit broke\n", "a.txt")
    assert "`header=True`" in read(path)[2]
    assert read(path, header=True)[1] == read(path, columns=["feedback"])[1] == [("it broke",)]
    _, rows, notes = read(write("feedback\nit broke\n\ncomment\nthanks\n"))
    assert (len(rows), "`header=False`" in notes) == (3, True)


@pytest.mark.parametrize("late", ["question,feedback", "comment,question", "question,topic"])
@pytest.mark.parametrize("above", ["my card is lost,card\nwhere is my refund,billing\n", BODY])
def test_rows_above_a_row_of_familiar_words_are_kept(above, late, write, read):
    _, rows, notes = read(write(f"{above}\n{late}\nthe app broke again,pos\n"))
    assert len(rows) == above.count("\n") + 2
    assert "`header=True`" in notes


@pytest.mark.parametrize(
    "below",
    [
        "Start Date,What went wrong?,Which team?\n"
        '"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}"\n',
        '"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}"\n',
    ],
)
def test_the_header_rows_of_a_survey_are_no_data(below, write, read):
    data = "".join(
        f"2024-01-0{n} 10:00:00,{text.replace(',', '')},{label}\n" for n, (text, label) in enumerate(ROWS, 1)
    )
    names, rows, notes = read(write("StartDate,Q1,Q2\n" + below + data))
    assert (names, len(rows)) == (["StartDate", "Q1", "Q2"], 4)
    assert "describing the columns" in notes


@pytest.mark.parametrize("date", ["2024-03-0{}", "3/{}/2024 9:15", "{} March 2024"])
def test_questions_above_dated_rows_are_the_header(date, write, read):
    rows = "".join(
        f"{date.format(n)},the stay was number {n},{mood}\n"
        for n, mood in enumerate(["good", "bad", "fine"], 1)
    )
    names, rows, _ = read(
        write("When did you stay with us?,Tell us about your stay,How was it overall\n" + rows)
    )
    assert (names[0], len(rows)) == ("When did you stay with us?", 3)


@pytest.mark.parametrize("total", ["Total,3", "Total,,3"])
def test_a_total_neither_hides_the_header_nor_passes_unnamed(total, write):
    rows = "".join(f"2024-01-0{n},the stay was number {n},{'ab'[n % 2]}\n" for n in range(1, 5))
    path = write(f"When did you stay?,What did you think?,How was it?\n{rows}{total}\n")
    with pytest.warns(UserWarning, match="line 6|row 5"):
        dataset = k.text_dataset_from_file(path, text=1, label=2, batch_size=None)
    assert len(dataset) == 5


def test_apostrophes_are_no_quotes(write, read):
    rows = [("'tis bad", "neg"), ("it's fine", "pos"), ("the dogs'", "pos")]
    assert read(write("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows)))[1] == rows


def test_a_very_wide_table(write, read):
    names = ["text", "label", *(f"c{number}" for number in range(19_998))]
    found, rows, _ = read(write(",".join(names) + "\n" + ("a good film,pos" + ",1" * 19_998 + "\n") * 3))
    assert (found, len(rows)) == (names, 3)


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


def test_endless_stray_quotes_merge_no_rows(write, read):
    assert read(write("text,label\n" + '12","wide\n' * 5000))[1] == [('12"', '"wide')] * 5000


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
