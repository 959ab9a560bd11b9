"""The most accurate recipe: a pretrained encoder's vectors, joined with the default recipe's n-grams."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from pykeras3r._core.checks import is_instance, listing
from pykeras3r._core.console import warn
from pykeras3r._core.seeds import steady_seed
from pykeras3r._core.texts import as_texts, pasted
from pykeras3r._data.labels import Labels, Name
from pykeras3r._data.rows import UNNAMED
from pykeras3r._model.classes import head_for
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.model import Model
from pykeras3r._model.recipe import Fitted, describe_task
from pykeras3r._model.task import Task
from pykeras3r._pretrained.choosing import choose_encoder
from pykeras3r._pretrained.encoder import Memory, TextEncoder
from pykeras3r._pretrained.loading import encoder_in
from pykeras3r._pretrained.tuning import plan
from pykeras3r._recipes.linear import ENOUGH_TO_CALIBRATE, warn_of_network_options, with_task

_CAME_TUNED = "`encoder` is fine-tuned, so scores and calibration hold only if that was on other texts."
_ROUGH = "Too few texts to calibrate: its probabilities are rough."


@dataclass(frozen=True)
class PretrainedRecipe:
    max_features: int | None = None
    encoder: str | Path | TextEncoder | None = None
    classes: list[tuple[Name, str]] | None = None  # each with its description
    fine_tune: bool | None = None

    def start(self) -> Fitted | None:
        if not self.classes:
            return None
        from pykeras3r._pretrained.training import from_descriptions

        names, descriptions = zip(*self.classes, strict=True)
        encoder = choose_encoder(self.encoder, None, as_texts(descriptions))
        labels = Labels(np.zeros(0, np.int32), names)
        predictor = from_descriptions(encoder, list(descriptions), head_for(labels))
        model = Model({UNNAMED: encoder}, predictor, Task.of(labels), trained=True)
        summary = (
            f"Classifier for {describe_task(model)}, from their descriptions alone, with {encoder.name}. "
            "Its probabilities are not calibrated: fit it on labelled texts for that."
        )
        return Fitted(model, _facts(encoder) | {"calibrated": False}, summary)

    def prepared(self, model: Model | None) -> _Prepared:
        return _Prepared(self, encoder_in(model) if model else None)

    def fit(self, options: FitOptions) -> Fitted:
        return self.prepared(None).fit(options)


class _Prepared:
    """The recipe for one call of `fit` or `cross_validate`, which loads one encoder and reads a text once."""

    def __init__(self, recipe: PretrainedRecipe, at_hand: TextEncoder | None) -> None:
        self.recipe, self.at_hand, self.memory = recipe, at_hand, Memory()
        self.encoder: TextEncoder | None = None
        self.objection: str | None = None  # to fine-tuning

    def fit(self, options: FitOptions) -> Fitted:
        from pykeras3r._linear.search import train_linear
        from pykeras3r._pretrained.training import Joining

        rows, sketches = options.training_rows()
        backups = [c for c in options.callbacks if is_instance(c, "keras", "callbacks.BackupAndRestore")]
        others = [callback for callback in options.callbacks if callback not in backups]
        warn_of_network_options(replace(options, callbacks=others), "pretrained")
        if classes := self.recipe.classes or []:
            rows = replace(rows, y=rows.labels.recode([name for name, _ in classes]))
            if bare := [*compress(rows.labels.names, rows.labels.counts() == 0)]:
                warn(f"No text has the label {listing(bare)}, so the model will seldom give it. Label a few.")
        texts = pasted(rows.texts.values()).fill_null("")
        is_first = self.encoder is None
        if self.encoder is None:
            self.encoder = choose_encoder(self.recipe.encoder, self.at_hand, texts)
            if self.encoder.settings.is_tuned:
                warn(_CAME_TUNED)
        encoder = self.encoder.remembering(self.memory)
        seed = steady_seed(options.training.shuffle_seed)  # so that the same call can go on after Ctrl-C
        linear = train_linear(rows, sketches, seed, self.recipe.max_features, fewest_held=1)
        joining = Joining(rows, linear, encoder.settings.max_tokens, [text for _, text in classes], seed)
        if is_first and self.recipe.fine_tune is None:
            self.objection = plan.objection(encoder, joining.examples, rows.labels.multi_label, options.share)
        if self.recipe.fine_tune is False or self.objection:
            found = joining.frozen(encoder)
        else:
            found = joining.tuned(encoder, next((Path(backup.backup_dir) for backup in backups), None))
        encoder = found.predictor.encoder
        model = with_task(
            Model(linear.inputs, found.predictor, trained=True), rows, found.held, found.outputs
        )

        features, held, encoded = linear.chosen["features"], len(found.held), len(joining.sample)
        chosen = _facts(encoder) | {"features": features, "encoded_texts": encoded}
        chosen |= {"ngrams_alone": found.ngrams_alone, "held_out_texts": held}
        chosen["calibrated"] = held >= ENOUGH_TO_CALIBRATE
        name = encoder.name + ", fine-tuned" * encoder.settings.is_tuned
        said = [f"Pretrained classifier for {describe_task(model)}: {name}, with {features}."]
        if self.objection:
            said += [f"This fit did not tune it, since {self.objection}; `fine_tune` overrules that."]
        if encoded < len(rows):
            said += [f"The n-grams learned from all texts, and the encoder from {encoded:,}."]
        if options.verbose and encoder.ids.cuts_any(texts):
            said += [f"Of a long text the encoder reads {encoder.settings.max_tokens} tokens, at both ends."]
        if found.ngrams_alone:
            said += [f"The n-grams answer about {found.ngrams_alone:.0%} of texts alone."]
        said += [f"Calibrated on {held:,} held-out texts." if chosen["calibrated"] else _ROUGH]
        return Fitted(model, chosen, " ".join(said))


def _facts(encoder: TextEncoder) -> dict[str, object]:
    settings = encoder.settings
    source = {"encoder": settings.name, "revision": settings.revision, "licence": settings.licence}
    return source | {"fine_tuned": settings.is_tuned}
