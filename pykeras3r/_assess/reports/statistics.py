"""A first look at a corpus."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from pykeras3r._core.checks import Data, Position, Targets, describe, invalid, whole_or_none
from pykeras3r._core.console import progress
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError
from pykeras3r._core.ids import as_ids
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, is_frame, is_missing, native, text_chunks
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.convert import label_column
from pykeras3r._data.copies import fingerprints
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels
from pykeras3r._data.memory import DATASET, as_dataset, is_columns, tensor_slices_dataset, text_dataset
from pykeras3r._data.rows import Rows, concatenate_columns, is_sparse
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.protocols import KnowsTokens
from pykeras3r._pipe import Subject, verb
from pykeras3r._text.vectorization import text_vectorization
from pykeras3r._text.vectorizer import Vectorizer

if TYPE_CHECKING:
    import pandas as pd

ALL, UNLABELLED = "(all)", "(no label)"
_BINS = 40

CORPUS: Subject[Any] = Subject(
    "texts, rows of ids, a data frame or a Dataset (a vectorizer goes in `vectorizer`)",
    lambda value: DATASET.accepts(value) or hasattr(value, "__len__"),
)


@verb(CORPUS)
def text_stats(
    x: Data,
    y: Targets = None,
    *,
    vectorizer: Any = None,
    unknown_id: int | None = None,
    text: str | Position | None = None,
    label: str | Position | list[str] | None = None,
    per_text: bool = False,
) -> pd.DataFrame:
    """Describe a corpus: its classes, its lengths, its unknown tokens, and its empty and repeated texts.

    Args:
        x: Texts, rows of ids, a data frame, a Dataset, or a part of `dataset_imdb`.
        y: The labels, unless `x` has them.
        vectorizer: A vectorizer or a model, whose tokens are counted, without cutting a text, and whose
            vocabulary says what is unknown. By default, words are counted.
        unknown_id: For rows of ids, the id of an unknown token: 2 in `dataset_imdb`.
        text: For a data frame, the name or position of the column of texts. By default it is inferred.
        label: For a data frame, the column of labels. By default it is inferred.
        per_text: Whether to give a row for each text instead, to find the ones at fault.

    Returns:
        A data frame with a row for each class and one for all: `label`, `texts`, `share`, the lengths
        `median_tokens`, `p95_tokens` and `max_tokens`, the share of tokens that are `unknown` if that can be
        told, and how many texts are `missing`, `empty` of tokens, or `duplicates` of an earlier one. `plot`
        draws it.
    """
    import pandas as pd

    from pykeras3r._assess.reports.report import as_report

    if isinstance(y, Vectorizer) or MODEL.accepts(y):
        raise invalid("y", "labels", y, "Name it: `vectorizer=`.")
    dataset = _as_corpus(native(x), y, text, label)
    texts, labels = _measure(dataset, _as_vectorizer(vectorizer), whole_or_none("unknown_id", unknown_id, 0))
    if per_text:
        if labels is not None:
            texts.insert(0, "label", label_column(labels))
        return texts.assign(unknown=texts["unknown"] / texts["tokens"]) if "unknown" in texts else texts
    rows = [_summarize(name, texts.iloc[chosen], len(texts)) for name, chosen in _groups(labels)]
    present = texts[~texts["missing"]]
    histograms = {"tokens": _length_histogram(present["tokens"].to_numpy())}
    if "unknown" in texts:
        histograms["unknown"] = _share_histogram((present["unknown"] / present["tokens"]).dropna().to_numpy())
    # One string, which pandas copies cheaply and R carries unchanged.
    return as_report(pd.DataFrame(rows), "text_stats", histograms=json.dumps(histograms))


def _as_corpus(x: Any, y: Any, text: Any, label: Any) -> Dataset:
    if is_frame(x) or text is not None or label is not None:
        return text_dataset(x, y, text=text, label=label)
    if y is None and (isinstance(x, Mapping) or is_columns(x)):
        return tensor_slices_dataset(x)
    return as_dataset(x, y)


def _as_vectorizer(value: object) -> Vectorizer | KnowsTokens | None:
    found = as_model(value).vectorizer if MODEL.accepts(value) else value
    if isinstance(found, Vectorizer | KnowsTokens):
        return found
    if value is not None:
        raise invalid("vectorizer", "a vectorizer, or a model that has one", value)
    return None


def _measure(dataset: Dataset, vectorizer: Any, unknown_id: int | None) -> tuple[pd.DataFrame, Labels | None]:
    """A row for each text. The texts themselves are not held."""
    import pandas as pd

    parts, labels = [], []
    with progress("Measuring texts", dataset.known and dataset.known.rows) as advance:
        for rows in filter(len, dataset.pieces()):
            missing = is_missing(rows.x) if rows.has_texts else np.zeros(len(rows), bool)
            counts = _count_tokens(rows, vectorizer, unknown_id)
            parts.append(counts.assign(missing=missing, fingerprint=fingerprints(rows)))
            labels.append(rows.y)
            advance(len(rows))
    if not parts:
        raise ArgumentError("x", "has no rows. Pass at least one text.")
    texts = pd.concat(parts, ignore_index=True)
    texts["empty"] = (texts["tokens"] == 0) & ~texts["missing"]
    prints = texts.pop("fingerprint")
    texts["duplicate"] = prints[~texts["missing"]].duplicated().reindex(texts.index, fill_value=False)
    joined = None if labels[0] is None else concatenate_columns(labels)
    return texts, joined if isinstance(joined, Labels) else None


def _count_tokens(rows: Rows, vectorizer: Any, unknown_id: int | None) -> pd.DataFrame:
    import pandas as pd

    from pykeras3r._text.vocabulary import UNKNOWN_ID

    if rows.has_texts:
        if unknown_id is not None:
            raise invalid("unknown_id", "left out for texts", unknown_id, "Pass `vectorizer` instead.")
        count = functools.partial(_count_in_texts, vectorizer or text_vectorization())
        return pd.concat(map(pd.DataFrame, in_parallel(count, text_chunks(rows.x))), ignore_index=True)
    if is_sparse(rows.x):
        raise ArgumentTypeError(
            "x", f"must be texts or rows of ids, not bags of words. Received: {describe(rows.x)}."
        )
    ids = as_ids(rows.x, "x", np.iinfo(np.int32).max)
    unknown_id = UNKNOWN_ID if unknown_id is None and vectorizer else unknown_id
    # Padding may also stand in front, as pad_sequences() puts it.
    return pd.DataFrame(_count_in_ids(ids if unknown_id == 0 else ids.keep(ids.values != 0), unknown_id))


def _count_in_texts(reader: Vectorizer | KnowsTokens, texts: Texts) -> dict[str, np.ndarray]:
    from pykeras3r._text.splitting import split
    from pykeras3r._text.vocabulary import UNKNOWN_ID

    if isinstance(reader, KnowsTokens):
        return _count_in_ids(reader.unknown_tokens(texts), True)
    if reader.is_adapted or reader.options.split == "subword":
        return _count_in_ids(reader.vocabulary.encode(reader.clean(texts)), UNKNOWN_ID)
    tokens = split(reader.clean(texts), reader.options.split, reader.options.unicode)
    return {"tokens": np.diff(tokens.offsets)}


def _count_in_ids(ids: Ragged, unknown_id: int | None) -> dict[str, np.ndarray]:
    unknown = {} if unknown_id is None else {"unknown": ids.count(ids.values == unknown_id)}
    return {"tokens": ids.lengths, **unknown}


def _groups(labels: Labels | None) -> Iterator[tuple[Any, np.ndarray | slice]]:
    """Each row of the report, and the positions of its texts."""
    if labels is not None:
        if labels.multi_label:
            members = [np.flatnonzero(column > 0) for column in labels.codes.T]
        else:
            order = np.argsort(labels.codes, kind="stable")[labels.missing.sum() :]
            members = np.split(order, np.cumsum(labels.counts())[:-1])
        yield from zip(labels.names, members, strict=True)
        bare = ~(labels.codes > 0).any(1) if labels.multi_label else labels.missing
        if bare.any():
            yield UNLABELLED, np.flatnonzero(bare)
    yield ALL, slice(None)


def _summarize(name: Any, texts: pd.DataFrame, total: int) -> dict[str, Any]:
    lengths = texts["tokens"].to_numpy()[~texts["missing"].to_numpy()]
    median, p95, most = np.quantile(lengths, [0.5, 0.95, 1]) if len(lengths) else [np.nan] * 3
    row = {"label": str(name), "texts": len(texts), "share": len(texts) / total}
    row |= {"median_tokens": median, "p95_tokens": np.ceil(p95), "max_tokens": most}
    if "unknown" in texts:
        row["unknown"] = texts["unknown"].sum() / lengths.sum() if lengths.any() else np.nan
    flags = {"missing": "missing", "empty": "empty", "duplicates": "duplicate"}
    return row | {column: int(texts[flag].sum()) for column, flag in flags.items()}


def _length_histogram(lengths: np.ndarray) -> dict[str, Any]:
    """Bins of whole tokens. A few very long texts share the last one, so that they do not squash the rest."""
    longest = int(lengths.max(initial=0))
    reach = min(longest, int(1.5 * np.quantile(lengths, 0.99)) + 1) if longest else 0
    width = reach // _BINS + 1
    counts = np.bincount(np.minimum(lengths, reach) // width, minlength=1)
    return {"width": width, "counts": counts.tolist(), "open_ended": longest >= len(counts) * width}


def _share_histogram(shares: np.ndarray) -> dict[str, Any]:
    bins_in_all = _BINS if shares.max(initial=0) > 0.5 else 2 * _BINS
    counts = np.bincount(np.minimum((shares * bins_in_all).astype(int), bins_in_all - 1), minlength=8)
    return {"width": 100 / bins_in_all, "counts": counts.tolist(), "open_ended": False}
