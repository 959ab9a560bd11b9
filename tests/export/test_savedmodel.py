import json

import numpy as np
import pytest

import pykeras3r as k

tf = pytest.importorskip("tensorflow")

TRAINING = [
    "Un café crème, très bon!",
    "bad café",
    "好吃，不贵 👍🏽",
    "难吃 👎 isn't good",
    "ΟΔΟΣ good, good film",
] * 2
LABELS = ["good", "bad", "good", "bad", "other"] * 2
TEXTS = [
    *TRAINING[:5],
    "",
    " ",
    "CAFE\u0301 TRÈS bon",
    "isn’t 好吃👍🏽",
    "bad",
    "unseen",
    "good film, bad café " * 20,
]

SERVE = """if True:
    import json, sys
    sys.modules["pykeras3r"] = sys.modules["keras"] = None
    import tensorflow as tf
    texts, answers = json.loads(sys.argv[1]), {}
    for folder in sys.argv[2:]:
        model = tf.saved_model.load(folder)
        signature = model.signatures["serving_default"]
        answers[folder] = {
            "together": model.serve(tf.constant(texts)).numpy().tolist(),
            "alone": [model.serve(tf.constant([[text]])).numpy().tolist()[0] for text in texts],
            "signature": signature(texts=tf.constant(texts))["outputs"].numpy().tolist(),
            "none": list(model.serve(tf.zeros([0], tf.string)).shape),
            "classes": [name.decode() for name in model.signatures["class_names"]()["class_names"].numpy()],
        }
    print(json.dumps(answers))"""


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def network(*layers, **options):
    vectorizer = k.text_vectorization(**options) | k.adapt(TRAINING)
    return k.keras_model_sequential(layers=[vectorizer, *layers, k.layer_dense(2, "softmax")])


def embedded(*layers, **options):
    return network(k.layer_embedding(80, 4, embeddings_initializer="random_normal"), *layers, **options)


def strided():
    return k.layer_conv_1d(
        8, 3, strides=2, padding="same", bias_initializer="ones"
    ), k.layer_global_max_pooling_1d()


def linear(labels=LABELS):
    return k.fit(k.text_classifier(), TRAINING, labels, verbose=0).model


MODELS = {
    "convolution": lambda: embedded(k.layer_dropout(0.5), *strided(), output_sequence_length=31),
    "convolution without end": lambda: embedded(*strided(), standardize=k.text_strip_html() | k.text_lower()),
    "masked": lambda: embedded(k.layer_lstm(3, return_sequences=True), k.layer_global_average_pooling_1d()),
    "flattened": lambda: embedded(k.layer_flatten(), output_sequence_length=5, split="character"),
    "tf-idf": lambda: network(output_mode="tf_idf", ngrams=2, max_tokens=90, pad_to_max_tokens=True),
    "multi-hot": lambda: network(output_mode="multi_hot", unicode=False),
    "bag of ids": lambda: network(k.layer_bag_of_words(80, drop_padding=False), output_sequence_length=6),
    "linear": linear,
    "multi-label": lambda: linear([["a", "b"], ["a"], [], ["b"], ["c"]] * 2),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory, run_python):
    """Each model, with its answers in a process that has TensorFlow alone."""
    k.set_random_seed(0)
    folder = tmp_path_factory.mktemp("exports")
    models = {name: make() | k.export_savedmodel(folder / name) for name, make in MODELS.items()}
    answers = json.loads(run_python(SERVE, json.dumps(TEXTS), *MODELS, cwd=folder))
    return {name: (models[name], answers[name]) for name in MODELS}


def test_answers_equal_ours_in_any_batch_and_without_this_package(served):
    for name, (model, answers) in served.items():
        expected = k.predict(model, TEXTS)
        for way in ("together", "alone", "signature"):
            np.testing.assert_allclose(answers[way], expected, atol=1e-5, err_msg=f"{name}, {way}")
        assert answers["none"] == [0, expected.shape[1]]
        assert answers["classes"] == (model.class_names or [])


def test_from_another_backend(tmp_path, run_python):
    pytest.importorskip("jax")
    model = network(output_mode="count") | k.save_model(tmp_path / "model.keras")
    code = "import pykeras3r as k; k.load_model('model.keras') | k.export_savedmodel('export')"
    run_python(code, cwd=tmp_path, KERAS_BACKEND="jax")
    exported = tf.saved_model.load(tmp_path / "export")
    np.testing.assert_allclose(exported.serve(tf.constant(TEXTS)), k.predict(model, TEXTS), atol=1e-5)
    assert names_in(tmp_path) == ["export", "model.keras"]


def test_an_earlier_export_is_replaced_only_by_one_that_passes_its_check(tmp_path, monkeypatch, keras):
    if keras.backend.backend() != "tensorflow":
        pytest.skip("the fault is planted in this process")
    folder, model = tmp_path / "export", network(output_mode="count")
    folder.mkdir()
    (folder / "saved_model.pb").write_bytes(b"earlier")
    with monkeypatch.context() as faulty:
        faulty.setattr("pykeras3r._export.tokens.nfc", lambda texts: texts)
        with pytest.raises(ValueError, match=r"Nothing was exported: for the text .*Café"):
            k.export_savedmodel(model, folder)
    assert (folder / "saved_model.pb").read_bytes() == b"earlier"
    assert names_in(tmp_path) == ["export"]
    k.export_savedmodel(model, folder)
    assert (folder / "variables").is_dir()


def test_other_files_are_never_deleted(tmp_path):
    model = network(output_mode="count")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match=r"holds 'notes\.txt'"):
        k.export_savedmodel(model, tmp_path)
    with pytest.raises(FileExistsError, match="is a file"):
        k.export_savedmodel(model, tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_what_cannot_be_expressed_is_refused_by_name(tmp_path):
    for model, named in [
        (network(k.layer_bag_of_words(400), split="subword", max_tokens=400), "SentencePiece"),
        (k.keras_model_sequential(3) | k.layer_dense(1), "as_keras_model"),
        (k.text_classifier(), "not trained yet"),
    ]:
        with pytest.raises(ValueError, match=named):
            k.export_savedmodel(model, tmp_path / "export")
    assert not names_in(tmp_path)
