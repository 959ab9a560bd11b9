"""The pretrained recipe beside the linear one and sentence-transformers, as Markdown tables.

PYKERAS3R_DATA=FOLDER python benchmarks/pretrained.py [JOB ...]
"""

import functools
import sys
import time
import warnings

import numpy as np
from classifier import calibration_error, python, timed
from classifier_corpora import CORPORA
from harness import SCRATCH
from page import markdown

import pykeras3r as k

E5, MINILM = "intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"
ARCHITECTURES = [
    MINILM,
    E5,
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
]
# The corpus, the training texts of each class (None for all), the draws, and whether the peer runs too.
JOBS = {
    "Banking77, class names alone": ("Banking77", 0, 1, True),
    "Banking77, 8 a class": ("Banking77", 8, 5, True),
    "Banking77": ("Banking77", None, 1, True),
    "waimai": ("waimai", None, 1, False),
    "GoEmotions": ("GoEmotions", None, 1, False),
    "IMDB": ("IMDB", None, 1, False),
}
OUR_START = "import sys, pykeras3r as k; k.classify(k.load_model(sys.argv[1]), 'Where is my new card?')"
PEER_START = """
import sys, sentence_transformers as st
st.SentenceTransformer(sys.argv[1], local_files_only=True).encode("Where is my new card?")
"""


@functools.cache
def peer(name):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device="cpu")


@functools.cache
def peer_vectors(texts):
    return timed(lambda: peer(E5).encode(list(texts), prompt="query: "))


def peer_answers(texts, labels, rows, test_texts):
    """A logistic regression on the frozen encoder, or without labels the nearest name."""
    from sklearn.linear_model import LogisticRegressionCV

    (_, vectors), (seconds, tests) = peer_vectors(tuple(texts)), peer_vectors(tuple(test_texts))
    if not len(rows):
        names = np.unique(labels)
        return seconds, names[(tests @ peer_vectors(tuple(np.char.replace(names, "_", " ")))[1].T).argmax(1)]
    centre, spread = vectors[rows].mean(0), vectors[rows].std(0).mean() * vectors.shape[1] ** 0.5
    head = LogisticRegressionCV(Cs=[3, 30, 300], cv=2).fit((vectors[rows] - centre) / spread, labels[rows])
    return seconds, head.predict((tests - centre) / spread)


def score(model, texts, labels):
    """Accuracy, or micro F1; the calibration error; the seconds."""
    if labels.ndim == 2:
        seconds, scores = timed(k.evaluate, model, texts, labels)
        return 100 * scores["f1_micro"], np.nan, seconds
    seconds, answers = timed(k.classify, model, texts)
    right = np.char.lower(answers["label"].to_numpy(str)) == np.char.lower(labels)
    return 100 * right.mean(), calibration_error(right, answers["probability"].to_numpy()), seconds


def accuracy(job):
    corpus, each, draws, has_peer = JOBS[job]
    (texts, labels), test = CORPORA[corpus]()
    found = []
    for draw in range(draws):
        k.set_random_seed(draw)
        rows = np.arange(len(texts)) if each is None else np.random.default_rng(draw).permutation(len(texts))
        if each is not None:
            rows = np.concatenate([rows[labels[rows] == name][:each] for name in np.unique(labels)])
        data, start = ([texts[row] for row in rows], labels[rows]), time.perf_counter()
        model = k.text_classifier(
            "pretrained", classes=None if len(rows) else np.unique(labels), verbose=False
        )
        model = k.fit(model, *data, verbose=0) if len(rows) else model
        figures = [time.perf_counter() - start, *score(model, *test)]
        figures += [score(k.fit(k.text_classifier(), *data, verbose=0), *test)[0] if len(rows) else np.nan]
        seconds, answers = peer_answers(texts, labels, rows, test[0]) if has_peer else (np.nan, None)
        found.append([*figures, 100 * np.mean(answers == test[1]) if has_peer else np.nan, seconds])
    k.save_model(model, SCRATCH / f"{job}.keras")
    fit, ours, calibration, seconds, linear, peers, peer_seconds = np.mean(found, 0)
    cells = [
        f"{ours:.1f}",
        f"{linear:.1f}",
        f"{peers:.1f}",
        f"{calibration:.3f}",
        f"{fit:.0f}",
        f"{seconds:.1f}",
    ]
    print(job, cells, peer_seconds, model.details["chosen"], file=sys.stderr)
    return [job, *(cell.replace("nan", "") for cell in (*cells, f"{peer_seconds:.1f}"))]


def speed():
    short, long = CORPORA["Banking77"]()[1][0][::2], CORPORA["IMDB"]()[1][0][::200]
    for kind, texts in (("short texts", short), ("reviews, cut at 256 tokens", long)):
        peer(MINILM).encode(texts[:8])
        theirs = timed(peer(MINILM).encode, texts)[0]
        for quantize in (False, True):
            encoder = k.text_encoder(MINILM, max_tokens=254, quantize=quantize)
            encoder(texts[:8])
            yield f"{len(texts):,} {kind}{', in 8 bits' * quantize}", theirs, timed(encoder, texts)[0]
    starts = ((PEER_START, E5), (OUR_START, SCRATCH / "Banking77.keras"))
    yield "a new process answers one text", *(min(timed(python, "-c", *s)[0] for _ in "ab") for s in starts)


def agreement():
    texts = CORPORA["Banking77"]()[1][0][::150]
    texts += [" ".join(texts[:count]) for count in (5, 10)]
    for name in ARCHITECTURES:
        a, b = peer.__wrapped__(name).encode(texts), k.text_encoder(name, prefix="")(texts)
        yield name, f"{((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).min():.6f}"


def main(jobs):
    SCRATCH.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    header = ["Training data", "Accuracy, %", "Linear recipe", "Peer", "Calibration error", "Fit, s"]
    rows = [accuracy(job) for job in JOBS if job in jobs]
    print(markdown([*header, "Test set, s", "Peer's test set, s"], rows), end="\n\n")
    if "speed" in jobs:
        rows = [[work, f"{a:.2f} s", f"{b:.2f} s", f"{a / b:.1f}x"] for work, a, b in speed()]
        print(markdown(["Encoding", "Peer's time", "Our time", "Ratio"], rows), end="\n\n")
    if "agreement" in jobs:
        print(markdown(["Encoder", "Least cosine with the peer's vector"], agreement()))


if __name__ == "__main__":
    main(sys.argv[1:] or [*JOBS, "speed", "agreement"])
