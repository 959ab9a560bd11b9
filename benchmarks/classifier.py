"""text_classifier beside fastText and scikit-learn, each in a new process, as Markdown tables.

PYKERAS3R_DATA=FOLDER python benchmarks/classifier.py [CORPUS ...]

It needs the package fasttext-wheel.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from classifier_contenders import CHARACTERS, CONTENDERS, FASTTEXT, OURS, WORDS
from classifier_corpora import CORPORA

# With characters, scikit-learn takes minutes on IMDB. fastText has no thresholds to tune.
LEFT_OUT = {("IMDB", CHARACTERS), ("GoEmotions", FASTTEXT)}
OUR_START = """
import sys, pykeras3r as k
k.classify(k.load_model(sys.argv[1]), "A joy from start to end.")
assert not {"keras", "tensorflow"} & set(sys.modules)
"""
STOCK_MODEL = """
import sys, keras
from keras import layers
vectorizer = layers.TextVectorization(vocabulary=[f"w{n}" for n in range(19998)], output_sequence_length=500)
body = [layers.Embedding(20000, 16), layers.GlobalAveragePooling1D(), layers.Dense(1, "sigmoid")]
keras.Sequential([keras.Input((1,), dtype="string"), vectorizer, *body]).save(sys.argv[1])
"""
STOCK_START = """
import sys, keras, tensorflow as tf
keras.saving.load_model(sys.argv[1])(tf.constant([["A joy from start to end."]]))
"""


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True).stdout


def calibration_error(right, probability, bins=15):
    group = np.minimum((probability * bins).astype(int), bins - 1)
    return np.abs(np.bincount(group, right - probability)).sum() / len(right)


def measure(corpus, name, folder):
    """One contender on one corpus, in this process. A first, small fit pays for the imports."""
    (texts, labels), (test_texts, test_labels) = CORPORA[corpus]()
    contender, step = CONTENDERS[name](), len(texts) // 300
    with warnings.catch_warnings(action="ignore"):
        figures = {"start": timed(CONTENDERS[name]().fit, texts[::step], labels[::step])[0]}
    figures["fit"] = timed(contender.fit, texts, labels)[0]
    contender.classify(test_texts[:2])
    figures["all"], answers = timed(contender.classify, test_texts)
    figures["one"] = statistics.median(timed(contender.classify, [text])[0] for text in test_texts[:300])
    figures["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    predicted = contender.labels(answers)
    if labels.ndim == 2:
        hits, sizes = (predicted & test_labels).sum(0), predicted.sum(0) + test_labels.sum(0)
        figures |= {"micro": 200 * hits.sum() / sizes.sum(), "macro": np.mean(200 * hits / sizes)}
    else:
        right = np.char.lower(predicted.astype(str)) == np.char.lower(test_labels)
        figures["accuracy"] = 100 * right.mean()
        if name == OURS:
            figures["calibration"] = calibration_error(right, answers["probability"].to_numpy())
    if name == OURS:
        path = Path(folder, f"{corpus}.keras")
        contender.k.save_model(contender.model, path)
        figures["size"] = path.stat().st_size / 1e6
    return figures


def cold_starts(folder):
    """The median time of a whole process that loads a model and labels one text."""
    # An installed package has its bytecode, so let the first of each program's runs write it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
    stock = Path(folder, "stock.keras")
    python("-c", STOCK_MODEL, stock)
    programs = ((OUR_START, Path(folder, "IMDB.keras")), (STOCK_START, stock))
    return [statistics.median(timed(python, "-c", *program)[0] for _ in range(5)) for program in programs]


def targets(results, cold):
    """(What, ours, the sign of the comparison, the bar, where the bar comes from)."""
    for corpus, found in results.items():
        ours, peers = found[OURS], [figures for name, figures in found.items() if name != OURS]
        for score in ("accuracy", "micro", "macro"):
            if score in ours:
                fixed = {"IMDB": 92.3, "Banking77": 91.5}.get(corpus)
                bar, what = fixed or max(peer[score] for peer in peers), score + " F1" * (score != "accuracy")
                yield f"{corpus}: {what}, %", ours[score], "≥", bar, "fixed" if fixed else "best peer"
        if corpus in ("IMDB", "Banking77"):
            yield f"{corpus}: expected calibration error", ours["calibration"], "≤", 0.03, "fixed"
        peer = FASTTEXT if corpus == "IMDB" else CHARACTERS
        yield f"{corpus}: fit, s", ours["fit"], "≤", found[peer]["fit"], peer
        if corpus == "IMDB":
            yield "IMDB: 25,000 texts, s", ours["all"], "≤", found[FASTTEXT]["all"] / 2, "half of fastText"
            yield (
                "IMDB: one text, ms",
                1000 * ours["one"],
                "≤",
                500 * found[WORDS]["one"],
                "half of scikit-learn",
            )
            yield "IMDB: new process, one text, s", cold[0], "≤", 1, "fixed"
            yield "IMDB: new process, one text, s", cold[0], "≤", cold[1] / 3, "a third of stock Keras"
            yield "IMDB: model file, MB", ours["size"], "≤", 25, "fixed"


def table(header, rows):
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), end="\n\n")


def report(results, cold):
    header = ["Corpus", "Classifier", "Accuracy, or micro / macro F1", "Imports and a small fit, s", "Fit, s"]
    table(
        [*header, "Test set, s", "One text, ms", "Peak memory, MB"],
        [
            [
                corpus,
                name,
                " / ".join(
                    f"{figures[score]:.2f}" for score in ("accuracy", "micro", "macro") if score in figures
                ),
                *(f"{figures[key]:.2f}" for key in ("start", "fit", "all")),
                f"{1000 * figures['one']:.2f}",
                f"{figures['memory']:.0f}",
            ]
            for corpus, found in results.items()
            for name, figures in found.items()
        ],
    )
    table(
        ["Target", "pykeras3r", "Bar", "From", "Met"],
        [
            [what, f"{ours:.4g}", f"{sign} {bar:.4g}", source, "yes" if is_met else "no"]
            for what, ours, sign, bar, source in targets(results, cold)
            for is_met in [ours >= bar if sign == "≥" else ours <= bar]
        ],
    )


def main(corpora):
    with tempfile.TemporaryDirectory() as folder:
        results = {
            corpus: {
                name: json.loads(python(__file__, "--measure", corpus, name, folder))
                for name in CONTENDERS
                if (corpus, name) not in LEFT_OUT
            }
            for corpus in corpora
        }
        report(results, cold_starts(folder) if "IMDB" in corpora else None)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(*sys.argv[2:])))
    else:
        main(sys.argv[1:] or list(CORPORA))
