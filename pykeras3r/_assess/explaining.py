"""`explain_text` and `top_features`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import Data, TableColumns, invalid, listing, whole
from pykeras3r._core.console import progress
from pykeras3r._core.texts import as_texts
from pykeras3r._data.convert import label_column
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels, class_key
from pykeras3r._data.rows import Rows
from pykeras3r._io.sources import read_source
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.model import Model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb
from pykeras3r._text.operations import normalize

if TYPE_CHECKING:
    import pandas as pd


@verb(MODEL)
def explain_text(
    model: TextModel, x: Data, *, label: Any = None, text: TableColumns = None, features: TableColumns = None
) -> pd.DataFrame:
    """Show which words speak for a text's label, and which against.

    For the linear classifier the weights are exact: with the class's bias they add up to its score. For any
    other model, a word's weight is what the label's log-odds lose without that word.

    Args:
        model: A trained model that takes raw texts.
        x: One or more texts, or a table.
        label: The class to explain. By default, the one or the several that the model gives each text.
        text: For a table, the column of texts, or several. By default, those that the model learned from.
        features: For a table, the columns that stand for the model's features, if they have other names.

    Returns:
        A data frame with a row for each word, in order: the text's `row` (from 1), the `label`, the `word`
        and its `weight`. For a model of several columns it also has the word's `column`, and a row for each
        feature's value. A terminal or a notebook also shows it as highlighted text.
    """
    from pykeras3r._assess.attribution import explainer_of
    from pykeras3r._assess.highlighting import Explanation, Passage

    core = as_model(model).core
    attribute = explainer_of(core).attribute
    rows = core.own_columns(read_source(x, as_model(model).wanted(text, features), label=False).collect())
    cells = rows.inputs if len(core.inputs) > 1 else dict.fromkeys(core.inputs, as_texts(rows.x))
    rows = Rows({name: normalize(c) if core.inputs[name].takes_texts else c for name, c in cells.items()})
    probabilities = core.probabilities(core.predict(Dataset.of(rows)))
    passages, weights = [], [np.zeros(0)]
    table: dict[str, list[Any]] = {"row": [], "label": [], "column": [], "word": []}
    with progress("Explaining", len(rows)) as advance:
        for at, classes in enumerate(_classes_to_explain(core, probabilities, label)):
            row = rows[at : at + 1]
            filled = [name for name, cell in row.texts.items() if cell[0].as_py()]
            filled += [] if row.missing[0] else row.features
            parts = {name: attribute(row, name, classes) for name in filled}
            for place, code in enumerate(classes if parts else ()):
                own = [
                    Passage(name, part.content, part.spans, part.weights[:, place])
                    for name, part in parts.items()
                ]
                heading = f"{core.classes[code]} ({probabilities[at, code]:.1%})"
                passages.append(
                    Passage.of(heading, own) if len(cells) > 1 else own[0]._replace(heading=heading)
                )
                for name, content, spans, column in own:
                    table["word"] += [content[first:last].decode() for first, last in spans.tolist()]
                    for key, value in (("row", at + 1), ("label", code), ("column", name)):
                        table[key] += [value] * len(spans)
                    weights.append(column)
            advance()
    explanation = Explanation(
        {
            "row": np.array(table["row"], np.int32),
            "label": _label_column(core, table["label"]),
            **({"column": _strings(table["column"])} if len(cells) > 1 else {}),
            "word": _strings(table["word"]),
            "weight": np.concatenate(weights),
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
        words, `*` stands for any word; among characters, `_` marks where a word starts or ends. A model of
        several columns lists `n` of each `column`, whose weights compare only with each other. Those beside
        the texts are of the kind number or category.
    """
    import pandas as pd

    from pykeras3r._assess.attribution import explainer_of

    core, n = as_model(model).core, whole("n", n)
    explainer, parts = explainer_of(core), []
    for name in core.inputs:
        weights, names_of = explainer.all_features(name, characters)
        best = np.array([np.argsort(-column, kind="stable")[:n] for column in weights.T])
        codes, best = np.repeat(range(len(best)), best.shape[1]), best.ravel()
        names, kinds = names_of(best)
        columns = {"label": _label_column(core, codes)} | ({"column": name} if len(core.inputs) > 1 else {})
        parts.append(
            columns | {"feature": names, "kind": kinds, "weight": weights[best, codes].astype(float)}
        )
    return pd.concat(map(pd.DataFrame, parts)).sort_values("label", kind="stable", ignore_index=True)


def _strings(values: list[str]) -> pd.Series:
    return pa.array(values, pa.large_utf8()).to_pandas()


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
