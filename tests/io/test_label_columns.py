"""A file and its data frame give the same dataset."""

import json
import warnings

import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import pykeras3r as k


def write_rds(frame, path):
    texts = frame.select_dtypes(exclude="number")
    rdata.write_rds(path, frame.astype(dict.fromkeys(texts, "string[python]")))


FORMATS = {
    "a.csv": (lambda frame, path: frame.to_csv(path, index=False), pd.read_csv),
    "a.tsv": (lambda frame, path: frame.to_csv(path, index=False, sep="\t"), pd.read_table),
    "a.jsonl": (lambda frame, path: frame.to_json(path, orient="records", lines=True), None),
    "a.json": (lambda frame, path: frame.to_json(path, orient="records"), None),
    "a.xlsx": (lambda frame, path: frame.to_excel(path, index=False), pd.read_excel),
    "a.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "a.sav": (pyreadstat.write_sav, None),
    "a.dta": (pyreadstat.write_dta, None),
    "a.rds": (write_rds, None),
}
NAMES = st.sampled_from(["joy", "fear", "not sure", "[spam]", "é", "C#"])
SETS = st.lists(NAMES, max_size=3, unique=True)
SPELLED = [
    NAMES,
    NAMES | st.none(),
    st.integers(-1, 12),
    SETS.map(",".join),
    SETS.map(str),
    SETS.map(json.dumps),
]
TYPED = [st.booleans(), SETS, st.fixed_dictionaries({"choices": SETS})]
TYPED += [st.fixed_dictionaries({name: st.sampled_from([0.0, 1.0]) for name in "ab"})]


def frame_of(labels, **more):
    texts = [f"the text called {chr(97 + row)}" for row in range(len(labels))]
    return pd.DataFrame({"text": texts, "label": labels, **more})


def contents(dataset):
    rows = k.to_pandas(dataset)
    labels = [None if pd.isna(label) is True else label for label in rows["label"]]
    return repr(dataset.class_names), rows["text"].tolist(), labels


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(data=st.data())
def test_a_file_and_its_frame_give_the_same_dataset(name, data, tmp_path_factory):
    cells = data.draw(st.sampled_from(SPELLED + TYPED * (name not in ("a.sav", "a.dta", "a.rds"))))
    frame, path = (
        frame_of(data.draw(st.lists(cells, min_size=2, max_size=8))),
        tmp_path_factory.getbasetemp() / name,
    )
    save, load = FORMATS[name]
    with warnings.catch_warnings(action="ignore"):
        save(frame, path)
        from_file = contents(k.text_dataset_from_file(path))
        assert from_file == contents(k.text_dataset(frame))
        assert load is None or from_file == contents(k.text_dataset(load(path)))


def every_way(frame, tmp_path, **options):
    """The labels of a frame, which its CSV file, that file's frame and its JSON Lines must give too."""
    found = contents(k.text_dataset(frame, **options))
    for name in ("a.csv", "a.jsonl"):
        FORMATS[name][0](frame, tmp_path / name)
        assert contents(k.text_dataset_from_file(tmp_path / name, **options)) == found
    assert contents(k.text_dataset(pd.read_csv(tmp_path / "a.csv"), **options)) == found
    return found[2]


@pytest.mark.parametrize(
    "spell",
    [
        list,
        str,
        json.dumps,
        ",".join,
        "#".join,
        " | ".join,
        lambda names: str(tuple(names)),
        lambda names: str(names).replace(",", ""),
        lambda names: str(names).replace("'", ""),
        lambda names: "c(" + json.dumps(names)[1:-1] + ")",
        lambda names: {"choices": names},
        lambda names: json.dumps({"choices": names}) if len(names) > 1 else names[0],
        lambda names: {name: float(name in names) for name in "ab"},
        lambda names: [{"id": 7, "name": name} for name in names],
        lambda names: [{"id": 7, "result": [{"type": "choices", "value": {"choices": names}}]}],
    ],
)
def test_several_labels_however_they_are_spelled(spell, tmp_path):
    labels = [["a", "b"], ["a"], ["b"]]
    assert every_way(frame_of(list(map(spell, labels))), tmp_path) == labels


def test_a_path_leads_through_lists(tmp_path):
    cells = [[{"result": [{"value": {"choices": [name]}}]}] for name in "abab"] + [[]]
    frame = frame_of(cells).rename(columns={"label": "annotations"})
    for label in (None, "annotations.result.value.choices"):
        assert every_way(frame, tmp_path, label=label) == [*"abab", None]
    with pytest.raises(ValueError, match="no cell of its column has"):
        k.text_dataset(frame, label="annotations.outcome")
    with pytest.raises(ValueError, match=r"holds \{'p': 0.5\} in row 1 .*path"):
        k.text_dataset(frame_of([{"p": 0.5}]))
    with pytest.raises(TypeError, match=r"holds \{'p': 1\} in row 2"):
        k.text_dataset(["a", "b"], ["x", {"p": 1}])


@pytest.mark.parametrize("separator", [None, ""])
def test_a_name_in_brackets_is_one_class(separator, tmp_path):
    labels = ["[spam]", "[not spam]"] * 2
    assert every_way(frame_of(labels), tmp_path, label_sep=separator) == labels


@pytest.mark.parametrize(
    ("header", "label"), [("label,label", None), ("tag,tag", "tag"), ("x,y", ["x", "y"])]
)
def test_a_label_in_each_of_several_columns(header, label, write):
    path = write(f"text,{header}\none two,a,b\nthree four,b,\nfive six,,\n")
    found = contents(k.text_dataset_from_file(path, label=label))
    assert found == contents(k.text_dataset(pd.read_csv(path), label=label))
    assert found[2] == [["a", "b"], ["b"], None]


def test_columns_of_0_and_1(tmp_path):
    frame = frame_of([1, 0, None], spam=[True, False, True])
    assert every_way(frame, tmp_path, label=["label", "spam"]) == [["label", "spam"], [], None]
    frame = frame_of([1, -1, 0, -1], spam=[0, -1, 1, -1])
    frame.to_csv(tmp_path / "a.csv")
    for read, source in ((k.text_dataset, frame), (k.text_dataset_from_file, tmp_path / "a.csv")):
        with pytest.raises(ValueError, match="holds -1 in rows 2, 4"):
            read(source, label=["label", "spam"])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["pos", "neg", "pos", "3"], "row 4 .*'3'"),
        ([0, 1, 1, 0, 1, 3], "row 6 .*: 3"),
        (["How was it?", "pos", "neg", "pos", "neg"], r"row 1 .*'How was it\?'"),
        (["pos", "neg", "Label", "pos", "neg"], "row 3 .*'Label'"),
        (["pos", '{"ImportId": "QID2"}', "pos", "neg", "neg"], "row 2 .*ImportId"),
        (["pos", "#REF!", "pos", "neg", "neg"], "error value '#REF!' in row 2"),
        (["a", "a,b", "a,b", "a"], 'label_sep=","'),
    ],
)
def test_a_label_unlike_its_fellows_is_named(labels, message, tmp_path):
    frame_of(labels).to_csv(tmp_path / "a.csv", index=False)
    with pytest.warns(UserWarning, match=message):
        k.text_dataset_from_file(tmp_path / "a.csv")
    with pytest.warns(UserWarning, match=message):
        k.text_dataset(frame_of(labels))


def test_texts_with_contradicting_labels_are_named(tmp_path):
    frame = pd.concat(frame_of([label] * 4, answer=["accept", "reject"] * 2) for label in "abc")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for read, source in ((k.text_dataset, frame), (k.text_dataset_from_file, tmp_path / "a.jsonl")):
        with pytest.warns(UserWarning, match="contradicting labels, as in rows 1, 5, 9"):
            read(source)


@pytest.mark.parametrize("date", ["2024-01-0{}", "Monday the {}th"])
def test_an_empty_column_of_texts_is_named(date, write):
    path = write(
        "id,date,message,agent\n" + "".join(f"{n},{date.format(n)},,{'ab'[n % 2]}\n" for n in range(1, 7))
    )
    for read, source in ((k.text_dataset, pd.read_csv(path)), (k.text_dataset_from_file, path)):
        with pytest.raises(ValueError, match=r"'message' of .* is empty"):
            read(source)


def test_ids_and_dates_are_never_taken_for_texts(write):
    with pytest.raises(ValueError, match="Give `text`"):
        k.text_dataset_from_file(write("id,day,label\n1,2024-01-01 10:00,a\n2,2024-01-02 11:00,b\n"))


@pytest.mark.parametrize(
    ("several", "none"), [("('a', 'b')", "()"), ("{'a', 'b'}", "set()"), ('c("a", "b")', "character(0)")]
)
def test_an_empty_list_is_no_class(several, none, tmp_path):
    assert every_way(frame_of([several, none, "a"]), tmp_path) == [["a", "b"], [], ["a"]]


def test_an_object_whose_label_is_0_or_1(tmp_path):
    assert every_way(frame_of([{"label": 1}, {"label": 0}] * 2), tmp_path) == [1, 0] * 2


def test_numbered_columns_are_not_repeats(tmp_path):
    frame = frame_of([*"abab"], **{"Q1.1": [1, 0, 1, 0], "Q1.2": [1, 1, 0, 0]})
    frame = frame.rename(columns={"label": "Q1"})
    assert every_way(frame, tmp_path, label="Q1") == [*"abab"]
    for stem in ("Q1", "label"):
        frame.columns = ["text", "other", first := f"{stem}.1", second := f"{stem}.2"]
        assert every_way(frame, tmp_path, label=[first, second]) == [[first, second], [second], [first], []]


def test_the_missing_value_that_r_writes_is_named(write):
    path = write('"text","label"\n"a b","pos"\n"c d",NA\n"e f",NA\n"g h","pos"\n')
    with pytest.warns(UserWarning, match="rows 2, 3 .*'NA'.* missing"):
        assert k.text_dataset_from_file(path).class_names == ["NA", "pos"]


def test_numbers_in_the_names_of_parquet_folders(tmp_path):
    for at, labels in enumerate([[2, 2, 10, 10], ["007", "007", "8", "8"]]):
        frame_of(labels).to_parquet(tmp_path / str(at), partition_cols=["label"])
        assert contents(k.text_dataset_from_file(tmp_path / str(at))) == contents(
            k.text_dataset(frame_of(labels))
        )
