import itertools
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import pykeras3r as k

TEXTS, LABELS = list("abcde"), ["y", "x", "y", "z", "x"]


def pairs(dataset):
    return list(k.to_pandas(dataset).itertuples(index=False, name=None))


@pytest.fixture
def letters():
    return k.text_dataset(TEXTS, LABELS, batch_size=2)


def test_batches_labels_and_names(letters):
    assert (len(letters), letters.class_names) == (3, ["x", "y", "z"])
    assert [(x.tolist(), y.tolist()) for x, y in letters] == [
        (["a", "b"], [1, 0]),
        (["c", "d"], [1, 2]),
        (["e"], [0]),
    ]
    assert pairs(pickle.loads(pickle.dumps(letters))) == list(zip(TEXTS, LABELS, strict=True))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_by_name_position_or_inference(frame, letters):
    table = frame({"id": range(5), " Text": TEXTS, "label": LABELS})
    for columns in ({"text": "text", "label": "LABEL"}, {"text": 1, "label": 2}, {}):
        assert pairs(k.text_dataset(table, **columns)) == pairs(letters)


@given(st.integers(0, 40), st.integers(1, 7), st.integers(1, 7), st.integers(0, 9), st.booleans())
def test_take_and_skip_share_out_the_rows(count, first_size, size, batches, shuffled):
    rows = [(str(number), number % 3) for number in range(count)]
    dataset = k.text_dataset([x for x, _ in rows], [y for _, y in rows], batch_size=first_size)
    dataset = dataset | k.dataset_map(lambda x, y: (x, y)) | k.dataset_batch(size)
    dataset = dataset | k.dataset_shuffle() if shuffled else dataset
    taken, skipped = pairs(dataset | k.dataset_take(batches)), pairs(dataset | k.dataset_skip(batches))
    assert len(taken) == min(batches * size, count)
    assert sorted(taken + skipped) == sorted(rows)
    assert shuffled or taken + skipped == rows
    assert [len(x) for x, _ in dataset] == [size] * (count // size) + [count % size] * bool(count % size)


def counted(dataset, calls):
    return dataset | k.dataset_map(lambda x, y: calls.append(1) or (x, y))


CHAINS = {
    "map": lambda first, second: first,
    "filter": lambda first, second: first | k.dataset_filter(lambda x, y: x != "0"),
    "skip": lambda first, second: first | k.dataset_skip(1),
    "concatenate": k.dataset_concatenate,
    "concatenate, map": lambda *parts: counted(k.dataset_concatenate(*parts), []),
}


@pytest.mark.parametrize("names", [["b", "c", "a"], [1, 2, 0]])
@pytest.mark.parametrize("chain", CHAINS)
def test_take_stops_early_and_keeps_the_classes(chain, names):
    calls, texts = [], list(map(str, range(100)))
    parts = [
        counted(k.text_dataset(texts, [names[0]] * 99 + [last], batch_size=2), calls) for last in names[1:]
    ]
    whole = CHAINS[chain](*parts)
    head = whole | k.dataset_take(1)
    ((x, y),), class_names = list(head), head.class_names
    assert len(calls) < 12
    expected = next(iter(whole))
    assert (x.tolist(), y.tolist(), class_names) == (*map(list, expected), whole.class_names)


@pytest.mark.parametrize("relabel", [lambda x: np.where(x < "c", "low", "high"), lambda x: (x < "c") * 1])
def test_a_part_has_the_classes_that_a_function_gave_the_whole(letters, relabel):
    whole = letters | k.dataset_map(lambda x, y: (x, relabel(x)))
    head, rest = whole | k.dataset_take(1), whole | k.dataset_skip(1)
    assert head.class_names == rest.class_names == whole.class_names
    assert [y.tolist() for _, y in [*head, *rest]] == [[1, 1], [0, 0], [0]]


def test_joined_parts_keep_the_order_of_given_classes():
    given = k.text_dataset(["b"], pd.Categorical(["z"], ["z", "a"]))
    joined = k.dataset_concatenate(counted(k.text_dataset(["a"], ["m"], batch_size=1), []), given)
    assert (joined | k.dataset_take(1)).class_names == joined.class_names == ["m", "z", "a"]


def test_take_leaves_later_files_unread(tmp_path):
    paths = [tmp_path / "first.txt", tmp_path / "second.txt"]
    for path in paths:
        path.write_text("a\n" + "b" * 2**23 + "\nc\n")
    lines = k.text_line_dataset(paths)
    paths[1].unlink()
    assert list(lines | k.dataset_take(1)) == ["a"]


@pytest.mark.parametrize("x", [TEXTS, [[1], [2, 3], [4], [5], [6]], np.eye(5), sparse.eye(5)])
def test_minus_one_is_all(x):
    dataset = k.tensor_slices_dataset(x)
    parts = [dataset | k.dataset_take(-1), dataset | k.dataset_skip(-1), dataset | k.dataset_skip(2)]
    assert [len(part.collect()) for part in parts] == list(map(len, parts)) == [5, 0, 3]


@pytest.mark.usefixtures("keras")
def test_take_from_a_repeated_tensorflow_dataset(letters):
    import tensorflow as tf

    def refuse_to_go_far(at, element):
        with tf.control_dependencies([tf.debugging.assert_less(at, np.int64(50))]):
            return tf.identity(element[0]), element[1]

    endless = k.as_tf_dataset(letters).repeat().enumerate().map(refuse_to_go_far)
    endless.class_names = letters.class_names
    head = endless | k.dataset_take(1)
    assert (pairs(head), head.class_names) == ([("a", "y"), ("b", "x")], ["x", "y", "z"])


def test_a_shuffled_dataset_has_one_order_and_mixed_parts():
    dataset = k.text_dataset(map(str, range(100)), [0] * 50 + [1] * 50, batch_size=10) | k.dataset_shuffle(5)
    assert [x for texts, _ in dataset for x in texts] == k.to_pandas(dataset)["text"].tolist()
    assert set(k.to_pandas(dataset | k.dataset_take(2))["label"]) == {0, 1}


@pytest.mark.parametrize("batch_size", [None, 2])
def test_mapping_keeps_names_only_for_unchanged_labels(batch_size):
    dataset = k.text_dataset(TEXTS, LABELS, batch_size=batch_size)
    upper = dataset | k.dataset_map(lambda x, y: (k.text_replace(x, "a", "A"), y))
    assert (upper.class_names, pairs(upper)[0]) == (["x", "y", "z"], ("A", "y"))
    capped = dataset | k.dataset_map(lambda x, y: (x, np.minimum(y, 1)))
    assert (capped.class_names, [y for _, y in pairs(capped)]) == ([0, 1], [1, 0, 1, 1, 0])
    assert (dataset | k.dataset_map(lambda x, y: x)).class_names is None


def test_labels_added_by_mapping_join_by_name():
    def labelled(texts, label):
        return k.tensor_slices_dataset(texts) | k.dataset_map(lambda x: (x, label))

    joined = labelled(["a", "b"], "pos") | k.dataset_concatenate(labelled(["c"], "neg")) | k.dataset_batch(2)
    assert [y.tolist() for _, y in joined] == [[1, 1], [0]]
    assert pairs(joined) == [("a", "pos"), ("b", "pos"), ("c", "neg")]
    assert pairs(k.dataset_concatenate(labelled(["a"], 1), labelled(["b"], 0))) == [("a", 1), ("b", 0)]
    with pytest.raises(ValueError, match="name their classes and others number them"):
        k.dataset_concatenate(labelled(["a"], 1), labelled(["b"], "neg"))


def test_filtering_rows_and_batches(letters):
    assert [x for x, _ in pairs(letters | k.dataset_filter(lambda x, y: y == 1))] == ["a", "c"]
    rows = k.tensor_slices_dataset((TEXTS, LABELS)) | k.dataset_filter(lambda x, y: x > "c")
    assert (len(rows), rows.class_names) == (2, ["x", "y", "z"])
    assert len(letters | k.dataset_filter(lambda x, y: False)) == 0


def test_padded_batches():
    vectorizer = k.text_vectorization(vocabulary=["a"])
    ids = k.tensor_slices_dataset((["a", "a a", "a a a"], [0, 1, 0])) | k.dataset_map(
        lambda x, y: (vectorizer(x), y)
    )
    assert [x.tolist() for x, _ in ids | k.dataset_padded_batch(2)] == [[[2, 0], [2, 2]], [[2, 2, 2]]]
    assert [x.shape for x, _ in ids | k.dataset_padded_batch(2, ([4], []), drop_remainder=True)] == [(2, 4)]


def test_a_users_function_runs_on_the_calling_thread_once_for_all_epochs(sample, bag_model):
    threads = []
    dataset = k.text_dataset_sample() | k.dataset_map(
        lambda x, y: threads.append(threading.get_ident()) or (x, y), 4
    )
    k.fit(bag_model(sample[0]), dataset | k.dataset_prefetch(2), epochs=3)
    assert threads == [threading.get_ident()] * 25


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_cache_serves_rows_until_their_file_or_vectorizer_changes(tmp_path, on_disk):
    (tmp_path / "data/pos").mkdir(parents=True)
    (tmp_path / "data/pos/1.txt").write_text("a")
    vectorizer, calls = k.text_vectorization() | k.adapt(["a a b"]), []
    cached = (
        k.text_dataset_from_directory(tmp_path / "data")
        | k.dataset_map(lambda x, y: calls.append(1) or vectorizer(x))
        | k.dataset_cache(tmp_path / "cache" if on_disk else None)
    )
    assert [[x.tolist() for x in cached] for _ in range(2)] == [[[[2]]]] * 2
    assert (len(calls), len(list(tmp_path.glob("cache*")))) == (1, on_disk)
    k.adapt(vectorizer, ["a b b"])
    assert [x.tolist() for x in cached] == [[[3]]]
    (tmp_path / "data/pos/1.txt").write_text("b b")
    assert [x.tolist() for x in cached] == [[[2, 2]]]


@pytest.mark.usefixtures("keras")
def test_to_tensorflow_and_back(letters):
    converted = k.as_tf_dataset(letters)
    assert [y.numpy().tolist() for _, y in converted] == [[1, 0], [1, 2], [0]]
    assert pairs(converted) == pairs(letters)


def test_unequal_columns_are_refused():
    with pytest.raises(ValueError, match="2 texts but 3 labels"):
        k.text_dataset(["a", "b"], [0, 1, 0])


def test_an_endless_tf_dataset_is_refused_where_all_rows_are_needed():
    import tensorflow as tf

    endless = tf.data.Dataset.from_tensor_slices((["a b", "c d"], [0, 1])).repeat().batch(2)
    for verb in (k.to_pandas, lambda data: k.fit(k.text_classifier(), data)):
        with pytest.raises(k.Error, match=r"endless.*take\(\)"):
            verb(endless)
    assert len(k.to_pandas(k.dataset_take(endless, 3))) == 6


def test_threads_can_read_a_cache_on_disk_together(tmp_path):
    texts = [f"text {n} " * 50 for n in range(2000)]
    cached = k.text_dataset(texts) | k.dataset_map(lambda x: x) | k.dataset_cache(tmp_path / "rows")
    k.to_pandas(cached)
    with ThreadPoolExecutor(8) as pool:
        assert all(frame["text"].tolist() == texts for frame in pool.map(k.to_pandas, [cached] * 32))


def test_an_endless_generator_of_batches_is_refused_at_once():
    with pytest.raises(TypeError, match="not a text"):
        k.text_dataset((["a", "b"], [0, 1]) for _ in itertools.count())
