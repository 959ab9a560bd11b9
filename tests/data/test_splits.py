from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykeras3r as k


def split(texts, labels, **options):
    return [k.to_pandas(part) for part in k.split_dataset(k.text_dataset(texts, labels), **options)]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.sampled_from([0.1, 0.2, 0.5]), st.booleans())
def test_sorted_rows_give_two_representative_sides(sizes, share, shuffle):
    labels = [label for label, size in enumerate([20, *sizes]) for _ in range(size)]
    left, right = split([*map(str, range(len(labels)))], labels, right_size=share, shuffle=shuffle)
    assert len(right) == round(share * len(labels))
    assert sorted(map(int, [*left["text"], *right["text"]])) == list(range(len(labels)))
    assert set(left["label"]) == set(labels)
    held = Counter(right["label"])
    assert all(
        abs(held[label] - share * size) < 1 + len(sizes) / 2 for label, size in Counter(labels).items()
    )


@given(
    st.lists(st.integers(0, 30), min_size=20, max_size=80).filter(lambda ids: len(set(ids)) > 8),
    st.integers(0, 9),
)
def test_copies_of_a_text_stay_on_one_side(ids, seed):
    left, right = split([*map(str, ids)], [id % 2 for id in ids], right_size=0.3, shuffle=True, seed=seed)
    assert len(right)
    assert not set(left["text"]) & set(right["text"])


def test_sizes_as_shares_or_rows():
    texts = [*map(str, range(10))]
    assert [part["text"].tolist() for part in split(texts, None, left_size=0.8)] == [texts[:8], texts[8:]]
    assert [len(part) for part in split(texts, None, left_size=3, right_size=2)] == [3, 2]
    assert set(split(texts, [0] * 5 + [1] * 5, right_size=4, stratify=False)[1]["label"]) == {1}
    with pytest.raises(ValueError, match="10 rows cannot be split into 8 and 5"):
        split(texts, None, left_size=8, right_size=5)


def test_one_seed_gives_one_split_in_any_process(run_python):
    code = """
import pykeras3r as k
k.set_random_seed({})
print(k.to_pandas(k.split_dataset(k.text_dataset_sample(), right_size=4, shuffle=True)[1]))"""
    first, again = (run_python(code.format(1), PYTHONHASHSEED=seed) for seed in "12")
    assert first == again != run_python(code.format(2))
