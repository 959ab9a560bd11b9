"""Convolution, pooling, recurrent and attention layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pykeras3r._keras.catalog.stock import stock_layer


@stock_layer("Conv1D")
def layer_conv_1d(
    filters: int,
    kernel_size: int,
    strides: int = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: int = 1,
    groups: int = 1,
    activation: str | None = None,
    use_bias: bool = True,
    kernel_initializer: Any = "glorot_uniform",
    bias_initializer: Any = "zeros",
    kernel_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    bias_constraint: Any = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Slide learned filters along the sequence."""


@stock_layer("SeparableConv1D")
def layer_separable_conv_1d(
    filters: int,
    kernel_size: int,
    strides: int = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: int = 1,
    depth_multiplier: int = 1,
    activation: str | None = None,
    use_bias: bool = True,
    depthwise_initializer: Any = "glorot_uniform",
    pointwise_initializer: Any = "glorot_uniform",
    bias_initializer: Any = "zeros",
    depthwise_regularizer: Any = None,
    pointwise_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    depthwise_constraint: Any = None,
    pointwise_constraint: Any = None,
    bias_constraint: Any = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Slide a filter along each feature, then mix the features."""


@stock_layer("MaxPooling1D")
def layer_max_pooling_1d(
    pool_size: int = 2,
    strides: int | None = None,
    padding: str = "valid",
    data_format: str | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Keep each feature's largest value in each window."""


@stock_layer("AveragePooling1D")
def layer_average_pooling_1d(
    pool_size: int,
    strides: int | None = None,
    padding: str = "valid",
    data_format: str | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Average each feature over each window."""


@stock_layer("GlobalMaxPooling1D")
def layer_global_max_pooling_1d(
    data_format: str | None = None, keepdims: bool = False, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Keep each feature's largest value in the whole text."""


@stock_layer("GlobalAveragePooling1D")
def layer_global_average_pooling_1d(
    data_format: str | None = None, keepdims: bool = False, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Average each feature over the whole text."""


@stock_layer("LSTM")
def layer_lstm(
    units: int,
    activation: str | None = "tanh",
    recurrent_activation: str | None = "sigmoid",
    use_bias: bool = True,
    kernel_initializer: Any = "glorot_uniform",
    recurrent_initializer: Any = "orthogonal",
    bias_initializer: Any = "zeros",
    unit_forget_bias: bool = True,
    kernel_regularizer: Any = None,
    recurrent_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    recurrent_constraint: Any = None,
    bias_constraint: Any = None,
    dropout: float = 0,
    recurrent_dropout: float = 0,
    seed: int | None = None,
    return_sequences: bool = False,
    return_state: bool = False,
    go_backwards: bool = False,
    stateful: bool = False,
    unroll: bool = False,
    use_cudnn: str | bool = "auto",
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Read the sequence with long short-term memory."""


@stock_layer("GRU")
def layer_gru(
    units: int,
    activation: str | None = "tanh",
    recurrent_activation: str | None = "sigmoid",
    use_bias: bool = True,
    kernel_initializer: Any = "glorot_uniform",
    recurrent_initializer: Any = "orthogonal",
    bias_initializer: Any = "zeros",
    kernel_regularizer: Any = None,
    recurrent_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    recurrent_constraint: Any = None,
    bias_constraint: Any = None,
    dropout: float = 0,
    recurrent_dropout: float = 0,
    seed: int | None = None,
    return_sequences: bool = False,
    return_state: bool = False,
    go_backwards: bool = False,
    stateful: bool = False,
    unroll: bool = False,
    reset_after: bool = True,
    use_cudnn: str | bool = "auto",
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Read the sequence with gated recurrent units."""


@stock_layer("SimpleRNN")
def layer_simple_rnn(
    units: int,
    activation: str | None = "tanh",
    use_bias: bool = True,
    kernel_initializer: Any = "glorot_uniform",
    recurrent_initializer: Any = "orthogonal",
    bias_initializer: Any = "zeros",
    kernel_regularizer: Any = None,
    recurrent_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    recurrent_constraint: Any = None,
    bias_constraint: Any = None,
    dropout: float = 0,
    recurrent_dropout: float = 0,
    return_sequences: bool = False,
    return_state: bool = False,
    go_backwards: bool = False,
    stateful: bool = False,
    unroll: bool = False,
    seed: int | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Read the sequence with a plain recurrent layer."""


@stock_layer("Bidirectional")
def layer_bidirectional(
    layer: Any,
    merge_mode: str = "concat",
    weights: Any = None,
    backward_layer: Any = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Run a recurrent layer forwards and backwards."""


@stock_layer("TimeDistributed")
def layer_time_distributed(layer: Any, *, name: str | None = None, **kwargs: Any) -> Any:
    """Apply a layer at each position."""


@stock_layer("Attention")
def layer_attention(
    use_scale: bool = False,
    score_mode: str = "dot",
    dropout: float = 0,
    seed: int | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Attend by dot products. A single input attends to itself."""


@stock_layer("AdditiveAttention")
def layer_additive_attention(
    use_scale: bool = True, dropout: float = 0, *, name: str | None = None, **kwargs: Any
) -> Any:
    """Attend by sums. A single input attends to itself."""


@stock_layer("MultiHeadAttention", "inputs")
def layer_multi_head_attention(
    num_heads: int,
    key_dim: int,
    value_dim: int | None = None,
    dropout: float = 0,
    use_bias: bool = True,
    output_shape: Sequence[int | None] | None = None,
    attention_axes: Any = None,
    flash_attention: Any = None,
    kernel_initializer: Any = "glorot_uniform",
    bias_initializer: Any = "zeros",
    kernel_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    bias_constraint: Any = None,
    seed: int | None = None,
    *,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Attend with several learned heads. A single input attends to itself."""
