"""The tables of R's `augment`, `tidy` and `glance`, under the column names of tidymodels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

import pykeras3r
from pykeras3r._core.checks import Data, TableColumns, invalid, listing
from pykeras3r._core.console import warn
from pykeras3r._core.errors import InputError
from pykeras3r._data.convert import label_column
from pykeras3r._data.labels import Name, class_key
from pykeras3r._model.text_model import TextModel
from pykeras3r._r.results import label_text


def augment(
    x: TextModel,
    new_data: Data,
    *,
    text: TableColumns = None,
    features: TableColumns = None,
    levels: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Only the new columns: R keeps those of `new_data` as they are."""
    shares: pd.DataFrame = pykeras3r.predict.run(x, new_data, type="prob", text=text, features=features)
    classes = label_column(x.core.decide(shares.to_numpy()).labels)
    if levels is not None:
        names = _as_levels(x, levels)
        classes = pd.Categorical(classes).rename_categories(names).set_categories(levels)
        is_missing = shares.isna().any(axis=1)
        shares = shares.rename(columns=names).reindex(columns=levels, fill_value=0.0).mask(is_missing, axis=0)
    columns = {f".pred_{label_text(name)}": column for name, column in shares.items()}
    if ".pred_class" in columns:
        raise InputError('A class named "class" would take the column .pred_class. Give it another name.')
    return pd.DataFrame({".pred_class": classes} | columns)


def _as_levels(x: TextModel, levels: Sequence[str]) -> dict[Name, str]:
    """Each class's level. A resample may have lacked some."""
    by_key = {class_key(level): level for level in levels}
    if x.multi_label:
        raise invalid("levels", "left out for a model that gives several labels a text", levels)
    if len(by_key) < len(levels):
        raise invalid("levels", "names that differ in more than case and outer spaces", levels)
    if lacking := [name for name in x.classes if class_key(name) not in by_key]:
        raise invalid("levels", f"all the model's classes, with {listing(lacking)}", levels)
    return {name: by_key[class_key(name)] for name in x.classes}


def warn_of_factors(x: TextModel, factors: Sequence[str]) -> None:
    """A tidymodels recipe makes factors of strings, and then says nothing as every new text is lost."""
    if texts := [name for name, encoder in x.core.inputs.items() if encoder.takes_texts and name in factors]:
        warn(
            f"The texts in {listing(texts)} are a factor, whose new values a workflow turns into NA. Keep "
            "them as strings, as ?text_classification shows for a recipe. If they are categories, name "
            "the real texts with `text`."
        )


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
