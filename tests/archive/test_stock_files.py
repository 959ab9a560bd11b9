"""Files and live models of stock Keras, compared with stock Keras."""

import numpy as np
import pytest

import pykeras3r as k

tf = pytest.importorskip("tensorflow")

TEXTS = ["A fine film", "a DULL,<br />dull film!", "fine acting and a fine end", "CAFÉ café 好吃 😀", "dull"]
PROBES = [*TEXTS, "never seen", "Film\u00a0film \t fine"]

pytestmark = pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")


@pytest.fixture(autouse=True)
def _stock_keras_takes_strings(keras):
    if keras.backend.backend() != "tensorflow":
        pytest.skip("stock Keras takes strings on TensorFlow only")


@pytest.fixture
def adapted(keras):
    def make(texts=TEXTS, **options):
        layer = keras.layers.TextVectorization(**options)
        if "vocabulary" not in options:
            layer.adapt(texts)
        return layer

    return make


@pytest.fixture
def stack(keras):
    def make(vectorizer, *layers):
        if not layers and vectorizer.get_config()["output_mode"] == "int":
            layers = keras.layers.Embedding(60, 3), keras.layers.GlobalAveragePooling1D()
        start = keras.Input((1,), dtype="string")
        return keras.Sequential([start, vectorizer, *layers, keras.layers.Dense(1, "sigmoid")])

    return make


@pytest.fixture
def saved(tmp_path):
    def save(model):
        model.save(tmp_path / "stock.keras")
        return tmp_path / "stock.keras"

    return save


def assert_same(model, stock, texts=PROBES):
    np.testing.assert_allclose(k.predict(model, texts), stock(tf.constant(texts)[:, None]), atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"output_sequence_length": 4},
        {"output_sequence_length": 9, "ngrams": (2, 1), "standardize": "lower", "max_tokens": 9},
        {"output_sequence_length": 4, "vocabulary": ["", "[UNK]", "fine", "dull"]},
        {"output_mode": "multi_hot", "vocabulary": np.array([b"fine", b"dull"], object)},
        {"output_mode": "count", "ngrams": 2, "max_tokens": 50, "pad_to_max_tokens": True},
        {"output_mode": "tf_idf", "standardize": None},
        {"output_mode": "tf_idf", "max_tokens": 50, "pad_to_max_tokens": True},
        {"output_mode": "tf_idf", "vocabulary": ["fine", "dull"], "idf_weights": [0.5, 2.0]},
        {"output_mode": "one_hot", "split": None},
        {"output_mode": "count", "split": "character", "ngrams": 2, "texts": ["a\n\n b \r\n", *TEXTS]},
        {"output_mode": "count", "texts": ["a\u2028b c\x1cd", *TEXTS]},
    ],
    ids=str,
)
def test_every_output_mode_from_a_file_and_live(adapted, stack, saved, options):
    layer = adapted(**options)
    stock = stack(layer)
    model = k.load_model(saved(stock))
    assert k.get_vocabulary(model) == layer.get_vocabulary()
    assert_same(model, stock, PROBES + options.get("texts", []))
    np.testing.assert_equal(k.predict(stock, PROBES), k.predict(model, PROBES))


def test_a_functional_model_with_branches_and_masks(keras, adapted, saved):
    layers, inputs = keras.layers, keras.Input((), dtype="string")
    ids = adapted(output_sequence_length=8)(keras.ops.expand_dims(inputs, -1))
    x = layers.Embedding(60, 3, mask_zero=True)(ids)
    recurrent = layers.LSTM(2)(layers.LSTM(2, return_sequences=True)(x))
    averaged = layers.GlobalAveragePooling1D()(x, mask=keras.ops.not_equal(ids, 0))
    stock = keras.Model(inputs, layers.Dense(3)(layers.Concatenate()([recurrent, averaged])))
    np.testing.assert_allclose(
        k.predict(k.load_model(saved(stock)), PROBES), stock(tf.constant(PROBES)), atol=1e-6
    )


def test_nested_models_whose_layers_share_names(keras, adapted, saved, tmp_path):
    layers = keras.layers
    front = keras.Sequential([adapted(), layers.Embedding(60, 3, mask_zero=True, name="same")])
    back = keras.Sequential([layers.GRU(2), layers.Dense(1, "sigmoid", name="same")])
    inputs = keras.Input((1,), dtype="string")
    stock = keras.Model(inputs, back(front(inputs)))
    k.load_model(saved(stock)) | k.save_model(tmp_path / "ours.keras")
    model = k.load_model(tmp_path / "ours.keras")
    assert_same(model, stock)
    with pytest.raises(ValueError, match="would change the ids"):
        k.adapt(model.vectorizer, TEXTS)


def test_a_trained_model_is_evaluated_and_trained_further(keras, adapted, saved, tmp_path):
    stock = keras.Sequential([adapted(output_mode="count"), keras.layers.Dense(1)])
    stock.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))
    texts, labels = tf.constant(TEXTS), np.array([1, 0, 1, 1, 0])
    stock.train_on_batch(texts, labels)
    model = k.load_model(saved(stock))
    k.fit(model, TEXTS, labels, epochs=1, verbose=0) | k.save_model(tmp_path / "ours.keras")
    stock.train_on_batch(texts, labels)
    assert_same(k.load_model(tmp_path / "ours.keras"), stock)
    assert k.evaluate(model, TEXTS, labels)["loss"] == pytest.approx(stock.evaluate(texts, labels, verbose=0))


def test_a_numeric_network(keras, saved):
    stock, rows = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)]), np.eye(3)
    stock.compile("adam", "mse")
    np.testing.assert_allclose(k.predict(k.load_model(saved(stock)), rows), stock(rows), atol=1e-6)


def without_breaks(texts):
    return tf.strings.regex_replace(tf.strings.lower(texts), "<br />|[[:punct:]]", " ")


def test_a_stranded_cleaning_function_is_supplied(adapted, stack, saved, tmp_path):
    stock = stack(adapted(standardize=without_breaks, output_mode="count"))
    path = saved(stock)
    with pytest.raises(ValueError, match=r"stock\.keras.*'without_breaks'.*load_model\(path, standardize="):
        k.load_model(path)
    assert_same(stock, stock)
    assert_same(k.load_model(path, custom_objects={"without_breaks": without_breaks}), stock)
    assert_same(
        k.load_model(path, standardize=k.text_lower() | k.text_replace("<br />|[[:punct:]]", " ")), stock
    )
    k.load_model(path, standardize=without_breaks) | k.save_model(tmp_path / "ours.keras")
    assert_same(k.load_model(tmp_path / "ours.keras"), stock)
    with pytest.raises(ValueError, match="needs no `standardize`"):
        k.load_model(tmp_path / "ours.keras", standardize="lower")


@pytest.mark.parametrize("options", [{}, {"ngrams": 2}, {"split": "character", "ngrams": 2}], ids=str)
def test_a_cleaning_that_cannot_have_made_the_vocabulary_is_refused(adapted, stack, saved, options):
    def once(texts):  # "aabb" becomes "ab", which it would clean away
        return tf.strings.regex_replace(tf.strings.regex_replace(texts, "ab", ""), r"\s+", "_")

    for right, wrong in [
        (once, "lower"),
        (once, "strip_punctuation"),
        (without_breaks, k.text_replace(" |f", "")),
    ]:
        stock = stack(adapted([*TEXTS, "aabb"], standardize=right, output_mode="count", **options))
        path = saved(stock)
        assert_same(k.load_model(path, standardize=right), stock)
        with pytest.raises(ValueError, match=r"stock\.keras.*another cleaning than `standardize`"):
            k.load_model(path, standardize=wrong)


def test_tokens_that_were_given_say_nothing_of_the_cleaning(adapted, stack, saved):
    options = {"standardize": without_breaks, "output_sequence_length": 4}
    extended = adapted(**options)
    extended.set_vocabulary([*extended.get_vocabulary(), "[MASK]", "<eos>"])
    for layer in (extended, adapted(vocabulary=["Fine!", "a"], **options)):
        stock = stack(layer)
        assert_same(k.load_model(saved(stock), standardize=without_breaks), stock)


@pytest.mark.filterwarnings("ignore:The object being serialized includes a `lambda`")
def test_a_lambda_in_the_file_is_replaced_and_never_run(adapted, stack, saved):
    stock = stack(adapted(standardize=lambda texts: tf.strings.lower(texts), output_mode="count"))
    with pytest.raises(ValueError, match=r"cleaning function \(lambda\)"):
        k.load_model(saved(stock))
    assert_same(k.load_model(saved(stock), standardize="lower"), stock)


def test_answers_that_would_depend_on_the_batch_need_a_length(adapted, stack, saved):
    stock = stack(adapted())
    with pytest.raises(ValueError, match=r"load_model\(path, output_sequence_length="):
        k.load_model(saved(stock))
    assert_same(k.load_model(saved(stock), output_sequence_length=6), stock)  # the longest of the probes


def test_ids_that_go_to_no_embedding(keras, adapted, stack, saved):
    stock = stack(adapted(), keras.layers.CategoryEncoding(60, "count"))
    with pytest.raises(ValueError, match="output_sequence_length"):
        k.load_model(saved(stock))
    with pytest.raises(ValueError, match="output_sequence_length"):
        k.predict(stock, PROBES)
    assert_same(k.load_model(saved(stock), output_sequence_length=6), stock)


def test_a_vocabulary_file_from_windows_and_a_cut_one(adapted, stack, saved, edited):
    texts = ["café crème brûlée", "a fine film"]
    stock = stack(adapted(texts, output_sequence_length=4))
    path, member = saved(stock), "assets/layers/text_vectorization/vocabulary.txt"
    windows = edited(path, member, lambda content: content.decode().replace("\n", "\r\n").encode("cp1252"))
    assert_same(k.load_model(windows), stock, texts)
    with pytest.raises(ValueError, match="is damaged: its vocabulary has 7 tokens instead of 8"):
        k.load_model(edited(path, member, lambda content: content.rpartition(b"\n")[0]))


def test_a_vocabulary_outside_the_file_is_not_read(adapted, stack, saved, edited, tmp_path):
    (tmp_path / "words.txt").write_text("fine\ndull")
    path = saved(stack(adapted(vocabulary=["fine", "dull"], output_mode="count")))
    outside = {"vocabulary": str(tmp_path / "words.txt")}
    path = edited(path, "config.json", lambda config: config["config"]["layers"][1]["config"].update(outside))
    with pytest.raises(ValueError, match="does not hold its vocabulary"):
        k.load_model(path)
    inside = saved(stack(adapted(output_mode="count", **outside)))
    assert k.get_vocabulary(k.load_model(inside)) == ["[UNK]", "fine", "dull"]


def test_what_has_no_counterpart_is_named(keras, adapted, stack, saved):
    inputs = keras.Input((1,), dtype="string")
    bags = [adapted(output_mode="count")(inputs) for _ in range(2)]
    for stock, named in [
        (keras.Model(inputs, keras.layers.Add()(bags)), "several TextVectorization layers"),
        (keras.Model(inputs, bags[0]), "only vectorizes"),
        (stack(adapted(output_mode="count", split=without_breaks)), "function"),
        (stack(adapted(output_mode="count"), keras.layers.Lambda(without_breaks, (3,))), "'Lambda'"),
    ]:
        with pytest.raises(ValueError, match=named):
            k.load_model(saved(stock))
        with pytest.raises(ValueError, match=named):
            k.predict(stock, TEXTS)


def test_a_live_layer_in_a_model_of_ours(keras, adapted):
    layer = adapted(output_mode="tf_idf", ngrams=2)
    model = k.keras_model_sequential() | layer | k.layer_dense(1)
    np.testing.assert_allclose(model.vectorizer(PROBES), layer(PROBES), atol=1e-6)
    with pytest.raises(ValueError, match="Adapt it first"):
        k.keras_model_sequential() | keras.layers.TextVectorization()


def test_opening_needs_no_tensorflow(adapted, stack, saved, run_python):
    pytest.importorskip("jax")
    stock = stack(adapted(output_mode="tf_idf"))
    code = """if True:
        import sys
        sys.modules["tensorflow"] = None
        import pykeras3r as k
        print(k.predict(k.load_model(sys.argv[1]), "a fine film").item())"""
    printed = run_python(code, saved(stock), KERAS_BACKEND="jax")
    assert float(printed) == pytest.approx(float(stock(tf.constant([["a fine film"]]))[0, 0]), abs=1e-6)
