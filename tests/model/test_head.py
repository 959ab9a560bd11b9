import numpy as np
import pytest

import pykeras3r as k

X = np.eye(2, dtype=np.float32)[[0, 1] * 8]
Y = ["no", "yes"] * 8
LOSSES = {
    "hinge": lambda: "hinge",
    "crossentropy": lambda: "binary_crossentropy",
    "logits": lambda: k.loss_binary_crossentropy(from_logits=True),
    "divergence": lambda: "kl_divergence",
    "cosine": lambda: "cosine_similarity",
}
ACCEPTED = {
    "hinge": ("linear", "tanh", "softsign", "elu", "sigmoid"),
    "crossentropy": ("sigmoid", "hard_sigmoid", "elu"),
    "logits": ("linear", "tanh", "softsign", "elu", "sigmoid", "hard_sigmoid"),
}


def network(activation, loss):
    layer = k.layer_dense(1, activation, kernel_initializer="zeros", bias_initializer="ones")
    return k.keras_model_sequential((2,)) | layer | k.compile(k.optimizer_adam(0.1), LOSSES[loss]())


@pytest.mark.parametrize("loss", ACCEPTED)
def test_each_accepted_pair_gives_the_right_class_and_a_probability(keras, tmp_path, loss):
    for activation in ACCEPTED[loss]:
        model = network(activation, loss)
        low, high = (0.1, 3) if (activation, loss) == ("elu", "crossentropy") else (-0.4, 0.4)
        k.as_keras_model(model).set_weights([np.array([[low], [high]]), np.zeros(1)])
        k.save_model(model, tmp_path / "a.keras")
        for same in (model, k.load_model(tmp_path / "a.keras", compile=False)):
            result = k.classify(same, X[:2])
            assert result["label"].tolist() == [0, 1], activation
            assert result["probability"].between(0.5, 1).all(), activation


def test_tanh_learns_with_the_hinge_loss_and_accuracy_agrees():
    model = k.compile(network("tanh", "hinge"), k.optimizer_adam(0.1), "hinge", "accuracy")
    k.fit(model, X, Y, epochs=40, verbose=0)
    assert k.classify(model, X)["label"].tolist() == Y
    assert k.classify(model, X)["probability"].between(0.9, 1).all()
    assert k.evaluate(model, X, Y)["accuracy"] == 1


@pytest.mark.parametrize(
    ("activation", "loss"),
    [("relu", "hinge"), ("softplus", "logits"), ("softplus", "crossentropy"), ("softsign", "crossentropy"),
     ("log_softmax", "logits"), ("sigmoid", "divergence"), ("sigmoid", "cosine")],
)  # fmt: skip
def test_pairs_that_cannot_tell_two_classes_apart_are_refused(activation, loss):
    with pytest.raises(ValueError, match=r"activation"):
        network(activation, loss)
