"""`classify` and `adapt` on a real cluster: two executor processes on this machine's loopback."""

import os
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import pykeras3r as k

pytest.importorskip("pyspark")

pytestmark = [
    pytest.mark.skipif(not shutil.which("java") and "JAVA_HOME" not in os.environ, reason="needs Java"),
    pytest.mark.xdist_group("spark"),
]

AWKWARD = [None, "", "[UNK] [UNK]", "zz\0 é \uff5e 😀 好吃", "line\nbreak \ue000"]


@pytest.fixture(scope="module")
def spark():
    script = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "local_cluster.py")
    several_batches = {"spark.sql.execution.arrow.maxRecordsPerBatch": 150}
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    with script["local_cluster"](several_batches, JAVA_TOOL_OPTIONS=quick_start) as session:
        yield session


@pytest.fixture(scope="module")
def texts(sample):
    return sample[0] + AWKWARD


@pytest.fixture(scope="module")
def frame(spark, texts):
    rows = [(2**60 + row, "given", text) for row, text in enumerate(texts)]
    return (
        spark.createDataFrame(rows, "`row.id` long, label string, review_text string").repartition(4).cache()
    )


@pytest.fixture(scope="module")
def linear(sample):
    return k.fit(k.text_classifier(max_features=2000), *sample, verbose=0).model


def assert_same_answers(model, frame, texts, **columns):
    result = k.classify(model, frame, keep=[0, "label"], **columns)
    assert result.columns == ["row.id", "label_given", "label", "probability", "review"]
    ids, given, labels, probabilities, reviews = zip(*sorted(result.collect()), strict=True)
    expected = k.classify(model, texts)
    assert (list(ids), set(given)) == ([2**60 + row for row in range(len(texts))], {"given"})
    assert list(labels) == [None if pd.isna(label) is True else label for label in expected["label"]]
    assert [each is None for each in probabilities] == [text is None for text in texts]
    np.testing.assert_allclose(np.array(probabilities, float), expected["probability"], atol=1e-6)
    assert list(reviews) == expected["review"].tolist()


def test_a_linear_classifier_with_the_text_column_inferred(linear, frame, texts):
    assert_same_answers(linear, frame, texts)


def test_a_table_with_its_runners_up_and_probabilities(spark, make_tickets):
    table, columns = (
        make_tickets(300),
        {"text": ["subject", "body"], "features": ["tier", "amount", "urgent"]},
    )
    frame = spark.createDataFrame(pa.table(table.iloc[:, ::-1]))
    model = k.fit(k.text_classifier(), frame, label="team", verbose=0, **columns)
    frame = frame.withColumn("amount", frame["amount"].cast("decimal(9, 1)")).coalesce(1)
    for verb in (k.classify(top=2, keep="id", x=frame), k.predict(type="prob", keep="id", x=frame)):
        found = (model | verb).toArrow().to_pandas()
        expected = (
            k.classify(model, table, top=2) if "label" in found else k.predict(model, table, type="prob")
        )
        pd.testing.assert_frame_equal(found, table[["id"]].join(expected).astype(found.dtypes), atol=1e-6)
    with pytest.raises(TypeError, match="'tier' holds list"):
        k.classify(model, frame.selectExpr("subject", "body", "array(tier) tier", "amount", "urgent"))


def test_a_network(trained, frame, texts):
    assert_same_answers(trained, frame, texts, text="review_text")


def test_a_pretrained_classifier(sample, spark):
    model = k.text_classifier("pretrained", encoder="sentence-transformers/all-MiniLM-L6-v2", fine_tune=False)
    k.fit(model, sample[0][::40], sample[1][::40], verbose=0)
    texts = sample[0][:6] + AWKWARD
    rows = [(2**60 + row, "given", text) for row, text in enumerate(texts)]
    assert_same_answers(model, spark.createDataFrame(rows, "`row.id` long, label string, text string"), texts)


def test_several_whole_number_labels_a_text(sample, frame, texts):
    labels = [[number for number, word in enumerate(["film", "not"]) if word in text] for text in sample[0]]
    model = k.fit(k.text_classifier(max_features=500), sample[0], labels, verbose=0).model
    assert_same_answers(model, frame, texts, text=2)


def test_each_of_the_two_executors_loads_a_model_once(linear, frame, monkeypatch):
    def with_process_as_answer(*arguments):
        from pykeras3r._spark import classifying as spark

        for batch in spark._answer_partition(*arguments):
            process = f"{os.getppid()} after {spark._worker_model.cache_info().misses} loads"
            yield batch.set_column(0, "label", pa.array([process] * len(batch)))

    monkeypatch.setattr("pykeras3r._spark.classifying._answer_partition", with_process_as_answer)
    labels = [row.label for row in k.classify(linear, frame.repartition(8), text=2).collect()]
    assert len(set(labels)) == len({label.split()[0] for label in labels}) == 2


@pytest.mark.parametrize(
    "options",
    [
        {"output_mode": "tf_idf", "ngrams": 2, "max_tokens": 3000},
        {"standardize": None},
        {"split": "character", "max_tokens": 90, "standardize": None},
        {"split": "subword", "max_tokens": 400},
    ],
    ids=str,
)
def test_adapt_finds_exactly_the_vocabulary_of_one_machine(frame, texts, options):
    on_spark = k.text_vectorization(**options) | k.adapt(frame.select("review_text"))
    here = k.text_vectorization(**options) | k.adapt(texts)
    assert k.get_vocabulary(on_spark) == k.get_vocabulary(here)
    np.testing.assert_array_equal(on_spark.idf_weights, here.idf_weights)


def test_an_empty_frame(linear, frame):
    nothing = frame.select("review_text").limit(0)
    assert k.classify(linear, nothing).collect() == []
    with pytest.raises(ValueError, match="no token to learn, in 0 texts"):
        k.adapt(k.text_vectorization(), nothing)


def test_mistakes_are_named_before_any_job_starts(linear, frame):
    with pytest.raises(ValueError, match=r"'row\.id', 'label', 'review_text'.*'body'"):
        k.classify(linear, frame, text="body")
    with pytest.raises(TypeError, match=r"'row\.id' holds bigint"):
        k.classify(linear, frame, text=0)
    with pytest.raises(ValueError, match="not trained yet"):
        k.classify(k.text_classifier(), frame, text=2)
    with pytest.raises(ValueError, match=r"frame\.select"):
        k.adapt(k.text_vectorization(), frame)
