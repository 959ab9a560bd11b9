import json
import warnings

import pandas as pd
import pytest

import pykeras3r as k

TEXTS = ["a good film", "NA", "007", "far too long"]


def table(labels, header="id,Text ,label"):
    return (
        header
        + "\n"
        + "".join(
            f'0{n},{text},"{label}"\n' for n, (text, label) in enumerate(zip(TEXTS, labels, strict=True))
        )
    )


def labels_of(dataset):
    return list(k.to_pandas(dataset)["label"])


def test_columns_are_inferred_and_reported(write, capsys):
    dataset = k.text_dataset_from_file(write(table(["pos", "neg", "pos", "neg"])), batch_size=3)
    assert "4 rows" in (said := capsys.readouterr().out)
    assert "texts in 'Text', 2 classes ('neg', 'pos') in 'label'" in said
    assert (dataset.class_names, len(dataset)) == (["neg", "pos"], 2)
    assert [(list(x), list(y)) for x, y in dataset] == [(TEXTS[:3], [1, 0, 1]), (TEXTS[3:], [0])]


@pytest.mark.parametrize(("text", "label"), [("text", "ID"), (1, 0)])
def test_columns_by_name_or_position(text, label, write):
    dataset = k.text_dataset_from_file(write(table("abab")), text=text, label=label)
    assert labels_of(dataset) == ["00", "01", "02", "03"]


def test_a_file_may_have_no_labels(write):
    assert k.text_dataset_from_file(write("id,text\n1,a b\n2,c d\n")).class_names is None
    assert k.text_dataset_from_file(write(table("abab")), label=False).class_names is None


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["1", "0", "1.0", " 10"], [1, 0, 1, 10]),
        (["NA", "EU", "null", "NA"], ["NA", "EU", "null", "NA"]),
        (["joy", "fear", "joy, fear", "fear"], [["joy"], ["fear"], ["fear", "joy"], ["fear"]]),
        (["2", "10", "2|10", "2"], [[2], [10], [2, 10], [2]]),
        (["['a b', 'c']", "[]", "['c']", "['c']"], [["a b", "c"], [], ["c"], ["c"]]),
        (["Arts, Film", "Sport", "Sport", "Sport"], ["Arts, Film", "Sport", "Sport", "Sport"]),
        (["4", "5", "4,5", "4"], ["4", "5", "4,5", "4"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*unlike the others. .NA")
def test_labels_as_files_spell_them(typed, expected, write):
    assert labels_of(k.text_dataset_from_file(write(table(typed)))) == expected


def test_the_label_separator_can_be_given(write):
    path = write(table(["a", "b", "a,b", "a/c"]))
    assert k.text_dataset_from_file(path, label_sep="/").class_names == ["a", "a,b", "b", "c"]
    assert k.text_dataset_from_file(path, label_sep="").class_names == ["a", "a,b", "a/c", "b"]


def test_a_column_for_each_label(write):
    path = write("text,rude,spam\na b,1,TRUE\nc d,0,FALSE\ne f,1,FALSE\n")
    assert labels_of(k.text_dataset_from_file(path, label=["rude", "spam"])) == [
        ["rude", "spam"],
        [],
        ["rude"],
    ]


def test_spellings_of_a_label_are_one_class(write):
    with pytest.warns(UserWarning, match="'spam', 'Spam '"):
        dataset = k.text_dataset_from_file(write(table(["Spam ", "spam", "ham", "spam"])))
    assert labels_of(dataset) == ["spam", "spam", "ham", "spam"]


def test_a_missing_label_stays_missing(write):
    assert list(pd.isna(labels_of(k.text_dataset_from_file(write(table(["1", "", "0", " "])))))) == [
        0,
        1,
        0,
        1,
    ]


def test_labels_stay_with_their_texts_across_batches(write):
    lines = (f"text number {number},class {number // 15_000}\n" for number in range(40_000))
    frame = k.to_pandas(k.text_dataset_from_file(write("text,label\n" + "".join(lines))))
    assert list(frame["label"]) == [f"class {int(text[12:]) // 15_000}" for text in frame["text"]]


def test_repairs_are_warnings_even_when_quiet(write, capsys):
    with pytest.warns(UserWarning, match="1 row spilling"):
        k.text_dataset_from_file(write("label,text\npos,a b\nneg,c, d\npos,e f\n"), verbose=False)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\n", {}, "has no rows"),
        ("text,label\na b,c\n", {"text": "body"}, "'text', 'label'. Received: 'body'"),
        ("text,label\na b,c\n", {"text": 0, "label": 0}, "another column"),
    ],
)
def test_mistakes_are_named(content, options, message, write):
    with pytest.raises(ValueError, match=message):
        k.text_dataset_from_file(write(content), **options)


def test_classify_reads_a_file(trained, write):
    result = k.classify(trained, write(table("abab")), keep=["id", "label"])
    assert list(result.columns) == ["id", "label_given", "label", "probability", "review"]
    assert list(result["id"]) == ["00", "01", "02", "03"]
    assert list(result["probability"]) == list(k.classify(trained, TEXTS)["probability"])


def test_classify_keeps_long_ids_beside_missing_ones(trained, write):
    path = write('{"id": 9007199254740993, "text": "fine"}\n{"text": null}\n', "a.jsonl")
    result = k.classify(trained, str(path), keep="id")
    assert int(result["id"][0]) == 9007199254740993
    assert result["label"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "rows", "classes"),
    [
        ("sms/SMSSpamCollection", 5574, 2),
        ("banking77/train.csv", 10003, 77),
        ("goemotions/train.tsv", 43410, 28),
        ("waimai/waimai_10k.csv", 11987, 2),
    ],
)
def test_corpora_need_no_arguments(name, rows, classes, corpora):
    dataset = k.text_dataset_from_file(corpora / name, batch_size=None)
    assert (len(dataset), len(dataset.class_names)) == (rows, classes)


def rows_of(path, **options):
    return k.to_pandas(k.text_dataset_from_file(path, **options)).to_numpy().tolist()


@pytest.mark.parametrize("text", ["Hello,\nmy card is lost", "I paid $1,200\nand then $3,400"])
def test_a_sound_cell_of_several_lines_stays_whole(text, tmp_path):
    frame = pd.DataFrame({"text": [text, *(f"the text {name}" for name in "abcde")], "label": [0, 1] * 3})
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert rows_of(tmp_path / "a.csv") == frame.to_numpy().tolist()


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize(("header", "start"), [('"id"|', '"{0}"|{0}|'), ("", '"doc{0}"|')])
def test_the_row_names_of_write_table(header, start, separator, write):
    rows = "".join(f'{start.format(n)}"a text"|{n % 2}\n' for n in range(1, 4))
    path = write(f'{header}"text"|"label"\n{rows}'.replace("|", separator), "a.txt")
    with warnings.catch_warnings(action="ignore"):
        assert rows_of(path) == [["a text", 1], ["a text", 0], ["a text", 1]]


def test_a_class_with_a_name_for_texts_is_no_header(write):
    rows = [["what is the fee for this", "question"], *([f"the text {n}", "ab"[n % 2]] for n in range(6))]
    with pytest.warns(UserWarning, match="row 1 .*'question'"):
        assert rows_of(write("".join(f"{text},{label}\n" for text, label in rows))) == rows


@pytest.mark.parametrize("indent", [None, 1])
def test_pages_of_json_that_were_appended(indent, write):
    pages = [[{"text": f"{name} {n}", "label": name} for n in range(2)] for name in "ab"]
    path = write("".join(json.dumps(page, indent=indent) + "\n" for page in [*pages, []]), "a.json")
    assert rows_of(path) == [["a 0", "a"], ["a 1", "a"], ["b 0", "b"], ["b 1", "b"]]


def test_a_file_that_is_gone_is_named(write):
    dataset = k.text_dataset_from_file(path := write("text\na b\n"))
    path.unlink()
    with pytest.raises(k.Error, match=r"no file .*data\.csv"):
        k.to_pandas(dataset)


def test_classifying_loses_no_row_and_no_column(write):
    model = k.text_classifier() | k.fit(k.text_dataset(pd.DataFrame({"comment": TEXTS, "y": [*"abab"]})))
    lines = ["my card is lost", "where is my refund", "comment", "it broke"]
    assert len(k.classify(model, write("\n".join(lines)))) == 4
    assert len(k.classify(model, write("".join(f"{n},{line}\n" for n, line in enumerate(lines))))) == 4
    with pytest.raises(k.Error, match="two columns of one name"):
        k.classify(model, write("comment,id,id\na b,1,2\n"), keep=[1, 2])
