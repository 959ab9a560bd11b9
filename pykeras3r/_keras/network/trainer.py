"""The Keras model that computes for a network. It has the network's layers, and metrics of its own."""

from __future__ import annotations

from typing import Any

import keras

from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.graph import walk


class Trainer(keras.Model):
    def __init__(self, network: keras.Model) -> None:
        super().__init__(name=network.name, dtype="float32", autocast=False)  # each layer casts for itself
        self.network = network
        self.built = True

    def call(self, inputs: Any, training: bool = False) -> Any:
        """Layer by layer, since the network's own input would insist on its full width."""
        if len(self.network.inputs) > 1 and not keras.tree.is_nested(inputs):
            inputs = self._unpacked(inputs)
        with quiet_masks():
            return walk(self.network, self.call_layer, inputs)

    def _unpacked(self, rows: Any) -> list[Any]:
        parts, start = [], 0
        for tensor in self.network.inputs:
            parts.append(keras.ops.cast(rows[:, start : (start := start + tensor.shape[1])], tensor.dtype))
        return parts

    def call_layer(self, layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
        return layer(*args, **kwargs)

    def reset_metrics(self) -> None:
        """Not when Keras asks, which is before every batch: our scores run over many."""

    def start_scores(self) -> None:
        super().reset_metrics()

    def train_step(self, *arguments: Any) -> Any:
        if keras.backend.backend() != "tensorflow":
            return super().train_step(*arguments)
        import tensorflow as tf

        x, y, weights = keras.utils.unpack_x_y_sample_weight(*arguments)
        with tf.GradientTape() as tape:
            outputs = self(x, training=True)
            loss = self.compute_loss(x, y, outputs, weights)
            scaled = self.optimizer.scale_loss(loss)
        next(metric for metric in self.metrics if metric.name == "loss").update_state(loss, tf.shape(y)[0])
        if self.trainable_weights:
            self.apply_gradients(tape.gradient(scaled, self.trainable_weights))
        return self.compute_metrics(x, y, outputs, weights)

    def apply_gradients(self, gradients: list[Any]) -> None:
        self.optimizer.apply_gradients(zip(map(summed, gradients), self.trainable_weights, strict=True))


def summed(gradient: Any) -> Any:
    """TensorFlow keeps each use of an embedding's row apart, and Keras would square or clip each alone.

    The step would then differ from the other backends', and depend on the amount of padding.
    """
    import tensorflow as tf

    return gradient if gradient is None else tf.convert_to_tensor(gradient)
