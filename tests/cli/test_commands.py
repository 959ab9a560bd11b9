import csv
import io
import json
import subprocess
import sys
from collections import Counter

import pandas as pd
import pyarrow.parquet as pq
import pytest

import pykeras3r as k
from pykeras3r._cli import classifying, main

NEW = 'id,text,label\n00123,"A wonderful, moving film.",old\n-7,A dull and boring mess.,=1+1\n9,,old\n'
TEXTS = ["A wonderful, moving film.", "A dull and boring mess.", ""]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("command")
    pd.DataFrame({"review": sample[0], "sentiment": sample[1]}).to_csv(folder / "train.csv", index=False)
    (folder / "new.csv").write_text(NEW)
    assert main(["train", str(folder / "train.csv"), "-o", str(folder / "model.keras")]) == 0
    return folder


@pytest.fixture
def command(folder, monkeypatch, capsys):
    """Run the command in the folder. Return its status, standard output and standard error."""
    monkeypatch.chdir(folder)

    def command(line, *more, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        return main([*line.split(), *map(str, more)]), *capsys.readouterr()

    return command


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output)))


def test_train_gives_the_model_that_the_library_gives(command, sample):
    k.set_random_seed(0)
    expected = k.classify(k.fit(k.text_classifier(), *sample), TEXTS)
    status, output, _ = command("classify model.keras new.csv")
    assert status == 0
    assert [row["label"] for row in rows_of(output)] == list(expected["label"])
    assert [float(row["probability"]) for row in rows_of(output)] == pytest.approx(
        expected["probability"], abs=1e-6
    )
    assert [row["review"] for row in rows_of(output)] == ["false", "false", "true"]


def test_train_on_a_folder_with_a_threshold(command, sample, tmp_path):
    for number, (text, label) in enumerate(zip(*sample, strict=True)):
        (tmp_path / "data" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / label / f"{number}.txt").write_text(text, "utf-8")
    status, output, notes = command("train --accuracy 0.6", tmp_path / "data", "-o", tmp_path / "a.keras")
    assert status == 0
    assert "accuracy: 0." in output
    assert "2 classes" in notes
    assert json.loads(command("info --json", tmp_path / "a.keras")[1])["threshold"] >= 0.5


def test_several_labels(command, tmp_path):
    rows = ["red apple,fruit", "fast car,vehicle", 'apple car,"fruit,vehicle"']
    (tmp_path / "a.csv").write_text(
        "text,tags\n" + "".join(f"{n} {row}\n" for n in range(20) for row in rows)
    )
    assert command("train", tmp_path / "a.csv", "-o", tmp_path / "a.keras")[0] == 0
    output = command("classify --format jsonl", tmp_path / "a.keras", stdin="apple car\nred apple\n")[1]
    assert [json.loads(line)["label"] for line in output.splitlines()] == [["fruit", "vehicle"], ["fruit"]]


def test_evaluate_prints_only_scores_on_standard_output(command, sample):
    _, output, notes = command("evaluate model.keras train.csv --text 0 --label Sentiment --json")
    assert json.loads(output) == pytest.approx(k.evaluate(k.load_model("model.keras"), *sample))
    assert "texts in 'review'" in notes


def test_evaluate_each_class(command, sample):
    assert "precision" in command("evaluate model.keras train.csv --per-class")[1]
    classes = json.loads(command("evaluate model.keras train.csv --per-class --json")[1])["classes"]
    assert {row["label"]: row["support"] for row in classes} == Counter(sample[1])


@pytest.mark.parametrize(
    "line", ["new.csv --keep id,label", "--keep 0 --keep LABEL", "- --keep id,label -o -"]
)
def test_kept_columns_stay_as_typed(line, command):
    rows = rows_of(command(f"classify model.keras {line}", stdin=NEW)[1])
    assert list(rows[0]) == ["id", "label_given", "label", "probability", "review"]
    assert [(row["id"], row["label_given"]) for row in rows] == [
        ("00123", "old"),
        ("-7", "'=1+1"),
        ("9", "old"),
    ]


def test_the_extension_picks_the_format(command, tmp_path):
    for name in ("a.jsonl", "a.parquet"):
        assert command("classify model.keras new.csv --keep id -o", tmp_path / name)[:2] == (0, "")
    records = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert records == pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert records[0]["id"] == "00123"


@pytest.mark.parametrize("options", ["", "--lines"])
@pytest.mark.parametrize("block", [16, 1 << 20])
def test_lines_on_standard_input(options, block, command, monkeypatch):
    monkeypatch.setattr(classifying, "BLOCK_BYTES", block)
    lines = ["Fine, I suppose.", "", '"Never again', "NA"] if block > 16 else ["Good.", "", "Bad, café."] * 9
    output = command(f"classify model.keras --keep text {options}", stdin="\n".join(lines))[1]
    assert [row["text"] for row in rows_of(output)] == lines


@pytest.mark.parametrize("content", ["", "text\n"])
def test_no_texts_give_only_the_header(content, command):
    assert command("classify model.keras", stdin=content)[:2] == (0, "label,probability,review\n")


def test_a_terminal_gets_no_control_characters(command, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\\x1b[2J" in command("classify model.keras --keep text", stdin="clear \x1b[2J this")[1]
    output = command("explain model.keras", "wonderful \x1b[2J")[1]
    assert "wonderful\x1b[0m" in output
    assert "\x1b[2J" not in output


def test_explain_and_info(command):
    model = k.load_model("model.keras")
    rows = rows_of(command("explain model.keras", TEXTS[0])[1])
    assert [row["word"] for row in rows] == list(k.explain_text(model, TEXTS[0])["word"])
    assert rows_of(command("explain model.keras", stdin=TEXTS[0])[1]) == rows
    assert len(rows_of(command("explain model.keras --top 3")[1])) == 6
    assert f"classes: {', '.join(model.class_names)}\n" in command("info model.keras")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tran", "No such command"),
        ("train train.csv", "--output"),
        ("train train.csv -o model.pkl", "--output must be a file name that ends in .keras"),
        ("train train.csv -o new.csv/a.keras", "not a writable folder"),
        ("train absent.csv -o a.keras", "no file absent.csv"),
        ("train train.csv -o a.keras --text body", "--text must be the name or position of a column"),
        ("train train.csv -o a.keras --accuracy 95", "--accuracy must be a share"),
        ("train train.csv -o a.keras --recipe bert", "'linear'"),
        ("train . -o a.keras --text review", "is a folder"),
        ("classify absent.keras new.csv", "absent.keras"),
        ("classify new.csv model.keras", "new.csv"),
        ("classify model.keras new.csv -o new.csv", "would replace an input"),
        ("classify model.keras new.csv -o a.xlsx", "must end in"),
        ("classify model.keras new.csv --keep ref", "'id', 'text', 'label'. Received: 'ref'"),
        ("classify model.keras new.csv --encoding latin-99", "--encoding must"),
        ("classify model.keras .", "is a folder"),
        ("explain model.keras fine --label maybe", "--label must"),
    ],
)
def test_a_mistake_gives_one_line(line, cause, command, folder):
    status, output, errors = command(line)
    assert (status in (1, 2), output, errors.count("\n")) == (True, "", 1)
    assert errors.startswith("error: ")
    assert cause in errors
    assert (folder / "new.csv").read_text() == NEW


@pytest.mark.parametrize("kind", [ValueError, TypeError, KeyError])
def test_a_bug_is_not_shown_as_a_mistake(kind, command, monkeypatch):
    def broken(*_, **__):
        raise kind("ours")

    monkeypatch.setattr(k, "count_params", broken)
    status, _, errors = command("info model.keras")
    assert status == 70
    assert "Traceback" in errors
    assert "bug in pykeras3r" in errors


def test_a_users_value_is_not_respelled(command):
    assert "Received: '`text` of `x`'" in command("evaluate model.keras train.csv --text", "`text` of `x`")[2]


def test_help_imports_nothing_slow(run_python):
    code = "import sys; from pykeras3r._cli import main; main(['--help']); print(*sys.modules)"
    output = run_python(code).split()
    assert {"train", "evaluate", "classify", "explain", "info"} <= set(output)
    assert not {"numpy", "pyarrow", "pandas", "keras", "rich"} & set(output)


def test_lines_are_answered_as_they_arrive_and_a_closed_pipe_is_quiet(folder):
    line = [sys.executable, "-m", "pykeras3r", "classify", folder / "model.keras", "--lines"]
    with subprocess.Popen(line, stdin=-1, stdout=-1, stderr=-1, bufsize=0) as process:
        process.stdin.write(b"A wonderful film.\n")
        assert process.stdout.readline() == b"label,probability,review\n"
        assert process.stdout.readline().endswith(b",false\n")
        process.stdout.close()
        process.stdin.write(b"Another.\n")
        process.stdin.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    "lines",
    ["my card is lost\nwhere is my refund\n\ncomment\nit broke\n", "feedback\nGreat film, loved it\n"],
)
def test_every_line_of_a_text_file_is_answered(lines, command):
    status, output, _ = command("classify model.keras --keep text", stdin=lines)
    assert (status, [row["text"] for row in rows_of(output)]) == (0, lines.splitlines())


def test_an_empty_column_of_texts_trains_nothing(command, tmp_path):
    rows = "".join(f"{n},2024-01-0{n},,{'ab'[n % 2]}\n" for n in range(1, 7))
    (tmp_path / "a.csv").write_text("id,date,message,agent\n" + rows)
    status, _, said = command("train", tmp_path / "a.csv", "-o", tmp_path / "a.keras")
    assert (status, "'message'" in said) == (1, True)


def test_an_option_settles_doubtful_quotes(command):
    table = 'text,label\n"two\nlines",pos\nfine,neg\n"opened,neg\nbetween,pos\nclosed",pos\n'
    status, _, said = command("classify model.keras", stdin=table)
    assert (status, "line 5" in said, "--quote" in said) == (1, True, True)
    assert len(rows_of(command('classify model.keras --quote "', stdin=table)[1])) == 3


def test_a_folder_of_parquet_files_is_a_table(command, folder, tmp_path):
    pd.read_csv(folder / "train.csv").to_parquet(tmp_path / "parts", partition_cols=["sentiment"])
    status, output, _ = command("evaluate model.keras --json", tmp_path / "parts")
    assert (status, output) == command("evaluate model.keras train.csv --json")[:2]


def test_kept_columns_are_written_unchanged(command, tmp_path):
    ids = pd.array([2**64 - 1, None], "UInt64")
    pd.DataFrame({"id": ids, "text": TEXTS[:2]}).to_parquet(tmp_path / "a.parquet")
    output = command("classify model.keras --keep id", tmp_path / "a.parquet")[1]
    assert [row["id"] for row in rows_of(output)] == [str(2**64 - 1), ""]


def test_a_promise_made_on_near_copies_holds_on_new_texts(command, topics, tmp_path):
    texts, labels = topics(1500, noise=0.4)
    rows = [(f"{text} #{3 * at + n}", labels[at]) for at, text in enumerate(texts) for n in range(3)]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(path := tmp_path / "copies.csv", index=False)
    assert command("train --accuracy 0.6 -o", tmp_path / "a.keras", path)[0] == 0
    status, output, said = command("train --accuracy 0.95 -o", tmp_path / "b.keras", path)
    assert (status, "No threshold ensures" in said) == (0, True)
    assert float(output.split()[1]) < 0.8  # the noise allows 0.73
    texts, labels = topics(2000, noise=0.4, seed=1)
    answers = k.classify(k.load_model(tmp_path / "a.keras"), texts)
    assert (answers["label"] == labels)[~answers["review"]].mean() >= 0.6


def test_a_model_of_templates_is_saved_though_nothing_can_be_promised(command, tmp_path):
    rows = [(f"Please {verb} order {n} now", verb) for verb in ("cancel", "send") for n in range(50)]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(path := tmp_path / "orders.csv", index=False)
    status, _, said = command("train --accuracy 0.9 -o", tmp_path / "a.keras", path)
    assert (status, "near-copy of a training text" in said) == (0, True)
    assert k.classify(k.load_model(tmp_path / "a.keras"), "Please send order 7 now")["review"].all()


def test_evaluate_takes_the_column_that_the_model_learned_from(command, sample, tmp_path):
    frame = pd.DataFrame({"text": "Much the same words.", "review": sample[0], "sentiment": sample[1]})
    frame.to_csv(path := tmp_path / "two.csv", index=False)
    assert json.loads(command("evaluate model.keras --json", path)[1])["accuracy"] > 0.95
