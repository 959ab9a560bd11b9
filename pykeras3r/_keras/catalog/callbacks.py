"""Callbacks."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from pykeras3r._core.checks import Position
from pykeras3r._keras.catalog.stock import stock

Hook = Callable[[Position, Any], object]  # takes the epoch or the batch, and the logs


@stock("callbacks.ModelCheckpoint")
def callback_model_checkpoint(
    filepath: str | os.PathLike[str],
    monitor: str = "val_loss",
    verbose: int = 0,
    save_best_only: bool = False,
    save_weights_only: bool = False,
    mode: str = "auto",
    save_freq: str | int = "epoch",
    initial_value_threshold: float | None = None,
) -> Any:
    """Save a whole model file during training."""


@stock("callbacks.EarlyStopping")
def callback_early_stopping(
    monitor: str = "val_loss",
    min_delta: float = 0,
    patience: int = 0,
    verbose: int = 0,
    mode: str = "auto",
    baseline: float | None = None,
    restore_best_weights: bool = False,
    start_from_epoch: int = 0,
) -> Any:
    """Stop training when a score no longer improves."""


@stock("callbacks.ReduceLROnPlateau")
def callback_reduce_lr_on_plateau(
    monitor: str = "val_loss",
    factor: float = 0.1,
    patience: int = 10,
    verbose: int = 0,
    mode: str = "auto",
    min_delta: float = 1e-04,
    cooldown: int = 0,
    min_lr: float = 0,
    **kwargs: Any,
) -> Any:
    """Lower the learning rate when a score no longer improves."""


@stock("callbacks.LearningRateScheduler")
def callback_learning_rate_scheduler(
    schedule: Callable[[Position, float], float] | Callable[[Position], float], verbose: int = 0
) -> Any:
    """Set the learning rate at the start of each epoch."""


@stock("callbacks.CSVLogger")
def callback_csv_logger(filename: str | os.PathLike[str], separator: str = ",", append: bool = False) -> Any:
    """Write each epoch's scores to a CSV file."""


@stock("callbacks.BackupAndRestore")
def callback_backup_and_restore(
    backup_dir: str | os.PathLike[str],
    save_freq: str | int = "epoch",
    double_checkpoint: bool = False,
    delete_checkpoint: bool = True,
) -> Any:
    """Let the same call of `fit` go on from its last epoch after an interruption."""


@stock("callbacks.TerminateOnNaN")
def callback_terminate_on_nan() -> Any:
    """Stop training when the loss is not a number."""


@stock("callbacks.LambdaCallback")
def callback_lambda(
    on_epoch_begin: Hook | None = None,
    on_epoch_end: Hook | None = None,
    on_train_begin: Callable[[Any], object] | None = None,
    on_train_end: Callable[[Any], object] | None = None,
    on_train_batch_begin: Hook | None = None,
    on_train_batch_end: Hook | None = None,
    **kwargs: Hook | None,
) -> Any:
    """Call your own functions during training."""
