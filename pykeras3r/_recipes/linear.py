"""The default recipe: a calibrated linear model on word and character n-grams."""

from __future__ import annotations

from dataclasses import dataclass

from pykeras3r._core.checks import listing
from pykeras3r._core.console import warn
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.recipe import Fitted, describe_task

_FOR_NETWORKS = ("epochs", "batch_size", "callbacks", "initial_epoch", "steps_per_epoch")


@dataclass(frozen=True)
class LinearRecipe:
    max_features: int | None = None
    regularization: float | None = None

    def fit(self, options: FitOptions) -> Fitted:
        from pykeras3r._linear.search import train_linear

        rows, sketches = options.training_rows()
        if unused := [name for name in _FOR_NETWORKS if getattr(options, name)]:
            warn(f'The linear recipe has no use for {listing(unused)}. Networks do: text_classifier("cnn").')
        model, chosen = train_linear(rows, sketches, options.seed, self.max_features, self.regularization)
        held = chosen["held_out_texts"]
        basis = f"Chosen and calibrated on {held:,} held-out texts" if held else "Too few texts to calibrate"
        summary = (
            f"Linear classifier for {describe_task(model)}: {chosen['features']}, weighted by "
            f"{chosen['weighting']}, regularization {chosen['regularization']:g}. {basis}."
        )
        return Fitted(model, chosen, summary)
