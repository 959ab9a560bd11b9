"""`explain_text` and `top_features`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import invalid, listing, whole
from pykeras3r._core.console import progress
from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import as_texts, utf8
from pykeras3r._data.convert import label_column
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels, class_key
from pykeras3r._data.rows import Rows
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb
from pykeras3r._text.operations import normalize
from pykeras3r._verbs.prediction import decide

if TYPE_CHECKING:
    import pandas as pd

_MOST_TOKENS_TRIED = 50_000


@verb(MODEL)
def explain_text(model: TextModel, x: Any, *, label: Any = None) -> pd.DataFrame:
    """Show which words speak for a text's label, and which against.

    For the linear classifier the weights are exact: with the class's bias they add up to its score. For a
    network, a word's weight is what the label's log-odds lose without that word.

    Args:
        model: A trained model that takes raw texts.
        x: One or more texts.
        label: The class to explain. By default, the one or the several that the model gives each text.

    Returns:
        A data frame with a row for each word, in order: the text's `row` (from 1), the `label`, the `word`
        and its `weight`. A terminal or a notebook also shows it as highlighted text.
    """
    from pykeras3r._assess import attribution
    from pykeras3r._assess.highlighting import Explanation, Passage

    model, texts = _reading_texts(model), normalize(as_texts(x))
    probabilities = model.probabilities(model.predict(Dataset.of(Rows.of(texts))))
    attribute = attribution.exactly if model.network.kind == "linear" else attribution.by_leaving_out
    passages, rows, codes, words = [], [], [], []
    with progress("Explaining", len(texts)) as advance:
        for row, classes in enumerate(_classes_to_explain(model, probabilities, label)):
            text = texts[row : row + 1]
            data, (start, stop) = utf8(text)
            content = data[start:stop].tobytes()
            spans, weights = (
                attribute(model, text, classes) if content else (np.zeros((0, 2)), np.zeros((0, 0)))
            )
            for code, column in zip(classes, weights.T, strict=False):
                heading = f"{model.classes[code]} ({probabilities[row, code]:.1%})"
                passages.append(Passage(heading, content, spans - start, column))
                words += [content[first:last].decode() for first, last in (spans - start).tolist()]
                rows += [row + 1] * len(spans)
                codes += [code] * len(spans)
            advance()
    explanation = Explanation(
        {
            "row": np.array(rows, np.int32),
            "label": _label_column(model, codes),
            "word": pa.array(words, pa.large_utf8()).to_pandas(),
            "weight": np.concatenate([np.zeros(0), *(passage.weights for passage in passages)]),
        }
    )
    explanation.passages = passages
    return explanation


@verb(MODEL)
def top_features(model: TextModel, n: int = 10, *, characters: bool = False) -> pd.DataFrame:
    """List the words and n-grams that speak most for each class.

    Args:
        model: A trained model that takes raw texts. A network is shown each of its tokens alone.
        n: How many to list for each class.
        characters: Whether to list the linear classifier's character n-grams too.

    Returns:
        A data frame with the `label`, the `feature`, its `kind` (words or characters) and its `weight`. Among
        words, `*` stands for any word; among characters, `_` marks where a word starts or ends.
    """
    import pandas as pd

    from pykeras3r._assess.attribution import log_odds, signed

    model, n = _reading_texts(model), whole("n", n)
    classes, is_linear = list(range(len(model.classes))), model.network.kind == "linear"
    if is_linear:
        weights = signed(model, model.network.kernel * model.vectorizer.weights[:, None], classes)
        weights = weights if characters else weights[: model.vectorizer.word_columns]
    else:
        tokens = as_texts(model.vectorizer.vocabulary.tokens[:_MOST_TOKENS_TRIED])
        odds = log_odds(model, Dataset.of(Rows.of(pa.concat_arrays([as_texts(""), tokens]))), classes)
        weights = odds[1:] - odds[0]
    best = np.array([np.argsort(-column, kind="stable")[:n] for column in weights.T])
    codes, best = np.repeat(classes, best.shape[1]), best.ravel()
    if is_linear:
        names, kinds = model.vectorizer.names(best)
    else:
        names = tokens.take(best).to_pylist()
        kinds = "words" if model.vectorizer.options.split in ("whitespace", None) else "characters"
    columns = {"label": _label_column(model, codes), "feature": names, "kind": kinds}
    return pd.DataFrame(columns | {"weight": weights[best, codes].astype(float)})


def _reading_texts(subject: Any) -> TextModel:
    model = as_model(subject)
    if model.network.head.is_regression or model.vectorizer is None:
        raise InputError(
            "Only a model that goes from raw texts to classes can be explained. Start it with "
            '`keras_input(shape=(1,), dtype="string") | vectorizer`, and end it with a sigmoid or softmax.'
        )
    return model


def _classes_to_explain(model: TextModel, probabilities: np.ndarray, label: Any) -> list[list[int]]:
    if label is not None:
        keys = [class_key(name) for name in model.classes]
        if class_key(label) not in keys:
            raise invalid("label", f"one of the model's classes, {listing(model.classes)}", label)
        return [[keys.index(class_key(label))]] * len(probabilities)
    given = decide(model, probabilities, np.ones(len(probabilities), bool)).labels.indicators()
    likeliest = probabilities.argmax(1).tolist()
    return [np.flatnonzero(row > 0).tolist() or [code] for row, code in zip(given, likeliest, strict=True)]


def _label_column(model: TextModel, codes: Any) -> Any:
    return label_column(Labels(np.array(codes, np.int32), tuple(model.classes)))
