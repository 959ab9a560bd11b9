import numpy as np
import pytest

import pykeras3r as k

X, Y = np.eye(4, dtype="float32"), [0, 1, 0, 1]


def stack():
    layers = [k.layer_dense(3, name="a"), k.layer_dense(2, name="b"), k.layer_dense(1, "sigmoid", name="c")]
    return k.keras_model_sequential([4], layers=layers)


def learning(model):
    return "".join(layer.name for layer in model.layers if layer.trainable_weights)


def changed_by_fit(model):
    before = k.get_weights(model)
    k.fit(model, X, Y)
    return [not np.array_equal(*pair) for pair in zip(before, k.get_weights(model), strict=True)]


def test_layers_are_chosen_as_in_keras3():
    model = stack()
    for choice, frozen in [
        ({}, "abc"),
        ({"from_": "b"}, "bc"),
        ({"to": 1}, "ab"),
        ({"from_": k.get_layer(model, "b"), "to": -2}, "b"),
        ({"which": ["a", -1]}, "ac"),
        ({"which": [False, True, False]}, "b"),
        ({"which": lambda layer: layer.units > 1}, "ab"),
        ({"which": []}, ""),
    ]:
        assert learning(model | k.unfreeze_weights(**choice)) == frozen
        assert set(learning(k.freeze_weights(model, **choice))) == set("abc") - set(frozen)
    assert learning(k.freeze_weights(model)) == ""
    k.get_layer(model, index=2) | k.unfreeze_weights()
    assert [w.shape for w in k.get_weights(model, trainable=True)] == [(2, 1), (1,)]
    assert len(k.as_keras_model(model).trainable_weights) == 2


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (k.freeze_weights(from_="d"), "`from_` must be one of the 3 layers 'a', 'b', 'c'.* 'd'"),
        (k.freeze_weights(2, 0), "`to` must be a layer that does not come before"),
        (k.freeze_weights(to=1, which="a"), "`which` must be left out"),
        (k.unfreeze_weights(which=[True]), "`which` must be true or false for each"),
        (k.get_layer(index=3), "`index` must be one of the 3 layers"),
        (k.get_layer(), "`name` or `index` must be given"),
        (k.set_weights([np.ones((4, 3))]), r"`weights` must be 6 arrays .* the shapes \[\(4, 3\)\]"),
    ],
)
def test_a_wrong_choice_is_named_and_changes_nothing(step, message):
    model = stack()
    with pytest.raises(k.Error, match=message):
        model | step
    assert learning(model) == "abc"


def test_a_nested_model_is_frozen_saved_and_then_tuned_without_compiling_again(keras, tmp_path):
    base = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3), keras.layers.Dense(2)], name="base")
    model = k.keras_model_sequential([4]) | k.freeze_weights(base) | k.layer_dense(1, "sigmoid") | k.compile()
    assert changed_by_fit(model) == [False] * 4 + [True] * 2
    k.unfreeze_weights(base, from_=-1)
    assert changed_by_fit(model) == [False] * 2 + [True] * 4

    model | k.unfreeze_weights(which="base") | k.save_model(tmp_path / "m.keras")
    loaded = k.load_model(tmp_path / "m.keras")
    assert [w.shape for w in k.get_weights(loaded, trainable=False)] == [(2, 1), (1,)]


def test_the_vectorizer_is_the_first_layer_and_weights_move_between_models(reviews):
    def network():
        vectorizer = k.text_vectorization(vocabulary=["a", "b"])
        layers = [vectorizer, k.layer_embedding(4, 2), k.layer_global_average_pooling_1d(), k.layer_dense(1)]
        return k.keras_model_sequential(layers=layers)

    first, second = network(), network()
    assert k.get_layer(first, index=0) is k.get_layer(first, "text_vectorization") is first.vectorizer
    k.get_layer(first, index=1) | k.set_weights(vectors := np.arange(8).reshape(4, 2))
    second | k.set_weights(k.get_weights(first))
    np.testing.assert_array_equal(k.get_weights(second)[0], vectors)
    assert k.get_weights(k.freeze_weights(first.vectorizer)) == []
    assert not (k.layer_dense(1) | k.freeze_weights()).keras_layer.trainable
    with pytest.raises(k.Error, match="no network layers"):
        k.freeze_weights(reviews)


def test_a_clone_has_new_weights_but_for_the_frozen(reviews):
    model = stack() | k.freeze_weights(to="a") | k.compile("adam")
    clone = k.clone_model(model, recursive=True)
    kernels = zip(k.get_weights(model)[::2], k.get_weights(clone)[::2], strict=True)
    assert [np.array_equal(*pair) for pair in kernels] == [True, False, False]
    assert (learning(clone), type(k.as_keras_model(clone).optimizer).__name__) == ("bc", "Adam")
    with pytest.raises(k.Error, match="`model` must be a network"):
        k.clone_model(reviews)


def test_a_layer_that_is_frozen_before_it_is_built_stays_so(tmp_path):
    model = k.keras_model_sequential([3, 2]) | k.freeze_weights(k.layer_multi_head_attention(1, 2))
    model | k.layer_flatten() | k.layer_dense(1, use_bias=False) | k.save_model(tmp_path / "m.keras")
    for same in (model, k.load_model(tmp_path / "m.keras")):
        assert [weights.shape for weights in k.get_weights(same, trainable=True)] == [(6, 1)]
