"""Making each metric measure what its name says, whichever form the loss wants the labels in."""

from __future__ import annotations

from typing import Any

import keras
from keras import ops

from pykeras3r._model.head import Head


def as_meant(metric: Any, head: Head, multi_label: bool) -> Any:
    is_yes_or_no = multi_label or head.units == 1
    if metric in ("accuracy", "acc"):
        # Keras would cut logits at 0.5, and score several labels a text as if there were one.
        cut = 0.0 if head.gives_logits else 0.5
        return keras.metrics.BinaryAccuracy(metric, threshold=cut) if is_yes_or_no else metric
    if is_yes_or_no or head.is_regression:
        return metric
    found = keras.metrics.get(metric)
    is_object = isinstance(found, keras.Metric)
    wants_numbers = "sparse" in (type(found) if is_object else found).__name__.lower()
    found = found if is_object else keras.metrics.MeanMetricWrapper(found)
    found.name = metric if isinstance(metric, str) else found.name
    update = found.update_state

    def update_state(y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        if len(y_true.shape) == 1 and not wants_numbers:
            y_true = ops.one_hot(ops.cast(y_true, "int32"), head.units)
        elif len(y_true.shape) == 2 and wants_numbers:
            y_true = ops.argmax(y_true, -1)
        return update(y_true, y_pred, sample_weight=sample_weight)

    found.update_state = update_state
    return found
