"""Core, normalization, dropout and merging layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pykeras3r._core.checks import Position
from pykeras3r._keras.catalog.stock import stock_layer


@stock_layer("Dense")
def layer_dense(
    units: int,
    activation: str | None = None,
    use_bias: bool = True,
    kernel_initializer: Any = "glorot_uniform",
    bias_initializer: Any = "zeros",
    kernel_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    bias_constraint: Any = None,
    lora_rank: int | None = None,
    lora_alpha: int | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Connect every input to every unit."""


@stock_layer("Embedding")
def layer_embedding(
    input_dim: int,
    output_dim: int,
    embeddings_initializer: Any = "uniform",
    embeddings_regularizer: Any = None,
    embeddings_constraint: Any = None,
    mask_zero: bool | None = None,
    weights: Any = None,
    lora_rank: int | None = None,
    lora_alpha: int | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Give each token id a learned vector."""


@stock_layer("Masking")
def layer_masking(mask_value: float = 0, *, name: str | None = None, **kwargs: Any) -> Any:
    """Have later layers skip the positions whose features all have one value. Ids need no such layer."""


@stock_layer("Activation")
def layer_activation(activation: str, *, name: str | None = None, **kwargs: Any) -> Any:
    """Apply an activation function."""


@stock_layer("ReLU")
def layer_activation_relu(
    max_value: float | None = None,
    negative_slope: float = 0,
    threshold: float = 0,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Apply a rectifier, with an optional cap and slope."""


@stock_layer("LeakyReLU")
def layer_activation_leaky_relu(
    negative_slope: float = 0.3, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Apply a rectifier that lets a little of negative values through."""


@stock_layer("Flatten")
def layer_flatten(data_format: str | None = None, *, name: str | None = None, **kwargs: Any) -> Any:
    """Lay all of a row's values in one line. It needs a fixed sequence length."""


@stock_layer("Reshape")
def layer_reshape(target_shape: Sequence[int | None], *, name: str | None = None, **kwargs: Any) -> Any:
    """Give each row another shape."""


@stock_layer("BatchNormalization")
def layer_batch_normalization(
    axis: Position = -1,
    momentum: float = 0.99,
    epsilon: float = 0.001,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Any = "zeros",
    gamma_initializer: Any = "ones",
    moving_mean_initializer: Any = "zeros",
    moving_variance_initializer: Any = "ones",
    beta_regularizer: Any = None,
    gamma_regularizer: Any = None,
    beta_constraint: Any = None,
    gamma_constraint: Any = None,
    synchronized: bool = False,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Normalize each feature by its statistics over the training data."""


@stock_layer("LayerNormalization")
def layer_layer_normalization(
    axis: Position = -1,
    epsilon: float = 0.001,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Any = "zeros",
    gamma_initializer: Any = "ones",
    beta_regularizer: Any = None,
    gamma_regularizer: Any = None,
    beta_constraint: Any = None,
    gamma_constraint: Any = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Normalize the features of each position by their own statistics."""


@stock_layer("UnitNormalization")
def layer_unit_normalization(axis: Position = -1, *, name: str | None = None, **kwargs: Any) -> Any:
    """Scale each vector to length 1."""


@stock_layer("Dropout")
def layer_dropout(
    rate: float,
    noise_shape: Sequence[int | None] | None = None,
    seed: int | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Zero a random share of the values during training."""


@stock_layer("SpatialDropout1D")
def layer_spatial_dropout_1d(
    rate: float, seed: int | None = None, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Zero a random share of the features, at all positions, during training."""


@stock_layer("GaussianDropout")
def layer_gaussian_dropout(
    rate: float, seed: int | None = None, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Multiply by random noise during training."""


@stock_layer("GaussianNoise")
def layer_gaussian_noise(
    stddev: float, seed: int | None = None, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Add random noise during training."""


@stock_layer("Concatenate", "inputs")
def layer_concatenate(*, axis: Position = -1, name: str | None = None, **kwargs: Any) -> Any:
    """Join branches side by side."""


@stock_layer("Add", "inputs")
def layer_add(*, name: str | None = None, **kwargs: Any) -> Any:
    """Add branches."""


@stock_layer("Average", "inputs")
def layer_average(*, name: str | None = None, **kwargs: Any) -> Any:
    """Average branches."""


@stock_layer("Maximum", "inputs")
def layer_maximum(*, name: str | None = None, **kwargs: Any) -> Any:
    """Take the largest of the branches' values."""


@stock_layer("Minimum", "inputs")
def layer_minimum(*, name: str | None = None, **kwargs: Any) -> Any:
    """Take the smallest of the branches' values."""


@stock_layer("Multiply", "inputs")
def layer_multiply(*, name: str | None = None, **kwargs: Any) -> Any:
    """Multiply branches."""


@stock_layer("Subtract", "inputs")
def layer_subtract(*, name: str | None = None, **kwargs: Any) -> Any:
    """Subtract the second branch from the first."""
