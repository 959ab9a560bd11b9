"""Losses and regularizers."""

from __future__ import annotations

from typing import Any

from pykeras3r._core.checks import Position
from pykeras3r._keras.catalog.stock import stock


@stock("losses.BinaryCrossentropy")
def loss_binary_crossentropy(
    y_true: Any = None,
    y_pred: Any = None,
    from_logits: bool = False,
    label_smoothing: float = 0,
    axis: Position = -1,
    *,
    reduction: str = "sum_over_batch_size",
    name: str = "binary_crossentropy",
    **kwargs: Any,
) -> Any:
    """Make the loss for two classes, or for several labels a text."""


@stock("losses.BinaryFocalCrossentropy")
def loss_binary_focal_crossentropy(
    y_true: Any = None,
    y_pred: Any = None,
    apply_class_balancing: bool = False,
    alpha: float = 0.25,
    gamma: float = 2,
    from_logits: bool = False,
    label_smoothing: float = 0,
    axis: Position = -1,
    *,
    reduction: str = "sum_over_batch_size",
    name: str = "binary_focal_crossentropy",
    **kwargs: Any,
) -> Any:
    """Make a binary loss that weighs hard examples more."""


@stock("losses.CategoricalCrossentropy")
def loss_categorical_crossentropy(
    y_true: Any = None,
    y_pred: Any = None,
    from_logits: bool = False,
    label_smoothing: float = 0,
    axis: Position = -1,
    *,
    reduction: str = "sum_over_batch_size",
    name: str = "categorical_crossentropy",
    **kwargs: Any,
) -> Any:
    """Make the loss for one class of many, on one-hot targets."""


@stock("losses.SparseCategoricalCrossentropy")
def loss_sparse_categorical_crossentropy(
    y_true: Any = None,
    y_pred: Any = None,
    from_logits: bool = False,
    ignore_class: int | None = None,
    axis: Position = -1,
    *,
    reduction: str = "sum_over_batch_size",
    name: str = "sparse_categorical_crossentropy",
    **kwargs: Any,
) -> Any:
    """Make the loss for one class of many, on class numbers."""


@stock("losses.Hinge")
def loss_hinge(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    reduction: str = "sum_over_batch_size",
    name: str = "hinge",
    **kwargs: Any,
) -> Any:
    """Make the loss of a support vector machine."""


@stock("losses.MeanSquaredError")
def loss_mean_squared_error(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    reduction: str = "sum_over_batch_size",
    name: str = "mean_squared_error",
    **kwargs: Any,
) -> Any:
    """Make the loss for predicting a number."""


@stock("regularizers.L1")
def regularizer_l1(l1: float = 0.01) -> Any:
    """Penalize the weights' absolute values."""


@stock("regularizers.L2")
def regularizer_l2(l2: float = 0.01) -> Any:
    """Penalize the weights' squares."""


@stock("regularizers.L1L2")
def regularizer_l1_l2(l1: float = 0, l2: float = 0) -> Any:
    """Penalize the weights' absolute values and their squares."""
