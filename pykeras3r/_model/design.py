"""A network of one's own as a recipe: `fit` goes on training it, and cross-validation trains clones."""

from __future__ import annotations

from dataclasses import dataclass

from pykeras3r._core.checks import listing
from pykeras3r._core.console import warn
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.rows import UNNAMED, Rows
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import HasVocabulary
from pykeras3r._model.recipe import Fitted, trainable


@dataclass(frozen=True)
class NetworkDesign:
    model: Model

    def fit(self, options: FitOptions) -> Fitted:
        if learned := trainable(self.model).frozen_after_training():
            warn(
                f"Every fold starts from what {listing(learned)} had learned before freezing. If that was "
                "from these texts, the scores are too high: call `unfreeze_weights(model)` first."
            )
        (predictor, keeps_weights), inputs = trainable(self.model).clone(), dict(self.model.inputs)
        for (name, encoder), takes in zip(self.model.inputs.items(), predictor.spaces, strict=True):
            # Given weights belong to the ids that they were given for.
            if isinstance(encoder, HasVocabulary) and not (keeps_weights and encoder.vectorizer.is_adapted):
                inputs[name] = encoder.learned_from(self._texts_of(encoder, options.training), takes)
            elif isinstance(encoder, HasVocabulary):
                inputs[name] = encoder.from_state(encoder.state())  # training would freeze the user's own
        return self.resume(Model(inputs, predictor), options)

    def _texts_of(self, encoder: HasVocabulary, training: Dataset) -> Dataset:
        """Of several columns, all that share its vectorizer: they may share an embedding too."""
        if len(self.model.inputs) == 1:
            return training
        columns = self.model.own_columns(training.collect()).inputs
        parts = [
            Rows({UNNAMED: columns[name]})
            for name, other in self.model.inputs.items()
            if isinstance(other, HasVocabulary) and other.vectorizer is encoder.vectorizer
        ]
        return Dataset.of(Rows.concatenate(parts))

    def resume(self, model: Model, options: FitOptions) -> Fitted:
        return Fitted(trainable(model).train(model, options))
