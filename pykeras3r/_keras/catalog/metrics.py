"""Metrics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykeras3r._core.checks import invalid
from pykeras3r._keras.catalog.stock import stock


@stock("metrics.BinaryAccuracy")
def metric_binary_accuracy(
    y_true: Any = None,
    y_pred: Any = None,
    threshold: float = 0.5,
    *,
    name: str = "binary_accuracy",
    **kwargs: Any,
) -> Any:
    """Measure the share of right yes-or-no answers."""


@stock("metrics.CategoricalAccuracy")
def metric_categorical_accuracy(
    y_true: Any = None, y_pred: Any = None, *, name: str = "categorical_accuracy", **kwargs: Any
) -> Any:
    """Measure the share of right classes, on one-hot targets."""


@stock("metrics.SparseCategoricalAccuracy")
def metric_sparse_categorical_accuracy(
    y_true: Any = None, y_pred: Any = None, *, name: str = "sparse_categorical_accuracy", **kwargs: Any
) -> Any:
    """Measure the share of right classes, on class numbers."""


@stock("metrics.SparseTopKCategoricalAccuracy")
def metric_sparse_top_k_categorical_accuracy(
    y_true: Any = None,
    y_pred: Any = None,
    k: int = 5,
    *,
    name: str = "sparse_top_k_categorical_accuracy",
    from_sorted_ids: bool = False,
    **kwargs: Any,
) -> Any:
    """Measure how often the right class is among the likeliest few."""


@stock("metrics.AUC")
def metric_auc(
    *,
    num_thresholds: int = 200,
    curve: str = "ROC",
    summation_method: str = "interpolation",
    name: str | None = None,
    thresholds: Any = None,
    multi_label: bool = False,
    num_labels: int | None = None,
    label_weights: Any = None,
    from_logits: bool = False,
    **kwargs: Any,
) -> Any:
    """Measure the area under the ROC or the precision-recall curve."""


@stock("metrics.Precision")
def metric_precision(
    *,
    thresholds: Any = None,
    top_k: int | None = None,
    class_id: int | None = None,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Measure the share of positive answers that are right."""


@stock("metrics.Recall")
def metric_recall(
    *,
    thresholds: Any = None,
    top_k: int | None = None,
    class_id: int | None = None,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Measure the share of positive texts that are found."""


@stock("metrics.F1Score")
def metric_f1_score(
    *, average: str | None = None, threshold: float | None = None, name: str = "f1_score", **kwargs: Any
) -> Any:
    """Measure the harmonic mean of precision and recall."""


def custom_metric(name: str, metric_fn: Callable[..., Any]) -> Callable[..., Any]:
    """Name a metric of your own. `fit` and `evaluate` report its mean, and a model file leaves it out.

    Args:
        name: Its name in the results.
        metric_fn: A function of `y_true`, in the form that the loss takes, and `y_pred`. Both are tensors of
            the backend. It returns a tensor, with a score for each row or one for the batch.

    Returns:
        A metric for `compile`.
    """
    if not isinstance(name, str) or not name:
        raise invalid("name", 'a name such as "gap"', name)
    if not callable(metric_fn):
        raise invalid("metric_fn", "a function of `y_true` and `y_pred`", metric_fn)

    def metric(y_true: Any, y_pred: Any) -> Any:
        return metric_fn(y_true, y_pred)

    metric.__name__ = name
    return metric
