"""The pretrained recipe beside the linear one and sentence-transformers, as Markdown tables.

PYKERAS3R_DATA=FOLDER python benchmarks/pretrained.py [JOB ...]
"""

import functools
import sys
import time
import warnings
from functools import partial

import numpy as np
from classifier import calibration_error, python, timed
from classifier_corpora import CORPORA, draw_rows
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
L12 = "sentence-transformers/all-MiniLM-L12-v2"
# The corpus, the training texts of each class (None for all), the draws, and the encoder if not the default.
JOBS = {
    "Banking77, class names alone": ("Banking77", 0, 1, None),
    "Banking77, 8 a class": ("Banking77", 8, 5, None),
    "Banking77": ("Banking77", None, 1, None),
    "Banking77, class names alone, MiniLM-L12": ("Banking77", 0, 1, L12),
    "Banking77, 8 a class, MiniLM-L12": ("Banking77", 8, 5, L12),
    "Banking77, MiniLM-L12": ("Banking77", None, 1, L12),
    "waimai": ("waimai", None, 1, None),
    "GoEmotions": ("GoEmotions", None, 1, None),
    "IMDB, 1,000 reviews": ("IMDB", 500, 1, None),
    "IMDB": ("IMDB", None, 1, None),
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
def peer_vectors(encoder, texts):
    return peer(encoder).encode(list(texts), prompt="query: " * (encoder == E5))


def peer_score(encoder, names, texts, labels, test):
    """A logistic regression on the frozen encoder, or without labels the nearest name."""
    from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier

    tests = peer_vectors(encoder, tuple(test[0]))
    if not texts:
        nearest = (tests @ peer_vectors(encoder, tuple(np.char.replace(names, "_", " "))).T).argmax(1)
        return 100 * np.mean(names[nearest] == test[1])
    vectors = peer_vectors(encoder, tuple(texts))
    centre, spread = vectors.mean(0), vectors.std(0).mean() * vectors.shape[1] ** 0.5
    vectors, tests = (vectors - centre) / spread, (tests - centre) / spread
    if labels.ndim == 1:
        return 100 * LogisticRegressionCV(Cs=[0.3, 3, 30, 300], cv=2).fit(vectors, labels).score(
            tests, test[1]
        )
    head = OneVsRestClassifier(LogisticRegression(C=3)).fit(vectors, labels)
    chances = head.predict_proba(vectors)
    cut = max(np.arange(0.1, 0.55, 0.05), key=lambda cut: f1_score(labels, chances > cut, average="micro"))
    return 100 * f1_score(test[1], head.predict_proba(tests) > cut, average="micro")


def score(model, texts, labels):
    """Accuracy, or micro F1, and the calibration error."""
    if labels.ndim == 2:
        return 100 * k.evaluate(model, texts, labels)["f1_micro"], np.nan
    answers = k.classify(model, texts)
    right = np.char.lower(answers["label"].to_numpy(str)) == np.char.lower(labels)
    return 100 * right.mean(), calibration_error(right, answers["probability"].to_numpy())


def accuracy(job):
    corpus, each, draws, encoder = JOBS[job]
    (texts, labels), test = CORPORA[corpus]()
    test = (test[0][::25], test[1][::25]) if corpus == "IMDB" and each else test
    found, names = [], np.unique(labels)
    for draw in range(draws):
        k.set_random_seed(draw)
        rows = np.arange(len(texts)) if each is None else draw_rows(labels, each, draw)
        data = [texts[row] for row in rows], labels[rows]
        options = {"classes": names} if each == 0 else {"fine_tune": False} if each == 8 else {}
        model, start = k.text_classifier("pretrained", encoder=encoder, verbose=False, **options), time.time()
        model = k.fit(model, *data, verbose=0) if len(rows) else model
        print(job, f"{time.time() - start:.0f} s", chosen := model.details["chosen"], file=sys.stderr)
        linear = score(k.fit(k.text_classifier(), *data, verbose=0), *test)[0] if len(rows) else np.nan
        is_dear = corpus == "IMDB" and not each  # the peer would take hours
        peers = np.nan if is_dear else peer_score(chosen["encoder"], names, *data, test)
        found.append([*score(model, *test), linear, peers])
    ours, calibration, linear, peers = np.mean(found, 0)
    cells = f"{ours:.1f}", f"{linear:.1f}", f"{peers:.1f}", f"{calibration:.3f}"
    print(job, cells, np.round(found, 3).tolist(), file=sys.stderr)
    return [job, *(cell.replace("nan", "") for cell in cells)]


def onnx_peer():
    """MiniLM's published 8-bit ONNX form, in batches of like length as sentence-transformers makes them."""
    import onnxruntime
    from huggingface_hub import hf_hub_download

    session = onnxruntime.InferenceSession(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    )

    def encode(texts):
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), 32):
            inputs = dict(
                peer(MINILM).tokenizer(texts[start : start + 32], padding=True, return_tensors="np")
            )
            (session.run(None, inputs)[0] * inputs["attention_mask"][..., None]).sum(1)

    return encode


def race(theirs, ours, texts):
    """The best of three turns each."""
    return np.min([[timed(job, texts)[0] for job in (theirs, ours)] for _ in range(3)], 0)


def speed():
    (train, (short, _)), long = CORPORA["Banking77"](), CORPORA["IMDB"]()[1][0][::200]
    encoders = [k.text_encoder(MINILM, max_tokens=254, quantize=quantize) for quantize in (False, True)]
    for kind, texts in (("short texts", short[::2]), ("reviews, cut at 256 tokens", long)):
        for encoder, how in zip(encoders, ("", ", in 8 bits"), strict=True):
            yield f"{len(texts):,} {kind}{how}", *race(peer(MINILM).encode, encoder, texts)
    model = k.fit(k.text_classifier("pretrained", encoder=MINILM), *train, verbose=0)
    for name, theirs in (("", peer(MINILM).encode), (", beside ONNX in 8 bits", onnx_peer())):
        yield f"`classify` of Banking77's test set{name}", *race(theirs, partial(k.classify, model), short)
    k.save_model(model, path := SCRATCH / "Banking77.keras")
    starts = ((PEER_START, MINILM), (OUR_START, path))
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
    header = ["Training data", "Accuracy, %", "Linear recipe", "Peer", "Calibration error"]
    rows = [accuracy(job) for job in JOBS if job in jobs]
    print(markdown(header, rows), end="\n\n")
    if "speed" in jobs:
        rows = [[work, f"{a:.2f} s", f"{b:.2f} s", f"{a / b:.1f}x"] for work, a, b in speed()]
        print(markdown(["Work", "Peer's time", "Our time", "Ratio"], rows), end="\n\n")
    if "agreement" in jobs:
        print(markdown(["Encoder", "Least cosine with the peer's vector"], agreement()))


if __name__ == "__main__":
    main(sys.argv[1:] or [*JOBS, "speed", "agreement"])
