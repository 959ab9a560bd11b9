"""A text's prediction depends on that text alone, and equals the stock network's on the padded text."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykeras3r as k

pytestmark = pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")


def embedding(mask_zero=None):
    return k.layer_embedding(300, 6, embeddings_initializer="he_normal", mask_zero=mask_zero)


def out():
    return k.layer_dense(2)


def branches(x):
    x = x | embedding()
    pooled = [
        x | k.layer_conv_1d(4, size, strides=size - 1) | k.layer_global_max_pooling_1d() for size in (3, 4)
    ]
    return pooled | k.layer_concatenate() | out()


def attention(x):
    x = x | embedding()
    x = x + (x | k.layer_multi_head_attention(2, 3)) | k.layer_layer_normalization() | k.layer_attention()
    return x | k.layer_global_average_pooling_1d() | out()


OPEN_ENDED = {
    "convolutions": lambda x: (
        x
        | embedding()
        | k.layer_conv_1d(4, 7, strides=3, activation="relu")
        | k.layer_conv_1d(4, 7, strides=3)
        | k.layer_global_max_pooling_1d()
        | out()
    ),
    "branches": branches,
    "average": lambda x: x | embedding() | k.layer_dropout(0.5) | k.layer_global_average_pooling_1d() | out(),
    "lstm": lambda x: x | embedding() | k.layer_lstm(3) | out(),
    "stacked": lambda x: (
        x
        | embedding()
        | k.layer_bidirectional(k.layer_lstm(3, return_sequences=True))
        | k.layer_bidirectional(k.layer_gru(2, recurrent_dropout=0.2))
        | out()
    ),
    "recurrent maximum": lambda x: (
        x | embedding(True) | k.layer_lstm(3, return_sequences=True) | k.layer_global_max_pooling_1d() | out()
    ),
    "attention": attention,
}
FIXED = {
    "flatten": lambda x: x | embedding() | k.layer_flatten() | out(),
    "unmasked": lambda x: x | embedding(False) | k.layer_lstm(3) | out(),
    "convolution and average": lambda x: (
        x | embedding() | k.layer_conv_1d(4, 3) | k.layer_global_average_pooling_1d() | out()
    ),
}


@pytest.fixture(scope="module")
def texts(sample):
    return [
        " ".join(" ".join(sample[0]).split()[start : start + start % 70 + 1]) for start in range(0, 600, 13)
    ]


def stock_outputs(keras, model, texts, width):
    ids = k.pad_sequences(model.vectorizer(texts), width, padding="post", truncating="post")
    return keras.ops.convert_to_numpy(k.as_keras_model(model)(ids))


@pytest.mark.parametrize(
    ("name", "length"),
    [*((name, None) for name in OPEN_ENDED), *((name, 50) for name in ["convolutions", "stacked", *FIXED])],
)
def test_answers_equal_the_stock_networks_in_any_batch(keras, text_model, texts, name, length):
    model = text_model((OPEN_ENDED | FIXED)[name], length)
    together = k.predict(model, texts * 4)[: len(texts)]  # enough ids for the quick ways of large batches
    np.testing.assert_allclose(together, stock_outputs(keras, model, texts, length or 150), atol=1e-5)
    np.testing.assert_allclose(k.predict(model, texts[::-1], batch_size=1)[::-1], together, atol=1e-5)
    assert np.isfinite(k.predict(model, ["", "!!!"])).all()


windows = st.tuples(
    st.sampled_from(["convolution", "dilated", "maximum", "average"]),
    st.integers(1, 4),
    st.integers(1, 3),
    st.sampled_from(["valid", "same", "causal"]),
)


@settings(max_examples=25)
@given(st.lists(windows, min_size=1, max_size=3), st.integers(100, 130))
def test_cutting_padding_is_exact_for_any_stack_of_windows(keras, text_model, texts, stack, length):
    def layers(x):
        x = x | embedding()
        for kind, size, stride, padding in stack:
            if kind in ("maximum", "average"):
                pool = k.layer_max_pooling_1d if kind == "maximum" else k.layer_average_pooling_1d
                x = x | pool(size, stride, padding.replace("causal", "same"))
            else:
                spacing = {"dilation_rate" if kind == "dilated" else "strides": stride}
                x = x | k.layer_conv_1d(6, size, padding=padding, **spacing)
        return x | k.layer_global_max_pooling_1d()

    model = text_model(layers, length)
    assert not model.core.predictor.network.padding.blocker
    expected = stock_outputs(keras, model, texts, length)
    for batch_size in (1, None):
        found = k.predict(model, texts * 4, batch_size=batch_size)
        np.testing.assert_allclose(found[: len(texts)], expected, atol=1e-5)


@pytest.mark.parametrize("name", ["unmasked", "convolution and average"])
def test_a_network_that_sees_all_padding_needs_the_length(text_model, name):
    with pytest.raises(ValueError, match=r"sees the padding.*output_sequence_length"):
        text_model(FIXED[name])


@pytest.mark.parametrize(("name", "masked"), [("lstm", True), ("average", True), ("convolutions", False)])
def test_padding_is_masked_if_every_layer_can(keras, text_model, name, masked):
    model = text_model(OPEN_ENDED[name])
    before = stock_outputs(keras, model, ["good"], 40)
    (vectors,) = model.layers[1].get_weights()
    vectors[0] = 9
    model.layers[1].set_weights([vectors])
    assert np.array_equal(stock_outputs(keras, model, ["good"], 40), before) == masked


def test_a_model_on_ids_keeps_the_length_that_it_learned_from():
    inputs = k.keras_input((None,), dtype="int32")
    model = k.keras_model(inputs, FIXED["convolution and average"](inputs)) | k.compile()
    k.fit(model, k.pad_sequences([[2, 3], [4]], 9, padding="post"), [0, 1])
    np.testing.assert_array_equal(k.predict(model, [[2, 3]]), k.predict(model, [[2, 3] + [0] * 20]))
    assert k.predict(model, [[2] * 12, [2, 3]])[1].tolist() == k.predict(model, [[2, 3]])[0].tolist()


def test_a_model_that_ends_in_a_sequence_is_masked_as_a_layer_of_another():
    ids, again = (k.keras_input((None,), dtype="int32") for _ in range(2))
    words = k.keras_model(ids, ids | embedding() | k.layer_dense(4))
    model = k.keras_model(again, again | words | k.layer_global_average_pooling_1d() | out())
    np.testing.assert_allclose(model([[2, 3], [4] * 30])[:1], model([[2, 3]]), atol=1e-6)


@pytest.mark.parametrize("length", [40, None])
@pytest.mark.parametrize(
    "middle",
    [
        lambda: k.layer_conv_1d(4, 3, activity_regularizer="l2") | k.layer_global_max_pooling_1d(),
        lambda: k.layer_dense(4, activity_regularizer="l1") | k.layer_global_average_pooling_1d(),
        lambda: (
            k.layer_multi_head_attention(1, 2, activity_regularizer="l2")
            | k.layer_global_average_pooling_1d()
        ),
    ],
    ids=["convolution", "masked", "attention"],
)
def test_a_penalty_on_activity_does_not_depend_on_the_batch_size(text_model, sample, middle, length):
    model = text_model(lambda x: x | embedding() | middle() | k.layer_dense(1), length) | k.compile()
    texts, labels = (column[::20] for column in sample)
    alone, together = (k.evaluate(model, texts, labels, batch_size=size)["loss"] for size in (1, 40))
    assert alone == pytest.approx(together, rel=1e-5)
