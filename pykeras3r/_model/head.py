"""What a predictor's outputs mean, which follows from its last activation and its loss."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pykeras3r._core.errors import InputError

# Other layers, such as an average of branches, give what the loss takes.
_PROBABILITIES = ("sigmoid", "softmax", "hard_sigmoid", "sparse_sigmoid", "sparsemax")
_BETWEEN_ONES = ("tanh", "hard_tanh", "softsign")
_SCORES = ("linear", "log_softmax", *_BETWEEN_ONES)
_ONE_SIDED = ("relu", "relu6", "softplus", "sparse_plus", "squareplus", "exponential", "log_sigmoid")

_REGRESSION_LOSSES = ("mean_", "huber", "log_cosh", "poisson")
_AMONG_UNITS = ("softmax", "sparsemax", "categorical", "cosine", "divergence")  # these compare the units


def activate(logits: np.ndarray, activation: str) -> np.ndarray:
    if activation == "sigmoid":
        return 1 / (1 + np.exp(np.minimum(-logits, 80)))
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def cross_entropy(logits: np.ndarray, targets: np.ndarray, activation: str) -> np.ndarray:
    """Each row's loss. `targets` says of each unit whether it is right."""
    if activation == "sigmoid":
        return np.logaddexp(0, np.where(targets, -logits, logits)).sum(1)
    shifted = logits - logits.max(1, keepdims=True)
    return np.log(np.exp(shifted).sum(1)) - shifted[targets]


@dataclass(frozen=True)
class Head:
    units: int
    activation: str
    loss: str | None = None
    from_logits: bool = False

    @property
    def gives_logits(self) -> bool:
        """Whether the outputs are scores that turn from no to yes at 0."""
        return self.activation in _SCORES or (self._takes_scores and self.activation not in _PROBABILITIES)

    @property
    def is_regression(self) -> bool:
        return self.activation not in _PROBABILITIES and (self.loss or "").startswith(_REGRESSION_LOSSES)

    @property
    def classes(self) -> int:
        return max(self.units, 2)

    @property
    def _takes_scores(self) -> bool:
        return self.from_logits or "hinge" in (self.loss or "")

    def check(self) -> None:
        """Refuse the pairs of output and loss that train without complaint and learn nothing."""
        loss = self.loss or ""
        for part in (self.activation, loss):
            if self.units == 1 and any(word in part for word in _AMONG_UNITS):
                raise InputError(
                    f"An output of 1 unit cannot work with {part}. "
                    'Use `activation="sigmoid"` and `loss="binary_crossentropy"`, or a unit for each class.'
                )
        takes_probabilities = not (self._takes_scores or self.is_regression or "cosine" in loss)
        if takes_probabilities and self.activation in _SCORES + _ONE_SIDED:
            wanted = "sigmoid" if "binary" in loss or self.units == 1 else "softmax"
            other_fix = f", or use `loss_{loss}(from_logits=True)`" * ("crossentropy" in loss)
            raise InputError(
                f"The loss {loss} takes probabilities, but the output's activation is {self.activation}. "
                f'Give the last layer `activation="{wanted}"`{other_fix}.'
            )
        if self._takes_scores and self.activation in _ONE_SIDED and "categorical" not in loss:
            raise InputError(
                f"The loss {loss} takes scores on both sides of 0, which the activation {self.activation} "
                "cannot give. Leave out the last layer's `activation`."
            )

    def probabilities(self, outputs: np.ndarray, multi_label: bool) -> np.ndarray:
        """A column for each class."""
        yes_or_no = multi_label or self.units == 1
        if yes_or_no and self.activation in _BETWEEN_ONES and not self.from_logits:
            outputs = (1 + outputs) / 2
        elif self.gives_logits:
            outputs = activate(outputs, "sigmoid" if yes_or_no else "softmax")
        elif self.activation not in _PROBABILITIES:
            outputs = outputs.clip(0, 1)  # as the losses do
        return np.hstack([1 - outputs, outputs]) if self.units == 1 and not multi_label else outputs
