"""Training a model's network in place."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pykeras3r._data.labels import Labels
from pykeras3r._keras.keras_network import KerasNetwork
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.training.loop import DEFAULT_BATCH_SIZE, Training
from pykeras3r._keras.training.reading import read_examples
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.label_checks import warn_if_distinct, warn_if_never_predicted
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import LearnsLength
from pykeras3r._model.task import Task
from pykeras3r._text.vectorizer import Vectorizer


def train_network(network: KerasNetwork, model: Model, options: FitOptions) -> Model:
    """Whatever is refused, is refused before anything changes."""
    examples = read_examples(model, options.training, "x")
    labels, length = examples.labels, examples.length
    examples = replace(examples, weights=options.row_weights(labels, examples.weights))
    network.batching(length)
    inputs = {n: e.with_length(length) if isinstance(e, LearnsLength) else e for n, e in model.inputs.items()}
    task = Task.of(labels, model.task.label_thresholds) if isinstance(labels, Labels) else model.task
    model = replace(model, inputs=inputs, task=replace(task, threshold=0))
    validation = _validation(model, options)
    if isinstance(labels, Labels):
        warn_if_distinct(labels)

    for origin in set().union(*options.training.origins):
        if isinstance(origin, Vectorizer):  # it made the ids, in a mapped function
            origin.frozen = True
    options.on_start(model := replace(model, trained=True))
    Training(network, options, examples, validation, options.history, options.save).run()

    def answers(rows: np.ndarray) -> Labels:
        return model.decide(model.probabilities(network.outputs(examples.features(rows), length))).labels

    if isinstance(labels, Labels):
        warn_if_never_predicted(labels, answers, options.class_weight is not None)
    return model


def _validation(model: Model, options: FitOptions) -> Examples | None:
    if options.validation is None:
        return None
    size = options.validation_batch_size or options.validation.batch_size or options.batch_size
    count = options.validation_steps and options.validation_steps * (size or DEFAULT_BATCH_SIZE)
    return read_examples(model, options.validation, "validation_data").sample(count)
