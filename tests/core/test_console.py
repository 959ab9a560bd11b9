import os
import subprocess
import sys

import pytest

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
