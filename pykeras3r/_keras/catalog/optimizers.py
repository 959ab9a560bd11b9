"""Optimizers and learning-rate schedules."""

from __future__ import annotations

from typing import Any

from pykeras3r._keras.catalog.stock import stock


@stock("optimizers.Adam")
def optimizer_adam(
    learning_rate: Any = 0.001,
    beta_1: float = 0.9,
    beta_2: float = 0.999,
    epsilon: float = 1e-07,
    amsgrad: bool = False,
    weight_decay: float | None = None,
    clipnorm: float | None = None,
    clipvalue: float | None = None,
    global_clipnorm: float | None = None,
    use_ema: bool = False,
    ema_momentum: float = 0.99,
    ema_overwrite_frequency: int | None = None,
    name: str = "adam",
    *,
    loss_scale_factor: int | None = None,
    gradient_accumulation_steps: int | None = None,
    **kwargs: Any,
) -> Any:
    """Make an Adam optimizer."""


@stock("optimizers.AdamW")
def optimizer_adam_w(
    learning_rate: Any = 0.001,
    weight_decay: float | None = 0.004,
    beta_1: float = 0.9,
    beta_2: float = 0.999,
    epsilon: float = 1e-07,
    amsgrad: bool = False,
    clipnorm: float | None = None,
    clipvalue: float | None = None,
    global_clipnorm: float | None = None,
    use_ema: bool = False,
    ema_momentum: float = 0.99,
    ema_overwrite_frequency: int | None = None,
    name: str = "adamw",
    *,
    loss_scale_factor: int | None = None,
    gradient_accumulation_steps: int | None = None,
    **kwargs: Any,
) -> Any:
    """Make an Adam optimizer with decoupled weight decay."""


@stock("optimizers.RMSprop")
def optimizer_rmsprop(
    learning_rate: Any = 0.001,
    rho: float = 0.9,
    momentum: float = 0,
    epsilon: float = 1e-07,
    centered: bool = False,
    weight_decay: float | None = None,
    clipnorm: float | None = None,
    clipvalue: float | None = None,
    global_clipnorm: float | None = None,
    use_ema: bool = False,
    ema_momentum: float = 0.99,
    ema_overwrite_frequency: int | None = None,
    name: str = "rmsprop",
    *,
    loss_scale_factor: int | None = None,
    gradient_accumulation_steps: int | None = None,
    **kwargs: Any,
) -> Any:
    """Make an RMSprop optimizer."""


@stock("optimizers.SGD")
def optimizer_sgd(
    learning_rate: Any = 0.01,
    momentum: float = 0,
    nesterov: bool = False,
    weight_decay: float | None = None,
    clipnorm: float | None = None,
    clipvalue: float | None = None,
    global_clipnorm: float | None = None,
    use_ema: bool = False,
    ema_momentum: float = 0.99,
    ema_overwrite_frequency: int | None = None,
    name: str = "SGD",
    *,
    loss_scale_factor: int | None = None,
    gradient_accumulation_steps: int | None = None,
    **kwargs: Any,
) -> Any:
    """Make a gradient descent optimizer, with optional momentum."""


@stock("optimizers.Adagrad")
def optimizer_adagrad(
    learning_rate: Any = 0.001,
    initial_accumulator_value: float = 0.1,
    epsilon: float = 1e-07,
    weight_decay: float | None = None,
    clipnorm: float | None = None,
    clipvalue: float | None = None,
    global_clipnorm: float | None = None,
    use_ema: bool = False,
    ema_momentum: float = 0.99,
    ema_overwrite_frequency: int | None = None,
    name: str = "adagrad",
    *,
    loss_scale_factor: int | None = None,
    gradient_accumulation_steps: int | None = None,
    **kwargs: Any,
) -> Any:
    """Make an Adagrad optimizer."""


@stock("optimizers.Nadam")
def optimizer_nadam(
    learning_rate: Any = 0.001,
    beta_1: float = 0.9,
    beta_2: float = 0.999,
    epsilon: float = 1e-07,
    weight_decay: float | None = None,
    clipnorm: float | None = None,
    clipvalue: float | None = None,
    global_clipnorm: float | None = None,
    use_ema: bool = False,
    ema_momentum: float = 0.99,
    ema_overwrite_frequency: int | None = None,
    name: str = "nadam",
    *,
    loss_scale_factor: int | None = None,
    gradient_accumulation_steps: int | None = None,
    **kwargs: Any,
) -> Any:
    """Make an Adam optimizer with Nesterov momentum."""


@stock("optimizers.schedules.CosineDecay")
def learning_rate_schedule_cosine_decay(
    initial_learning_rate: float,
    decay_steps: int,
    alpha: float = 0,
    name: str = "CosineDecay",
    warmup_target: float | None = None,
    warmup_steps: int = 0,
) -> Any:
    """Lower the learning rate along a cosine, after an optional warm-up."""


@stock("optimizers.schedules.ExponentialDecay")
def learning_rate_schedule_exponential_decay(
    initial_learning_rate: float,
    decay_steps: int,
    decay_rate: float,
    staircase: bool = False,
    name: str = "ExponentialDecay",
) -> Any:
    """Lower the learning rate by a constant factor."""
