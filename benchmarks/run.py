"""Time each feature beside its peer, and write the results into docs/benchmarks.md.

PYKERAS3R_DATA=FOLDER python benchmarks/run.py [SECTION ...]
"""

import compileall
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from families import FAMILIES
from harness import HERE, SCRATCH, measure, measure_r, run, side_by_side
from inputs import IMDB, table
from page import COMPARISON, comparison, draw_chart, duration, markdown, verdict, write_section
from tricks import TRICKS

COMMAND = Path(sys.executable).with_name("pykeras3r")
BACKENDS = ("tensorflow", "jax")
IDS = {"max_tokens": 20000, "output_sequence_length": 500}
SHORT = {"max_tokens": 20000, "output_sequence_length": 50}
CHINESE = SHORT | {"split": "character"}


def fastest(runs):
    """The name and the figures of the quickest of some named runs."""
    return min(runs.items(), key=lambda named: named[1]["seconds"])


def median(runs):
    return {name: statistics.median(figures[name] for figures in runs) for name in ("seconds", "memory")}


def percent(*runs):
    return ", ".join(f"{100 * figures['accuracy']:.1f}" for figures in runs)


def convnet():
    trials = {name: measure("workflows.stock:convnet", 1, backend=name) for name in BACKENDS}
    # A run that stays at chance is no peer, however soon it ends.
    backend, first = fastest({name: found for name, found in trials.items() if found["accuracy"] > 0.8})
    ours, stock = [measure("workflows.ours:convnet", 1)], [first]
    for seed in (2, 3):
        stock.append(measure("workflows.stock:convnet", seed, backend=backend))
        ours.append(measure("workflows.ours:convnet", seed))
    in_r = measure_r("workflows/1_convnet.R", IMDB)
    for figures in ours:
        assert (figures["batches"], figures["parameters"]) == ([625, 157, 782], 2_806_273)
        assert figures["on_text"] == {"accuracy": figures["accuracy"], "loss": figures["loss"]}
    peer = f"Keras on {backend}"
    rows = [
        [
            *comparison("workflow 1, Python", peer, median(stock), median(ours), 3),
            f"{percent(*stock)} / {percent(*ours)}",
        ],
        [
            *comparison("workflow 1, R", f"{peer}, in Python", median(stock), in_r, 3),
            f"{percent(*stock)} / {percent(in_r)}",
        ],
    ]
    return markdown([*COMPARISON, "Test accuracy, %, peer / ours"], rows)


def bags():
    rows = []
    for work, target, backend, *call in [
        ("workflow 3, counts", 3, "tensorflow", "bags", "count"),
        ("workflow 3, TF-IDF", 6, "tensorflow", "bags", "tf_idf"),
        ("workflow 4", 2, "tensorflow", "by_hand"),
        ("workflow 5, on PyTorch", 2, "torch", "multi_hot"),
    ]:
        names = ["torch"] if backend == "torch" else BACKENDS
        sides = [("ours", backend), *(("stock", name) for name in names)]
        ours, *found = (
            measure(f"workflows.{side}:{call[0]}", *call[1:], backend=name) for side, name in sides
        )
        name, stock = fastest(dict(zip(names, found, strict=True)))
        rows.append(
            [
                *comparison(work, f"Keras on {name}", stock, ours, target),
                f"{percent(stock)} / {percent(ours)}",
            ]
        )
    return markdown([*COMPARISON, "Test accuracy, %, peer / ours"], rows)


def recurrent():
    stock, ours = (measure(f"workflows.{side}:recurrent_epoch") for side in ("stock", "ours"))
    return markdown(COMPARISON, [comparison("workflow 2b, an epoch", "Keras on tensorflow", stock, ours, 4)])


def families():
    rows = []
    for family in FAMILIES:
        stock = {name: measure("families:stock", family, backend=name) for name in BACKENDS}
        ours = measure("families:ours", family)
        for job, work in (("fit", "an epoch"), ("predict", "`predict`")):
            name, peer = fastest({name: figures | figures[job] for name, figures in stock.items()})
            rows.append(comparison(f"{family}, {work}", f"Keras on {name}", peer, ours | ours[job]))
    return markdown(COMPARISON, rows)


def tricks():
    rows = []
    for trick, (job, part, *_) in TRICKS.items():
        on, off = (measure("tricks:timing", trick, is_on) for is_on in (True, False))
        saved = 1 - on["seconds"] / off["seconds"]
        rows.append([trick, f"{job}, `{part}`", duration(off), duration(on), f"{saved:.0%}"])
    return markdown(["Trick", "Job", "Off", "On", "Time saved"], rows)


def accuracy():
    rows = []
    for variant, what, target in [("a", "LSTM", 0), ("b", "bidirectional", 86), ("d", "stacked", 87)]:
        found = measure("workflows.ours:recurrent", variant)
        goal = verdict(target, 100 * found["accuracy"] >= target) if target else ""
        rows.append([f"2{variant}, {what}", f"{found['parameters']:,}", found["epoch"], percent(found), goal])
    return markdown(["Network", "Parameters", "Best epoch", "Test accuracy, %", "Target"], rows)


def text():
    rows, peers = [], {"tf_idf": "scikit-learn", "subwords": "SentencePiece", "read_table": "pandas"}
    for work, target, function, *arguments in [
        ("`adapt`, words, 20,000 reviews", 4, "adapt", "train", 20000, IDS),
        ("`adapt`, words, 1,000 reviews", 2, "adapt", "train", 1000, IDS),
        ("`adapt`, 10,003 short texts", 2, "adapt", "short", None, SHORT),
        ("`adapt`, 11,987 Chinese texts", 2, "adapt", "chinese", None, CHINESE),
        (
            "`adapt`, 2-3-grams, 32,000 reviews",
            15,
            "adapt",
            "all",
            32000,
            {"max_tokens": 10000, "ngrams": [2, 3], "output_mode": "tf_idf"},
        ),
        ("ids, 50,000 files", 4, "vectorize_files", IDS),
        ("ids, 50,000 reviews in memory", 4, "vectorize", "all", None, IDS),
        ("ids, 1,000 reviews", 2, "vectorize", "all", 1000, IDS),
        ("ids, 1 review", 2, "vectorize", "all", 1, IDS),
        ("ids, 10,003 short texts", 2, "vectorize", "short", None, SHORT),
        ("ids, 11,987 Chinese texts", 2, "vectorize", "chinese", None, CHINESE),
        ("TF-IDF of 1-2-grams, 25,000 reviews", 4, "tf_idf"),
        ("subwords, learn and encode 25,000 reviews", 2, "subwords"),
        ("read a CSV file of 50,000 reviews", 0.33, "read_table"),
    ]:
        jobs = (partial(measure, f"features_{side}:{function}", *arguments) for side in ("peers", "ours"))
        rows.append(comparison(work, peers.get(function, "Keras"), *side_by_side(*jobs), target))
    return markdown(COMPARISON, rows)


def prediction():
    rows = []
    for work, target, verb, *data in [
        ("convnet, `classify` 25,000 reviews", 3, "classify", "test", None),
        ("convnet, `classify` 1,000 reviews", 2, "classify", "test", 1000),
        ("convnet, `classify` 10,003 short texts", 2, "classify", "short", None),
        ("convnet, `predict` 1 review", 1, "predict", "test", 1),
    ]:
        peer, ours = side_by_side(
            partial(measure, "features_peers:convnet", *data),
            partial(measure, "features_ours:answer", verb, "convnet", *data),
        )
        rows.append(
            comparison(work, "`predict_on_batch`" if data[1] == 1 else "Keras `predict`", peer, ours, target)
        )
    return markdown(COMPARISON, rows)


def interfaces():
    rows = []

    def add(work, python, job, corpus, count, model="", command=None):
        from_r = partial(measure_r, "features.R", job, table(corpus), count, SCRATCH / f"{model}.keras")
        python, in_r = side_by_side(partial(measure, *python), from_r)
        extra = in_r["seconds"] / python["seconds"] - 1
        shown = verdict(f"{extra:+.0%}", extra <= 0.1) if python["seconds"] > 0.1 else ""
        rows.append(
            [
                work,
                duration(python),
                duration(in_r),
                shown,
                duration(run([COMMAND, *command])) if command else "",
            ]
        )

    for job in ("adapt", "vectorize"):
        add(f"{job} 25,000 reviews", (f"features_ours:{job}", "train", 25000, IDS), job, "train", 25000)
    python, command = (
        ("features_ours:fit_classifier", "train", 25000),
        ["train", table("train"), "-o", SCRATCH / "trained.keras"],
    )
    add("classifier, `fit` 25,000", python, "fit", "train", 25000, command=command)
    for model in ("classifier", "convnet"):
        for count in (1, 1000, 25000):
            python = "features_ours:answer", "classify", model, "test", count
            command = [
                "classify",
                SCRATCH / f"{model}.keras",
                table("test", count),
                "-o",
                SCRATCH / "labels.csv",
            ]
            add(f"{model}, `classify` {count:,}", python, "classify", "test", count, model, command)
    return markdown(["Call", "Python", "R", "R's extra, at most 10%", "The command, whole process"], rows)


def start():
    programs = {
        "`import keras`": [sys.executable, "-c", "import keras"],
        "`import pykeras3r`": [sys.executable, "-c", "import pykeras3r"],
        "`library(pykeras3r)`": ["Rscript", "-e", "library(pykeras3r)"],
        "`pykeras3r --help`": [COMMAND, "--help"],
    }
    rows = []
    for name, program in programs.items():
        median = sorted((run(program) for _ in range(3)), key=lambda figures: figures["seconds"])[1]
        rows.append(
            [
                name,
                duration(median),
                "" if "import keras" in name else verdict("0.3 s", median["seconds"] <= 0.3),
            ]
        )
    return markdown(["Whole process", "Time", "Target"], rows)


def scaling():
    jobs = {
        f"`{verb}`": lambda corpus, verb=verb: measure("features_ours:streamed", verb, corpus)
        for verb in ("adapt", "fit", "evaluate", "classify")
    }
    jobs["`pykeras3r classify`"] = lambda corpus: run(
        [COMMAND, "classify", SCRATCH / "classifier.keras", table(corpus), "-o", SCRATCH / "labels.csv"]
    )
    rows = []
    for name, job in jobs.items():
        once, tenfold = job("train"), job("tenfold")
        slower, larger = (tenfold[what] / once[what] for what in ("seconds", "memory"))
        times = f"{duration(once)} / {duration(tenfold)}", verdict(f"{slower:.1f}", slower <= 11)
        rows.append(
            [
                name,
                *times,
                f"{once['memory']:,.0f} / {tenfold['memory']:,.0f} MB",
                verdict(f"{larger:.2f}", larger <= 1.5),
            ]
        )
    return markdown(
        ["Job", "Time, 25,000 / 250,000", "Factor, at most 11", "Peak memory", "Factor, at most 1.5"], rows
    )


def prepare():
    """The R package has its own copy of the source, with caches of its own."""
    measure("inputs:prepare")
    where = ["Rscript", "-e", "cat(system.file('python', package = 'pykeras3r'))"]
    for folder in (subprocess.check_output(where, text=True), str(HERE.parent)):
        compileall.compile_dir(Path(folder, "pykeras3r"), quiet=1)
        measure("features_ours:prepare", PYTHONPATH=folder)


def printed_by(script):
    return lambda: (
        subprocess.run(
            [sys.executable, script], cwd=HERE, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
    )


SECTIONS = {
    f.__name__: f
    for f in (
        convnet,
        bags,
        recurrent,
        families,
        tricks,
        accuracy,
        text,
        prediction,
        interfaces,
        start,
        scaling,
    )
}
SECTIONS |= {
    name: printed_by(f"{name}.py") for name in ("classifier", "tables", "pretrained", "fine_tuning", "spark")
}

if __name__ == "__main__":
    chosen = {name: SECTIONS[name] for name in sys.argv[1:] or SECTIONS}
    prepare()
    for name, section in chosen.items():
        write_section(name, section())
        draw_chart()
