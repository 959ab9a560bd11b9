"""A manifest of format 1, in the terms of the present format."""

from __future__ import annotations

import json
from dataclasses import replace

from pykeras3r._core import registry
from pykeras3r._core.pickling import State
from pykeras3r._data.rows import UNNAMED
from pykeras3r._model.encoders import IdEncoder, encoder_of_numbers
from pykeras3r._model.protocols import CONFIG, Members, Predictor
from pykeras3r._model.task import NEVER
from pykeras3r._text.sequences import BagOfWords


def migrated(old: State, members: Members) -> State:
    """All but the inputs, which need the predictor."""
    state: State = {"loss": None, "given_vectors": []}
    if old["network"] == "linear":
        state = {
            "activation": json.loads(members.read(CONFIG))["config"]["layers"][1]["config"]["activation"]
        }
    recipe = None
    if {"model": False, "classifier": True}[old["model"]]:
        # The user could edit or replace the details, which alone held the recipe.
        kind = old["details"].get("recipe", "linear" if old["network"] == "linear" else None)
        given = given if isinstance(given := old["details"].get("options"), dict) else {}
        options = {name: given[name] for name in ("max_features", "regularization") if given.get(name)}
        recipe = {"kind": kind, "state": options} if kind in list(registry.RECIPES) else None
    task = {name: old[name] for name in ("class_names", "multi_label", "label_thresholds")}
    return old | {
        "predictor": {"kind": old["network"], "state": state},
        "task": task | {"threshold": min(old["threshold"], NEVER)},
        "trained": old["fitted"],
        "recipe": recipe,
    }


def inputs(old: State, predictor: Predictor) -> list[State]:
    vectorizer, bag = old["vectorizer"], old["bag"]
    if vectorizer and vectorizer["kind"] == "features":
        return [{"name": UNNAMED, "kind": "ngrams", "state": vectorizer}]
    if vectorizer:
        return [{"name": UNNAMED, "kind": "tokens", "state": {"vectorizer": vectorizer, "bag": bag}}]
    encoder = (
        IdEncoder(bag["num_tokens"], bag=BagOfWords(**bag)) if bag else encoder_of_numbers(*predictor.spaces)
    )
    if isinstance(encoder, IdEncoder):
        encoder = replace(encoder, length=old["id_length"], is_trained=old["fitted"])
    return [{"name": UNNAMED, "kind": registry.name_of(registry.ENCODERS, encoder), "state": encoder.state()}]
