"""The features of `features_ours.py` in stock Keras and scikit-learn, timed the same way."""

from harness import repeats, timed
from inputs import IMDB, table, texts


def batches(data, size=1024):
    import tensorflow as tf

    return tf.data.Dataset.from_tensor_slices(data).batch(size)


def adapted(data, options):
    import keras

    vectorizer = keras.layers.TextVectorization(**options)
    vectorizer.adapt(batches(data))
    return vectorizer


def adapt(corpus, count, options):
    data = texts(corpus, count)
    adapted(data[:100], options)
    return timed(lambda: adapted(data, options), repeats(data))


def vectorize(corpus, count, options):
    import tensorflow as tf

    vectorizer, data = adapted(texts(corpus, 10000), options), texts(corpus, count)
    graph = tf.function(vectorizer, input_signature=[tf.TensorSpec([None], tf.string)])
    graph(tf.constant(data[:2]))
    if len(data) > 15000:
        return timed(lambda: list(batches(data).map(graph, num_parallel_calls=-1)))
    return timed(lambda: graph(tf.constant(data)).numpy(), repeats(data))


def vectorize_files(options):
    import keras

    def job(part):
        files = keras.utils.text_dataset_from_directory(IMDB / part, batch_size=1024)
        return list(files.map(lambda x, y: vectorizer(x), num_parallel_calls=-1))

    vectorizer = adapted(texts("train", 10000), options)
    return timed(lambda: [job("train"), job("test")])


def tf_idf():
    from sklearn.feature_extraction.text import TfidfVectorizer

    data = texts("train")
    return timed(lambda: TfidfVectorizer(ngram_range=(1, 2)).fit_transform(data))


def convnet(corpus, count):
    import keras
    import tensorflow as tf
    from workflows.stock import LARGE, clean, convnet_layers

    options = {"max_tokens": 20000, "standardize": clean, "output_sequence_length": 500}
    vectorizer, data = adapted(texts("train"), options), texts(corpus, count)
    model = keras.Sequential([keras.Input((1,), dtype="string"), vectorizer, *convnet_layers()])
    if count == 1:
        model.predict_on_batch(tf.constant([data]))
        return timed(lambda: model.predict_on_batch(tf.constant([data])), repeats(data))
    model.predict(batches(data[: LARGE + 2], LARGE), verbose=0)
    return timed(lambda: model.predict(batches(data, LARGE), verbose=0), repeats(data))


def read_table():
    import pandas as pd

    pd.read_csv(table("test", 1000))
    return timed(lambda: pd.read_csv(table("all")))


def subwords():
    import io

    import sentencepiece

    def job():
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(data), model_writer=model, vocab_size=8185, model_type="bpe", minloglevel=2
        )
        sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode(data)

    data = texts("train")
    return timed(job)
