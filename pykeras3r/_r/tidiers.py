"""The tables of R's `augment`, `tidy` and `glance`, under the column names of tidymodels."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

import pykeras3r
from pykeras3r._core.checks import Data, TableColumns
from pykeras3r._data.convert import label_column
from pykeras3r._model.text_model import TextModel
from pykeras3r._r.results import label_text


def augment(
    x: TextModel, new_data: Data, *, text: TableColumns = None, features: TableColumns = None
) -> pd.DataFrame:
    """Only the new columns: R keeps those of `new_data` as they are."""
    shares: pd.DataFrame = pykeras3r.predict.run(x, new_data, type="prob", text=text, features=features)
    classes = label_column(x.core.decide(shares.to_numpy()).labels)
    columns = {f".pred_{label_text(name)}": column for name, column in shares.items()}
    return pd.DataFrame({".pred_class": classes} | columns)


def tidy(x: TextModel, *, n: int = 10, characters: bool = False) -> pd.DataFrame:
    names = {"label": "class", "feature": "term", "weight": "estimate"}
    return pykeras3r.top_features.run(x, n, characters=characters).rename(columns=names)


def glance(x: TextModel) -> pd.DataFrame:
    facts = {
        "recipe": x.details.get("recipe", "network"),
        "classes": len(x.classes),
        "multi_label": x.multi_label,
        "parameters": pykeras3r.count_params.run(x),
        "threshold": float(x.threshold),
    }
    chosen = x.details.get("chosen")
    for name, value in chosen.items() if isinstance(chosen, Mapping) else ():
        if isinstance(value, str | int | float):
            facts.setdefault(name, value)
    return pd.DataFrame([facts])
