"""`adapt` on sources that are read once, and may never end."""

import itertools
import weakref

import numpy as np
import pandas as pd
import pytest

import pykeras3r as k


def words(count):
    return {f"w{at}" for at in range(count)}


def learned(data, **options):
    return set(k.get_vocabulary(k.text_vectorization() | k.adapt(data, **options), False))


def endless(drawn):
    for at in itertools.count():
        assert at < 1000, "read far too much"
        drawn.append(at)
        yield f"w{at}"


@pytest.mark.parametrize("element", [str, str.encode, lambda text: (text, 1)])
@pytest.mark.parametrize(("batch_size", "count"), [(None, 96), (2, 6)])
def test_single_texts_are_read_as_far_as_the_steps_go(element, batch_size, count):
    drawn = []
    assert learned(map(element, endless(drawn)), steps=3, batch_size=batch_size) == words(count)
    assert len(drawn) == count


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        np.array,
        pd.Series,
        lambda x: (x, ["a"] * 4),
        lambda x: (np.array(x)[:, None], [0] * 4, [1] * 4),
    ],
)
def test_a_step_is_one_of_the_generators_batches(form):
    texts = endless(drawn := [])
    assert learned((form(list(itertools.islice(texts, 4))) for _ in range(999)), steps=3) == words(12)
    assert len(drawn) == 12


@pytest.mark.usefixtures("keras")
@pytest.mark.parametrize(("batch", "count"), [(None, 96), (5, 15)])
def test_an_endless_tensorflow_dataset(batch, count):
    import tensorflow as tf

    specs = (tf.TensorSpec([], tf.string),) * 2
    data = tf.data.Dataset.from_generator(lambda: ((t, "pos") for t in endless([])), output_signature=specs)
    assert learned(data.batch(batch) if batch else data, steps=3) == words(count)


def test_a_long_generator_is_not_held():
    class Text(str):
        pass

    def texts():
        alive = weakref.WeakValueDictionary()
        for at in range(300):
            alive[at] = text = Text(f"w{at % 3}" + " " * 100_000)
            assert len(alive) < 30
            yield text

    assert learned(texts()) == words(3)


def test_a_vectorizer_gives_a_row_for_each_text_of_each_batch():
    vectorizer = k.text_vectorization(vocabulary=["a", "b"])
    assert vectorizer(iter([["a", "b"], [], ["b"]])).tolist() == [[2], [3], [3]]
    assert len(vectorizer(iter([]))) == 0


def test_what_cannot_be_read_is_named():
    with pytest.raises(ValueError, match="two texts or a text and its label"):
        learned(zip(["good"], ["pos"], strict=True))
    with pytest.raises(TypeError, match="holds 7 in row 4"):
        learned(iter([["a", "b"], ["c", 7]]))
