"""The package is a guest: using it leaves the process and other libraries as they were."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# The libraries are imported first, since what their own imports do is not ours.
EVERY_FAMILY = """
import csv, gc, locale, logging, os, random, signal, sys, threading, types, warnings
from concurrent.futures import ThreadPoolExecutor
import keras, matplotlib.pyplot, numba, numpy as np, pandas as pd, pyarrow as pa, scipy.linalg, scipy.stats
import sklearn.base, tensorflow as tf, threadpoolctl
import pykeras3r as k
from pykeras3r.sklearn import TextClassifier

def members(owner):
    return {name: value for name, value in vars(owner).items() if isinstance(value, CODE)}

CODE = (types.FunctionType, types.ModuleType, type, property)
modules = dict(sys.modules)
owners = [module for name, module in modules.items() if name.startswith(("keras", "pyarrow", "csv"))]
owners += [keras.Variable, keras.Layer, keras.Model, keras.Optimizer, keras.layers.Dense, keras.layers.LSTM]
code = [members(owner) for owner in owners]
pools = {pool["filepath"] for pool in threadpoolctl.threadpool_info()}

def state():
    return {
        "collector": (gc.isenabled(), gc.get_freeze_count(), gc.get_threshold()),
        "modules": [name for name, module in modules.items() if sys.modules.get(name) is not module],
        "patches": [n for o, old in zip(owners, code) for n in old if vars(o).get(n) is not old[n]],
        "streams": (os.fstat(1).st_ino, os.fstat(2).st_ino, sys.stdout, sys.stderr),
        "environment": dict(os.environ),
        "arrow": (pa.default_memory_pool().backend_name, pa.cpu_count(), pa.io_thread_count()),
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "threads": [p["num_threads"] for p in threadpoolctl.threadpool_info() if p["filepath"] in pools],
        "numpy": (np.random.get_state()[1].tolist(), np.geterr(), np.get_printoptions()),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGPIPE)],
        "logs": [(log.level, log.handlers[:]) for log in map(logging.getLogger, ("", "tensorflow", "absl"))],
        "warnings": (warnings.showwarning, [f for f in warnings.filters if "(?#" in str(f)]),
        "settings": (
            os.getcwd(), locale.getlocale(), sys.getrecursionlimit(), sys.getswitchinterval(),
            pd.get_option("display.unicode.east_asian_width"), matplotlib.rcParams["font.family"],
            keras.config.floatx(), keras.config.image_data_format(), tf.config.functions_run_eagerly(),
            tf.config.threading.get_intra_op_parallelism_threads(), keras.saving.get_custom_objects().copy(),
        ),
    }

def check(what):
    after = state()
    assert after == before, (what, {name: after[name] for name in after if after[name] != before[name]})

before, draws = state(), random.getstate()
frame = k.to_pandas(k.text_dataset_sample())[:200]
frame.loc[0, "text"] = "long " * 50_000
frame.to_csv("reviews.csv", index=False)
with open("reviews.csv", "a") as file:
    file.write('a "stray quote,pos\\n')
data = k.text_dataset_from_file("reviews.csv") | k.dataset_cache()
train, test = k.split_dataset(data | k.dataset_skip(1), 0.5, shuffle=True)
k.plot(k.text_stats(data), path="stats.png")
check("data")

with ThreadPoolExecutor(4) as pool:
    linear, *_ = pool.map(lambda _: k.fit(k.text_classifier(), train, verbose=0), range(4))
k.cross_validate(linear, train, folds=2)
k.choose_threshold(linear, test, accuracy=0.3, verbose=False)
k.classify(k.load_model(k.save_model(linear, "linear.keras") and "linear.keras"), test)
k.explain_text(linear, "good"), repr(k.classification_report(linear, test))
TextClassifier(random_state=1).fit(frame["text"][1:], frame["label"][1:]).predict(["good"])
check("the linear classifier")
assert random.getstate() == draws  # Keras itself draws the seeds of layers from here

vectorizer = k.text_vectorization(300, output_sequence_length=20) | k.adapt(train)
model = k.keras_model_sequential() | vectorizer | k.layer_embedding(300, 4) | k.layer_lstm(3)
model | k.layer_dense(1, "sigmoid") | k.compile("adam")
k.fit(model, train, validation_data=test, callbacks=k.callback_lambda(on_epoch_end=lambda *_: check("fit")))
k.save_model(model, "network.keras")
loaded = k.load_model("network.keras")
with ThreadPoolExecutor(8) as pool:
    list(pool.map(lambda verb: verb(loaded, test, batch_size=8), [k.evaluate, k.predict] * 8))
check("networks")
"""

FIRST_NETWORK = """
import gc, os, sys, weakref, pykeras3r as k

class Cycle:
    pass

cycle, environment = Cycle(), dict(os.environ)
cycle.itself, alive = cycle, weakref.ref(cycle)
model = k.keras_model_sequential() | k.layer_embedding(9, 2) | k.layer_lstm(2) | k.layer_dense(1)
k.fit(model | k.compile(), [[2, 3], [4]], [0, 1])
del cycle
gc.collect()
assert alive() is None
assert not {name for name in os.environ.keys() - environment if "LOG" in name or "DEVICE" in name}
assert not [name for name, module in sys.modules.items() if "pykeras3r" in type(module).__module__]
print(any("accelerate.runner" in name for name in sys.modules))
"""


def test_every_family_of_verbs_leaves_the_process_as_it_was(run_python, tmp_path):
    run_python(EVERY_FAMILY, cwd=tmp_path)


@pytest.mark.parametrize("backend", ["tensorflow", "torch"])
def test_loading_keras_is_quiet_and_leaves_no_trace(backend):
    command, variables = [sys.executable, "-c", FIRST_NETWORK], os.environ | {"KERAS_BACKEND": backend}
    result = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert result.returncode == 0, result.stderr
    assert result.stderr == "" or any(Path("/dev").glob("nvidia*"))


def test_networks_work_without_the_folder_of_tricks(run_python, tmp_path):
    package = Path(importlib.util.find_spec("pykeras3r").origin).parent
    shutil.copytree(package, tmp_path / "pykeras3r", ignore=shutil.ignore_patterns("accelerate"))
    assert run_python(FIRST_NETWORK, cwd=tmp_path).split() == ["False"]


def test_work_is_shared_among_no_more_threads_than_are_allowed(run_python):
    code = """
import threading, pykeras3r as k
names = set()
threading.setprofile(lambda *_: names.add(threading.current_thread().name))
k.text_vectorization() | k.adapt(["some words " * 20_000] * 40)
print(len({name.rpartition("_")[2] for name in names if "Pool" in name}))
"""
    assert int(run_python(code, OMP_NUM_THREADS="1")) == 1
