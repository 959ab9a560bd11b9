"""Networks of several named inputs."""

import numpy as np
import pytest

import pykeras3r as k


@pytest.fixture(scope="module")
def table(make_tickets):
    table = make_tickets(200).dropna(subset="amount")
    return table.assign(amount=np.abs(np.log(table["amount"]) - 4), level=np.arange(len(table)) % 3)


@pytest.fixture(scope="module")
def network(table):
    """Two texts share a vectorizer and an embedding. Beside them are a number, an id and a bag."""
    k.set_random_seed(0)
    subject, body, tier = (k.keras_input(dtype="string", name=name) for name in ("subject", "body", "tier"))
    amount, level = k.keras_input((1,), name="amount"), k.keras_input((1,), dtype="int32", name="level")
    words = k.text_vectorization(output_sequence_length=12) | k.adapt([*table["subject"], *table["body"]])
    tiers = k.text_vectorization(split=None, output_mode="multi_hot") | k.adapt(table["tier"].dropna())
    embedding = k.layer_embedding(words.size, 8)
    branches = [text | words | embedding | k.layer_global_average_pooling_1d() for text in (subject, body)]
    branches += [tier | tiers, amount, level | k.layer_embedding(3, 2) | k.layer_flatten()]
    outputs = branches | k.layer_concatenate() | k.layer_dense(5, "softmax")
    model = k.keras_model([amount, subject, body, level, tier], outputs)
    model | k.compile(k.optimizer_adam(0.1), metrics="accuracy")
    return k.fit(model, table, label="team", epochs=12, verbose=0).model


def test_it_learns_and_answers_as_its_stock_network_does(network, table, keras):
    assert k.evaluate(network, table, label="team")["accuracy"] > 0.9
    rows = table[:9]
    words, _, tiers = (k.get_layer(network, index=index) for index in range(3))
    numbers = [
        rows[["amount"]],
        words(rows["subject"]),
        words(rows["body"]),
        rows[["level"]],
        tiers(rows["tier"]),
    ]
    expected = keras.ops.convert_to_numpy(k.as_keras_model(network)([np.array(x) for x in numbers]))
    np.testing.assert_allclose(k.predict(network, rows.iloc[:, ::-1]), expected, atol=1e-5)
    np.testing.assert_allclose(k.predict(network, rows.to_dict("list")), expected, atol=1e-5)
    np.testing.assert_allclose(k.predict(network, rows.iloc[0].to_dict()), expected[:1], atol=1e-5)


def test_its_file_takes_a_row_without_one_of_its_texts(network, table, tmp_path):
    rows = table[:9].assign(subject=None)
    k.save_model(network, tmp_path / "a.keras")
    expected = k.predict(network, rows)
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(k.predict(k.load_model(tmp_path / "a.keras"), rows), expected, atol=1e-6)
    assert k.predict(network, rows[:0]).shape == (0, 5)


def test_it_is_explained_by_column(network, table):
    weights = k.explain_text(network, table.query("tier == 'gold'")[:1], label="concierge")
    assert set(weights["column"]) == set(network.columns)
    assert weights.loc[weights["weight"].idxmax(), "word"] == "gold"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"amount": None}, "a number in every row of the column 'amount'"),
        ({"level": 3}, "from 0 to 2 in every row of the column 'level'. Received: 3"),
    ],
)
def test_a_wrong_number_is_named(network, table, change, message):
    with pytest.raises(ValueError, match=message):
        k.predict(network, table.assign(**change))


@pytest.mark.parametrize(
    ("name", "shape", "length", "message"),
    [
        (None, 1, 5, "named after different columns"),
        ("n", 2, 5, "'n' must be"),
        ("n", 1, None, "'t' must be"),
    ],
)
def test_inputs_that_no_table_can_give_are_refused(name, shape, length, message):
    text, number = k.keras_input(dtype="string", name="t"), k.keras_input((shape,), name=name)
    ids = text | k.text_vectorization(vocabulary=["a"], output_sequence_length=length)
    pooled = ids | k.layer_embedding(3, 2) | k.layer_global_max_pooling_1d()
    outputs = [pooled, number] | k.layer_concatenate() | k.layer_dense(1)
    with pytest.raises(ValueError, match=message):
        k.keras_model([text, number], outputs)
    with pytest.raises(ValueError, match="or all of them"):
        k.keras_model(text, outputs)
