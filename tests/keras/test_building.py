import inspect

import numpy as np
import pytest

import pykeras3r as k


def test_pipes_calls_and_stacks_build_the_same_network(keras):
    def inputs():
        return k.keras_input(shape=(3,))

    a, b = inputs(), inputs()
    models = [
        k.keras_model(a, a | (k.layer_dense(4) | k.layer_dense(1))),
        k.keras_model(b, k.layer_dense(1)(k.layer_dense(b, 4))),
        k.keras_model_sequential((3,)) | keras.layers.Dense(4) | k.layer_dense(1),
        k.keras_model_sequential([inputs(), k.layer_dense(4), keras.layers.Dense(1)]),
        keras.Sequential([keras.Input((3,)), keras.layers.Dense(4), keras.layers.Dense(1)]),
    ]
    assert [k.count_params(model) for model in models] == [21] * 5


def test_the_parameters_of_the_reference_networks(capsys):
    def stack(*layers):
        return k.keras_model_sequential(layers=[*layers, k.layer_dense(1, "sigmoid")])

    def both_ways(units, **options):
        return k.layer_bidirectional(k.layer_lstm(units, **options))

    convolutions = [k.layer_conv_1d(128, 7, strides=3) for _ in range(2)]
    convnet = stack(
        k.layer_embedding(20000, 128), *convolutions, k.layer_global_max_pooling_1d(), k.layer_dense(128)
    )
    k.summary(convnet)
    assert "Total parameters: 2,806,273" in capsys.readouterr().out
    one = stack(k.layer_embedding(8185, 64), both_ways(64), k.layer_dense(64))
    assert k.count_params(one) == 523_840 + 66_048 + 8_256 + 65
    two = stack(
        k.layer_embedding(8185, 64), both_ways(64, return_sequences=True), both_ways(32), k.layer_dense(64)
    )
    assert k.count_params(two) == 523_840 + 66_048 + 41_216 + 4_160 + 65
    bag = stack(k.layer_bag_of_words(5000, "multi_hot", False), k.layer_dense(32), k.layer_dense(32))
    assert k.count_params(bag) == 161_121


def required(function, tmp_path):
    values = {"activation": "relu", "target_shape": (-1,), "schedule": max, "layer": k.layer_lstm(2)}
    values |= dict.fromkeys(["filepath", "filename", "backup_dir"], str(tmp_path / "a.keras"))
    values |= dict.fromkeys(["rate", "stddev", "initial_learning_rate", "decay_rate"], 0.5)
    parameters = inspect.signature(function).parameters.values()
    needed = [
        p.name for p in parameters if p.default is p.empty and p.name not in ("object", "inputs", "kwargs")
    ]
    return {name: values.get(name, 2) for name in needed}


FAMILIES = ("layer_", "optimizer_", "loss_", "metric_", "regularizer_", "callback_", "learning_rate_")
NOT_STOCK = ("layer_bag_of_words", "layer_input", "layer_text_vectorization")
TABLE = [name for name in k.__all__ if name.startswith(FAMILIES) and name not in NOT_STOCK]


@pytest.mark.parametrize("name", TABLE)
def test_each_row_of_the_table_has_the_arguments_and_defaults_of_keras(name, tmp_path):
    function = getattr(k, name)
    given = required(function, tmp_path)
    defaults = {
        p.name: p.default for p in inspect.signature(function).parameters.values() if p.default is not p.empty
    }
    made = [function(**given), function(**defaults, **given)]
    first, second = (getattr(one, "keras_layer", one) for one in made)
    assert type(first).__module__.startswith("keras.")
    if hasattr(first, "get_config") and "layer" not in given:
        assert first.get_config() | {"name": "", "seed": 0} == second.get_config() | {"name": "", "seed": 0}


def test_a_loss_can_score_at_once():
    assert k.loss_binary_crossentropy([[1.0]], [[0.5]]) == pytest.approx(np.log(2))


def test_what_cannot_be_saved_is_refused_when_it_is_made(keras):
    class Custom(keras.layers.Dense):
        pass

    inputs = k.keras_input((3,))
    for layer in (keras.layers.Lambda(lambda x: x), Custom(1), keras.layers.Dense(1, activation=lambda x: x)):
        with pytest.raises(ValueError, match=r"cannot be saved.*layer_dense"):
            inputs | layer
    with pytest.raises(ValueError, match='activation="relu"'):
        k.layer_dense(1, activation=lambda x: x)
    with pytest.raises(ValueError, match="`loss` cannot be saved"):
        k.keras_model(inputs, inputs | k.layer_dense(1)) | k.compile(loss=lambda a, b: a - b)


def test_mistakes_in_the_graph_are_named(text_model):
    with pytest.raises(ValueError, match="vocabulary has 300 ids, but the embedding only 299"):
        text_model(lambda x: x | k.layer_embedding(299, 2) | k.layer_global_max_pooling_1d())
    with pytest.raises(ValueError, match="Token ids need layer_embedding"):
        text_model(lambda x: x | k.layer_dense(1), length=5)
    with pytest.raises(ValueError, match="Put a vectorizer after the string input"):
        k.keras_input((1,), dtype="string") | k.layer_embedding(9, 2)
    with pytest.raises(ValueError, match="`units` must be a whole number"):
        k.layer_dense(2.5)
    with pytest.raises(ValueError, match="`stateful` must be false"):
        k.layer_lstm(2, stateful=True)
    with pytest.raises(ValueError, match="must be the keras_input"):
        k.keras_model(k.keras_input((3,)), k.keras_input((3,)) | k.layer_dense(1))


def test_a_vectorizer_may_be_adapted_after_it_is_stacked_but_not_after_fit(sample):
    vectorizer = k.text_vectorization(50, output_mode="count")
    model = k.keras_model_sequential() | vectorizer | k.layer_dense(1, "sigmoid") | k.compile()
    with pytest.raises(ValueError, match="never adapted"):
        k.fit(model, *sample)
    k.adapt(vectorizer, sample[0])
    k.fit(model, *sample)
    with pytest.raises(ValueError, match="change the ids that a trained model has learned"):
        k.adapt(vectorizer, ["other words"])


def test_a_bag_in_a_model_counts_as_the_layer_does_alone(keras, text_model, sample):
    bag = k.layer_bag_of_words(300, drop_padding=False)
    model = text_model(lambda x: x | bag | k.layer_dense(2), length=20)
    expected = keras.ops.convert_to_numpy(k.as_keras_model(model)(bag(model.vectorizer(sample[0]))))
    np.testing.assert_allclose(k.predict(model, sample[0]), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda: k.layer_dense(0), "units"),
        (lambda: k.layer_dense(2, "nope"), "nope"),
        (lambda: k.layer_dropout(2), "rate"),
        (lambda: k.callback_model_checkpoint("a.txt"), "a.txt"),
        (lambda: k.keras_model_sequential((2,)) | k.layer_dense(1) | k.compile(optimizer=3), "3"),
        (lambda: k.keras_input((2,), dtype="nope"), "nope"),
        (lambda: k.op_expand_dims([1, 2], 7), "axis"),
        (lambda: k.pad_sequences([[1]], value="a"), "value"),
        (lambda: k.load_model(__file__, custom_objects=3), "custom_objects"),
    ],
)
def test_a_wrong_argument_is_an_error_of_the_package(mistake, named):
    with pytest.raises(k.Error, match=named):
        mistake()
