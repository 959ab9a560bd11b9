"""The default classifier on tables with side columns, beside scikit-learn's ColumnTransformer.

Run: python benchmarks/tables.py. It reads these public tables, which are not part of the project, from
PYKERAS3R_DATA:

- liar/train.tsv and test.tsv: LIAR, by William Yang Wang (ACL 2017), with the rulings of PolitiFact's
  editors. For research only. A speaker's counts of rulings include the one for that row, as published.
- netflix/netflix_titles.csv: Netflix Movies and TV Shows, collected by Shivam Bansal.
"""

import csv
import os
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from harness import measure


class Table(NamedTuple):
    train: pd.DataFrame
    test: pd.DataFrame
    label: str
    texts: list[str]
    categories: list[str]
    numbers: list[str]


def liar():
    counts = ["barely_true", "false", "half_true", "mostly_true", "pants_on_fire"]
    categories = ["speaker", "job", "state", "party"]
    names = ["id", "ruling", "statement", "subjects", *categories, *counts, "context"]
    train, test = (
        pd.read_csv(_path(f"liar/{part}.tsv"), sep="\t", names=names, quoting=csv.QUOTE_NONE)
        for part in ("train", "test")
    )
    return Table(train, test, "ruling", ["statement", "subjects", "context"], categories, counts)


def netflix():
    """The age rating, among those of at least 100 titles. A random fifth is to test on."""
    titles = pd.read_csv(_path("netflix/netflix_titles.csv")).dropna(subset="rating")
    titles = titles[titles.groupby("rating")["rating"].transform("size") >= 100].sample(
        frac=1, random_state=0
    )
    titles["minutes"] = titles["duration"].str.extract(r"(\d+) min").astype(float)
    cut, texts = len(titles) // 5, ["title", "description", "listed_in"]
    categories = ["type", "country", "director"]
    return Table(titles[cut:], titles[:cut], "rating", texts, categories, ["release_year", "minutes"])


def ours(table, side=True):
    import pykeras3r as k

    k.set_random_seed(0)
    columns = {"text": table.texts, "features": table.categories + table.numbers if side else None}
    model = k.fit(k.text_classifier(), table.train, label=table.label, verbose=0, **columns)
    return k.classify(model, table.test)["label"]


def scikit_learn(table, characters=False, tuned=False):
    """TF-IDF of one and two words, one-hot categories and splines of numbers, then a linear SVM."""
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, SplineTransformer
    from sklearn.svm import LinearSVC

    kinds = [{"ngram_range": (1, 2)}, *[{"analyzer": "char_wb", "ngram_range": (1, 5)}] * characters]
    columns = make_column_transformer(
        *((TfidfVectorizer(sublinear_tf=True, **kind), name) for name in table.texts for kind in kinds),
        (OneHotEncoder(handle_unknown="ignore"), table.categories),
        (make_pipeline(QuantileTransformer(), SplineTransformer(handle_missing="zeros")), table.numbers),
    )
    solver = LinearSVC(random_state=0)
    # The search has the features made once, which is the quickest way.
    model = make_pipeline(
        columns, GridSearchCV(solver, {"C": [0.03, 0.1, 0.3, 1]}, cv=3) if tuned else solver
    )
    train, test = (part.fillna(dict.fromkeys(table.texts, "")) for part in (table.train, table.test))
    return model.fit(train, train[table.label]).predict(test)


TABLES = {"LIAR": liar, "Netflix": netflix}
CONTENDERS = {
    "pykeras3r": ours,
    "pykeras3r, texts alone": lambda table: ours(table, side=False),
    "scikit-learn, words": scikit_learn,
    "scikit-learn, words, C searched": lambda table: scikit_learn(table, tuned=True),
    "scikit-learn, + characters": lambda table: scikit_learn(table, characters=True),
}


def score(name, contender):
    """Training and classifying, after a run on a few rows has loaded the libraries."""
    table, run = TABLES[name](), CONTENDERS[contender]
    with warnings.catch_warnings(action="ignore"):
        run(table._replace(train=table.train[:300], test=table.test[:10]))
    start, cpu_start = time.perf_counter(), time.process_time()
    labels = run(table)
    seconds = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu_start}
    return seconds | {"accuracy": np.mean(np.asarray(labels) == np.asarray(table.test[table.label]))}


def _path(name):
    return Path(os.environ["PYKERAS3R_DATA"], name)


if __name__ == "__main__":
    print("| Table | Contender | Accuracy | Seconds | CPU seconds |\n|---|---|---|---|---|")
    for name in TABLES:
        for contender in CONTENDERS:
            found = measure("tables:score", name, contender)
            cells = f"{found['accuracy']:.1%} | {found['seconds']:.2f} | {found['cpu']:.2f}"
            print(f"| {name} | {contender} | {cells} |")
