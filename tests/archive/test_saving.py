"""Save, drop the object, reload, compare."""

import copy
import errno
import os
import pickle
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import pykeras3r as k

TEXTS = ["A fine film", "a dull, dull film!", "fine acting\nand a fine end", "Café 好吃 😀", "", "dull"]
LABELS = ["good", "bad", "good", "good", "bad", "bad"]


@pytest.fixture(scope="module")
def reloaded(tmp_path_factory):
    path = tmp_path_factory.mktemp("round_trip") / "model.keras"

    def round_trip(model):
        k.save_model(model, path)
        return k.load_model(path)

    return round_trip


def on_ids(*layers, units=1, activation="sigmoid", **options):
    vectorizer = k.text_vectorization(**options) | k.adapt(TEXTS)
    return k.keras_model_sequential(
        layers=[vectorizer, k.layer_embedding(30, 4), *layers, k.layer_dense(units, activation)]
    )


@st.composite
def vectorizer_options(draw):
    split = draw(st.sampled_from(["whitespace", "character", None]))
    mode = draw(st.sampled_from(["int", "multi_hot", "count", "tf_idf"]))
    most = draw(st.none() | st.integers(3, 12))
    steps = [k.text_lower(), k.text_strip_html(), k.text_strip_accents(), k.text_replace("a(.)", r"\1é")]
    presets = [None, "lower", "strip_punctuation", "lower_and_strip_punctuation", k.text_truncate(9)]
    options = {
        "standardize": draw(st.sampled_from(presets) | st.lists(st.sampled_from(steps), max_size=3)),
        "ngrams": split and draw(st.sampled_from([None, 2, (1, 3), (2,)])),
        "pad_to_max_tokens": bool(most) and draw(st.booleans()),
        "unicode": draw(st.booleans()),
        "name": draw(st.sampled_from([None, "wörter"])),
        "ragged" if mode == "int" else "sparse": draw(st.booleans()),
        "output_sequence_length": draw(st.none() | st.integers(1, 9)) if mode == "int" else None,
    }
    return {"max_tokens": most, "split": split, "output_mode": mode, **options}


awkward_texts = st.lists(st.text('abA é\n\r\0\u2028\x85\u0301"\\好😀[]', max_size=12), max_size=5)


@settings(max_examples=30)
@given(vectorizer_options(), awkward_texts)
@example({"split": "character", "standardize": None}, ["a\nb\r\n\0", "\n\n"])
@example({"split": None, "standardize": None}, ["\0", "a\0", "a", "[UNK]"])
@example({"split": "subword", "max_tokens": 300, "standardize": None}, ["a\nb\0 好"])
def test_every_vectorizer_comes_back_unchanged(reloaded, options, texts):
    texts = [*texts, "b b b b"]
    vectorizer = k.text_vectorization(**options) | k.adapt(texts)
    model = k.keras_model_sequential() | vectorizer
    if options.get("output_mode", "int") == "int":
        model = model | k.layer_bag_of_words(300)
    again = reloaded(model | k.layer_dense(1)).vectorizer
    assert k.get_vocabulary(again) == k.get_vocabulary(vectorizer)
    assert (again.options, again.cleaning) == (vectorizer.options, vectorizer.cleaning)
    before, after = (each([*texts, *TEXTS]) for each in (vectorizer, again))
    np.testing.assert_equal(*(x.toarray() if hasattr(x, "toarray") else x for x in (before, after)))


def test_a_given_vocabulary_stays_given_and_an_unadapted_one_can_be_adapted_later(reloaded):
    def model(**options):
        layers = [k.text_vectorization(**options), k.layer_bag_of_words(30), k.layer_dense(1)]
        return reloaded(k.keras_model_sequential(layers=layers))

    with pytest.raises(ValueError, match="was given"):
        k.adapt(model(vocabulary=["fine", "dull"]).vectorizer, TEXTS)
    assert "dull" in k.get_vocabulary(k.adapt(model().vectorizer, TEXTS))


@pytest.mark.parametrize(
    "layers",
    [
        lambda: [
            k.layer_conv_1d(3, 2, kernel_regularizer=k.regularizer_l2(0.1)),
            k.layer_global_max_pooling_1d(),
        ],
        lambda: [k.layer_bidirectional(k.layer_lstm(2, return_sequences=True)), k.layer_gru(2)],
        lambda: [
            k.layer_multi_head_attention(2, 2),
            k.layer_global_average_pooling_1d(),
            k.layer_dropout(0.5),
        ],
    ],
    ids=["convolution", "masked recurrent", "attention"],
)
def test_networks_predict_the_same(reloaded, layers):
    model = on_ids(*layers())
    np.testing.assert_array_equal(k.predict(reloaded(model), TEXTS), k.predict(model, TEXTS))


def test_stock_layers_and_operations_of_every_family(keras, reloaded):
    layers, ones = keras.layers, keras.initializers.Constant(np.ones((5, 4)))
    inputs = keras.Input((6,), dtype="int32")
    x = layers.Embedding(5, 4, embeddings_initializer=ones, embeddings_constraint="max_norm")(inputs)
    x = layers.TimeDistributed(layers.Dense(4, layers.LeakyReLU()))(layers.PReLU()(x))
    x = layers.RNN([layers.GRUCell(2), layers.SimpleRNNCell(4)])(x) * 2 + keras.ops.mean(x[:, :2], 1)
    x = layers.Normalization(mean=1.0, variance=2.0)(layers.BatchNormalization()(x))
    x = layers.Dense(2, keras.ops.gelu, dtype="bfloat16")(x)
    model, ids = keras.Model(inputs, keras.ops.cast(x, "float32")), [[1, 2, 3, 4, 0, 0]]
    np.testing.assert_array_equal(k.predict(reloaded(model), ids), k.predict(model, ids))


def test_a_trained_model_inside_another_keeps_its_classes_and_its_ids(reloaded):
    vectorizer = k.text_vectorization(output_sequence_length=6) | k.adapt(TEXTS)
    inner = k.keras_model_sequential() | k.layer_embedding(30, 4) | k.layer_global_average_pooling_1d()
    inner | k.layer_dense(1, "sigmoid") | k.compile("adam") | k.fit(vectorizer(TEXTS), LABELS, verbose=0)
    assert reloaded(inner).class_names == ["bad", "good"]
    inputs = k.keras_input((1,), dtype="string")
    outer = k.keras_model(inputs, inner(vectorizer(inputs)))
    again = reloaded(outer)
    pd.testing.assert_frame_equal(k.classify(again, TEXTS), k.classify(outer, TEXTS))
    with pytest.raises(ValueError, match="would change the ids"):
        k.adapt(again.vectorizer, TEXTS)


def test_training_goes_on_as_if_it_had_never_stopped(keras, reloaded):
    schedule = keras.optimizers.schedules.ExponentialDecay(0.1, 2, 0.5)
    model = on_ids(k.layer_global_max_pooling_1d())
    k.compile(
        model, k.optimizer_adam(schedule), keras.losses.binary_crossentropy, [keras.metrics.AUC(name="auc")]
    )
    k.fit(model, TEXTS, LABELS, epochs=2, verbose=0)
    again = reloaded(model)
    histories = [k.fit(each, TEXTS, LABELS, epochs=2, shuffle=False, verbose=0) for each in (model, again)]
    assert histories[0].history == histories[1].history
    np.testing.assert_array_equal(k.predict(again, TEXTS), k.predict(model, TEXTS))


@pytest.mark.parametrize(
    "labels", [[True, False] * 3, [7, -1, 7, 7, 2, 2], [["a"], ["a", "é\n"], [], ["é\n"], ["a"], []]]
)
def test_classes_keep_their_types_and_thresholds(reloaded, labels):
    model = k.fit(k.text_classifier(), TEXTS, labels, verbose=0).model
    model.threshold, model.label_thresholds = 0.625, np.array([0.1, 0.9]) if model.multi_label else None
    again = reloaded(model)
    assert repr(again.class_names) == repr(model.class_names)
    assert type(again) is type(model)
    np.testing.assert_equal(again.details, model.details)
    pd.testing.assert_frame_equal(k.classify(again, TEXTS), k.classify(model, TEXTS))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
@pytest.mark.parametrize("file", ["network_file", "linear_file"])
def test_copies_are_equal_and_independent(request, file, duplicate):
    model = k.load_model(request.getfixturevalue(file))
    twin = duplicate(model)
    pd.testing.assert_frame_equal(k.classify(twin, TEXTS), k.classify(model, TEXTS))
    assert twin.core.predictor is not model.core.predictor
    assert twin.vectorizer is not model.vectorizer


@pytest.mark.parametrize("file", ["network_file", "linear_file"])
def test_stock_keras_opens_the_numeric_network(request, keras, file):
    path = request.getfixturevalue(file)
    model = k.load_model(path)
    rows = model.vectorizer.encode(pa.array(TEXTS, pa.large_utf8())).features.toarray()
    outputs = keras.ops.convert_to_numpy(keras.saving.load_model(path)(rows))
    np.testing.assert_allclose(outputs, k.predict(model, TEXTS), atol=1e-6)


def test_members_have_the_documented_names(network_file):
    with zipfile.ZipFile(network_file) as archive:
        assert sorted(archive.namelist()) == [
            "config.json",
            "metadata.json",
            "model.weights.h5",
            "pykeras3r/",
            "pykeras3r/format.json",
            "pykeras3r/inputs/0/state/vectorizer/idf_weights.npy",
            "pykeras3r/inputs/0/state/vectorizer/vocabulary/offsets.npy",
            "pykeras3r/inputs/0/state/vectorizer/vocabulary/utf8.npy",
            "pykeras3r/model.json",
        ]


def test_a_linear_classifier_loads_without_keras(linear_file, run_python):
    code = """if True:
        import sys, pykeras3r as k
        k.classify(k.load_model(sys.argv[1]), "fine")
        print([name for name in ("keras", "tensorflow") if name in sys.modules])"""
    assert run_python(code, linear_file) == "[]\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize("killed", [True, False], ids=["killed", "disk full"])
def test_a_save_that_fails_halfway_leaves_the_earlier_file(linear_file, tmp_path, killed):
    path = tmp_path / "model.keras"
    path.write_bytes(b"earlier")
    code = f"""if True:
        import resource, signal, sys, pykeras3r as k
        model = k.load_model(sys.argv[1])
        signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
        k.save_model(model, sys.argv[2])"""
    result = subprocess.run(
        [sys.executable, "-B", "-c", code, linear_file, path], capture_output=True, text=True
    )
    assert path.read_bytes() == b"earlier"
    if killed:
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert os.strerror(errno.EFBIG) in result.stderr
        assert list(tmp_path.iterdir()) == [path]


def test_a_file_is_replaced_unless_that_is_forbidden(linear_file, tmp_path):
    model, path = k.load_model(linear_file), tmp_path / "model.keras"
    path.write_bytes(b"earlier")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        k.save_model(model, path, overwrite=False)
    with pytest.raises(ValueError, match=r"ends in \.keras"):
        k.save_model(model, tmp_path / "model.h5")
    assert k.save_model(model, path) is model
    assert path.read_bytes() == linear_file.read_bytes()


def test_what_could_not_be_loaded_is_not_saved(linear_file, tmp_path, monkeypatch):
    model = on_ids(k.layer_global_max_pooling_1d())
    k.as_keras_model(model).compile(loss=lambda true, predicted: true - predicted)
    with pytest.raises(ValueError, match="holds no code and a lambda function"):
        k.save_model(model, tmp_path / "model.keras")
    model = k.load_model(linear_file)
    monkeypatch.setattr("pykeras3r._core.limits.MODEL_FILE_BYTES", 1000)
    with pytest.raises(ValueError, match="past the limit of 1,000"):
        k.save_model(model, tmp_path / "model.keras")
    assert not list(tmp_path.iterdir())
