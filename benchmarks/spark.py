"""Texts a second for each core of a local Spark cluster, from Parquet files, once the workers are warm."""

import functools
import tempfile
from pathlib import Path

import inputs
import pyarrow as pa
import pyarrow.parquet as pq
from harness import timed
from local_cluster import EXECUTORS, local_cluster

import pykeras3r as k


def linear(name):
    texts, labels = zip(*inputs.rows(name), strict=True)
    return k.fit(k.text_classifier(), texts, labels, verbose=0).model


def convnet():
    """The network of the first workflow. Its speed does not depend on its weights, so it is not trained."""
    vectorizer = k.text_vectorization(20000, output_sequence_length=500) | k.adapt(inputs.texts("train"))
    convolutions = [k.layer_conv_1d(128, 7, strides=3, activation="relu") for _ in range(2)]
    head = [k.layer_global_max_pooling_1d(), k.layer_dense(128, "relu"), k.layer_dense(1, "sigmoid")]
    return k.keras_model_sequential(layers=[vectorizer, k.layer_embedding(20000, 128), *convolutions, *head])


def classifying(model):
    return lambda frame: k.classify(model, frame).write.format("noop").mode("overwrite").save()


def adapting(frame):
    k.adapt(k.text_vectorization(20000), frame)


def frame_of(spark, texts, copies, folder):
    """A partition for each executor, each with `copies` of the texts."""
    folder.mkdir()
    for part in range(EXECUTORS):
        pq.write_table(pa.table({"text": texts * copies}), folder / f"{part}.parquet", use_dictionary=False)
    return spark.read.parquet(str(folder))


def main():
    reviews, queries = inputs.texts("test"), inputs.texts("short")
    jobs = [
        ("`classify`, linear", "IMDB reviews", classifying(linear("train")), reviews, 2),
        ("`classify`, linear, 77 classes", "Banking77 queries", classifying(linear("short")), queries, 10),
        ("`classify`, convnet", "IMDB reviews", classifying(convnet()), reviews[:12500], 1),
        ("`adapt`", "IMDB reviews", adapting, reviews, 3),
    ]
    print("| Job | Texts | Mean bytes | Count | Texts a second for each core | Core-hours for a billion |")
    print("|---|---|--:|--:|--:|--:|")
    with local_cluster() as spark, tempfile.TemporaryDirectory() as folder:
        for number, (job, corpus, run, texts, copies) in enumerate(jobs):
            run(frame_of(spark, texts[:2000], 1, Path(folder, f"warm-up{number}")))
            frame = frame_of(spark, texts, copies, Path(folder, str(number)))
            rate = len(texts) * copies / timed(functools.partial(run, frame))["seconds"]
            size, count = len("".join(texts).encode()) / len(texts), len(texts) * copies * EXECUTORS
            print(f"| {job} | {corpus} | {size:,.0f} | {count:,} | {rate:,.0f} | {1e9 / rate / 3600:.1f} |")


if __name__ == "__main__":
    main()
