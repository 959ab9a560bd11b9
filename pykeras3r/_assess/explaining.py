"""`explain_text` and `top_features`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import Data, invalid, listing, whole
from pykeras3r._core.console import progress
from pykeras3r._core.texts import as_texts, utf8
from pykeras3r._data.convert import label_column
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.file_names import warn_if_file_name
from pykeras3r._data.labels import Labels, class_key
from pykeras3r._data.rows import Rows
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.model import Model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb
from pykeras3r._text.operations import normalize

if TYPE_CHECKING:
    import pandas as pd


@verb(MODEL)
def explain_text(model: TextModel, x: Data, *, label: Any = None) -> pd.DataFrame:
    """Show which words speak for a text's label, and which against.

    For the linear classifier the weights are exact: with the class's bias they add up to its score. For any
    other model, a word's weight is what the label's log-odds lose without that word.

    Args:
        model: A trained model that takes raw texts.
        x: One or more texts.
        label: The class to explain. By default, the one or the several that the model gives each text.

    Returns:
        A data frame with a row for each word, in order: the text's `row` (from 1), the `label`, the `word`
        and its `weight`. A terminal or a notebook also shows it as highlighted text.
    """
    from pykeras3r._assess.attribution import explainer_of
    from pykeras3r._assess.highlighting import Explanation, Passage

    core, texts = as_model(model).core, normalize(as_texts(x))
    attribute = explainer_of(core).attribute
    warn_if_file_name(x)
    probabilities = core.probabilities(core.predict(Dataset.of(Rows.of(texts))))
    passages, rows, codes, words = [], [], [], []
    with progress("Explaining", len(texts)) as advance:
        for row, classes in enumerate(_classes_to_explain(core, probabilities, label)):
            text = texts[row : row + 1]
            data, (start, stop) = utf8(text)
            content = data[start:stop].tobytes()
            spans, weights = attribute(text, classes) if content else (np.zeros((0, 2)), np.zeros((0, 0)))
            for code, column in zip(classes, weights.T, strict=False):
                heading = f"{core.classes[code]} ({probabilities[row, code]:.1%})"
                passages.append(Passage(heading, content, spans - start, column))
                words += [content[first:last].decode() for first, last in (spans - start).tolist()]
                rows += [row + 1] * len(spans)
                codes += [code] * len(spans)
            advance()
    explanation = Explanation(
        {
            "row": np.array(rows, np.int32),
            "label": _label_column(core, codes),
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
        model: A trained model that takes raw texts. A network is shown each of its tokens alone. The
            pretrained classifier lists its n-grams.
        n: How many to list for each class.
        characters: Whether to list the linear classifier's character n-grams too.

    Returns:
        A data frame with the `label`, the `feature`, its `kind` (words or characters) and its `weight`. Among
        words, `*` stands for any word; among characters, `_` marks where a word starts or ends.
    """
    import pandas as pd

    from pykeras3r._assess.attribution import explainer_of

    core, n = as_model(model).core, whole("n", n)
    weights, names_of = explainer_of(core).all_features(characters)
    best = np.array([np.argsort(-column, kind="stable")[:n] for column in weights.T])
    codes, best = np.repeat(range(len(best)), best.shape[1]), best.ravel()
    names, kinds = names_of(best)
    columns = {"label": _label_column(core, codes), "feature": names, "kind": kinds}
    return pd.DataFrame(columns | {"weight": weights[best, codes].astype(float)})


def _classes_to_explain(model: Model, probabilities: np.ndarray, label: Any) -> list[list[int]]:
    if label is not None:
        keys = [class_key(name) for name in model.classes]
        if class_key(label) not in keys:
            raise invalid("label", f"one of the model's classes, {listing(model.classes)}", label)
        return [[keys.index(class_key(label))]] * len(probabilities)
    given = model.decide(probabilities).labels.indicators()
    likeliest = probabilities.argmax(1).tolist()
    return [np.flatnonzero(row > 0).tolist() or [code] for row, code in zip(given, likeliest, strict=True)]


def _label_column(model: Model, codes: Any) -> Any:
    return label_column(Labels(np.array(codes, np.int32), tuple(model.classes)))
