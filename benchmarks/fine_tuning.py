"""Fine-tuning beside SetFit, on the same encoder and draws, each on one thread, as a Markdown table.

PYKERAS3R_DATA=FOLDER python benchmarks/fine_tuning.py [SIDE ...]

SetFit takes hours, so each of its runs is a file in build/benchmarks/fine_tuning. Delete it to run again.
"""

import json
import sys
import tempfile
import time
import warnings

import numpy as np
from classifier_corpora import CORPORA, FEW_SHOT, draw_rows
from harness import SCRATCH, measure
from page import markdown

E5, MINILM = "intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"
DRAWS, KEPT = 3, SCRATCH / "fine_tuning"
# The corpus, the texts of each class, the encoder, and SetFit's pairs a text (None for its default: all).
JOBS = [
    *((corpus, 8, E5, None) for corpus in FEW_SHOT),
    ("Banking77", 8, MINILM, 20),
    *((corpus, 64, MINILM, 20) for corpus in FEW_SHOT),
]


def _data(corpus, each, draw):
    (texts, labels), test = (CORPORA | FEW_SHOT)[corpus]()
    rows = draw_rows(labels, each, draw)
    return [texts[row] for row in rows], labels[rows], test


def setfit(corpus, each, encoder, pairs, draw):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    texts, labels, test = _data(corpus, each, draw)
    prefix, start = "query: " * (encoder == E5), time.process_time()
    model = SetFitModel.from_pretrained(encoder)
    data = Dataset.from_dict({"text": [prefix + text for text in texts], "label": labels.tolist()})
    with tempfile.TemporaryDirectory() as folder:
        # An iteration is two pairs for each text: one of its class, and one not.
        quiet = {"report_to": "none", "save_strategy": "no", "show_progress_bar": False}
        arguments = TrainingArguments(folder, num_iterations=pairs and pairs // 2, seed=draw, **quiet)
        Trainer(model, arguments, train_dataset=data).train()
    seconds = time.process_time() - start
    answers = model.predict([prefix + text for text in test[0]], as_numpy=True)
    return {"seconds": seconds, "accuracy": 100 * np.mean(answers == test[1])}


def tuned(corpus, each, encoder, pairs, draw):
    from classifier import calibration_error

    import pykeras3r as k

    warnings.simplefilter("ignore")
    texts, labels, test = _data(corpus, each, draw)
    k.set_random_seed(draw)
    start = time.process_time()
    model = k.text_classifier("pretrained", encoder=encoder, fine_tune=True)
    k.fit(model, texts, labels, verbose=0)
    seconds, answers = time.process_time() - start, k.classify(model, test[0])
    right = answers["label"].to_numpy(str) == test[1]
    calibration = calibration_error(right, answers["probability"].to_numpy())
    return {"seconds": seconds, "accuracy": 100 * right.mean(), "calibration": calibration}


def figures(side, job, draw):
    path = KEPT / f"{side} {job[0]} {job[1]} {job[2].partition('/')[2]} {draw}.json"
    if path.exists():
        return json.loads(path.read_text())
    one = dict.fromkeys(["OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"], "1")
    found = measure(f"fine_tuning:{side}", *job, draw, **one)
    if side == "setfit":
        path.write_text(json.dumps(found))
    return found


def main(sides):
    KEPT.mkdir(parents=True, exist_ok=True)
    runs = [[[figures(side, job, draw) for side in sides] for job in JOBS] for draw in range(DRAWS)]
    found = np.mean([[[[f["accuracy"], f["seconds"]] for f in job] for job in draw] for draw in runs], 0)
    rows = [
        [corpus, str(each), encoder.partition("/")[2], *(f"{a:.1f} in {s:.0f} s" for a, s in cells)]
        for (corpus, each, encoder, _), cells in zip(JOBS, found, strict=True)
    ]
    print(markdown(["Corpus", "Texts a class", "Encoder", *sides], rows))


if __name__ == "__main__":
    main(sys.argv[1:] or ["tuned", "setfit"])
