"""A small corpus that ships with the package."""

from __future__ import annotations

from pathlib import Path

from pykeras3r._data.dataset import Dataset
from pykeras3r._data.memory import text_dataset


def text_dataset_sample(batch_size: int | None = 32) -> Dataset:
    """Load 800 short film reviews, half `neg` and half `pos`, to try things out offline.

    The reviews are model-written and model-labelled, and easier than real ones: do not judge a model by them.

    Args:
        batch_size: The texts in a batch, or `None` for no batches.

    Returns:
        A Dataset.
    """
    _header, *lines = Path(__file__).with_name("sample.tsv").read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    return text_dataset(texts, labels, batch_size=batch_size)
