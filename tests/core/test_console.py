import io
import os
import subprocess
import sys

import pytest

import pykeras3r as k

SLOW_JOB = """
import time, pykeras3r as k
texts = k.text_dataset(["word " * 60_000] * 30, batch_size=1) | k.dataset_map(lambda x: time.sleep(0.04) or x)
k.text_vectorization() | k.adapt(texts)
"""


def test_a_terminal_shows_progress():
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_JOB], stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        shown = b""
        while b"Counting tokens" not in shown:
            shown += os.read(screen, 4096)  # raises if the job ends without it
    os.close(screen)


def test_a_log_stays_empty():
    training = """
model = k.keras_model_sequential() | k.layer_dense(1, "sigmoid") | k.compile()
model | k.fit([[0.0], [1.0]], [0, 1], epochs=2) | k.predict([[1.0]])"""
    result = subprocess.run([sys.executable, "-c", SLOW_JOB + training], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def closed():
    (stream := io.TextIOWrapper(io.BytesIO())).close()
    return stream


@pytest.fixture(scope="module")
def chinese(tmp_path_factory, linear):
    """A CSV file and the model of it, whose classes Windows-1252 cannot spell."""
    folder = tmp_path_factory.mktemp("chinese")
    (folder / "data.csv").write_text("text,label\n" + "好吃 good,好\n难吃 bad,坏\n" * 4, "utf-8")
    k.save_model(linear(k.text_dataset_from_file(folder / "data.csv")), folder / "model.keras")
    return folder / "data.csv", folder / "model.keras"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_what_a_stream_cannot_spell_is_escaped(chinese, monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    data, model = k.text_dataset_from_file(chinese[0]), k.load_model(chinese[1])
    k.summary(model)
    assert stream.buffer.getvalue().count(rb"\u597d") == 2
    reports = [k.text_stats(data), k.confusion_matrix(model, data), k.classification_report(model, data)]
    steps = [k.text_replace("好", ""), k.layer_dense(1, name="好")]
    for value in [data, model, k.explain_text(model, "好吃"), *reports, *steps]:
        print(value)
        assert r"\u597d" in str(value) and "好" in repr(value)
    assert (sys.stdout, stream.errors) == (stream, "strict")


@pytest.mark.parametrize("stream", [closed(), None], ids=["closed", "none"])
def test_work_goes_on_without_streams(chinese, monkeypatch, stream):
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", stream)
    data = k.text_dataset_from_file(chinese[0])
    model = k.fit(k.text_classifier(), data, verbose=1).model
    k.summary(model)
    assert "good" in k.get_vocabulary(k.text_vectorization() | k.adapt(data))
    assert "好" in repr(k.explain_text(model, "好吃"))


COMMANDS = """
import sys
from pykeras3r._cli import main
data, model = sys.argv[1:]
for arguments in (["info", model], ["evaluate", model, data], ["--help"]):
    assert main(arguments) == 0
sys.stdout.flush()
sys.stdout = None
assert main(["classify", model, data]) == 0
"""


def test_the_command_escapes_what_its_stream_cannot_spell(chinese, run_python):
    assert r"\u597d" in run_python(COMMANDS, *chinese, PYTHONIOENCODING="ascii")


PRINTING_JOB = """
import io, sys, time, pykeras3r as k
class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True
sys.stderr = Terminal(io.BytesIO(), "ascii")
texts = k.text_dataset(["word " * 60_000] * 30, batch_size=1)
k.text_vectorization() | k.adapt(texts | k.dataset_map(lambda x: print("read") or time.sleep(0.04) or x))
assert b"Counting tokens" in sys.stderr.buffer.getvalue()
"""


def test_a_bar_leaves_redirected_output_where_it_was_sent(run_python):
    assert run_python(PRINTING_JOB, TERM="xterm").split() == ["read"] * 30
