"""Files that are cut, altered, foreign or hostile. Every path in them lies in the test's own folder."""

import io
import json
import pickle
import zipfile

import h5py
import numpy as np
import pytest

import pykeras3r as k

INDEX, MANIFEST, WEIGHTS = "pykeras3r/format.json", "pykeras3r/model.json", "model.weights.h5"
VECTORIZER = "pykeras3r/inputs/0/state/vectorizer"
KERNEL, IDF = "layers/dense/vars/0", f"{VECTORIZER}/idf_weights.npy"


@pytest.fixture(params=["network_file", "linear_file"])
def any_file(request):
    return request.getfixturevalue(request.param)


def refusal(path, **arguments):
    with pytest.raises(ValueError) as caught:
        k.load_model(path, **arguments)
    assert str(caught.value).startswith(repr(str(path)))
    return str(caught.value)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def stock(name, config, module="keras.layers", **more):
    return {"module": module, "class_name": name, "config": config, "registered_name": None, **more}


def vectorizer(manifest):
    return manifest["inputs"][0]["state"]["vectorizer"]


def dense(config):
    return config["config"]["layers"][1]


def test_a_cut_file(any_file, tmp_path):
    content = any_file.read_bytes()
    for size in (0, 3, 100, len(content) // 2, len(content) - 1):
        (tmp_path / "cut.keras").write_bytes(content[:size])
        assert "damaged" in refusal(tmp_path / "cut.keras")


def test_a_member_altered_or_removed_in_a_zip_program(any_file, edited):
    assert "'model.weights.h5' was altered" in refusal(edited(any_file, WEIGHTS, lambda b: b + b"0", False))
    assert "was altered or removed" in refusal(edited(any_file, WEIGHTS, lambda b: None, False))
    swapped = edited(any_file, MANIFEST, lambda manifest: manifest["task"]["class_names"].reverse(), False)
    assert "model.json' was altered" in refusal(swapped)


def test_a_file_that_was_only_zipped_again_opens(any_file, edited):
    path = edited(any_file, "__MACOSX/notes", lambda _: b"", False, zipfile.ZIP_DEFLATED)
    assert k.load_model(path).class_names == k.load_model(any_file).class_names


def test_foreign_files(tmp_path):
    path = tmp_path / "other.keras"
    with pytest.raises(FileNotFoundError, match=r"other\.keras' does not exist"):
        k.load_model(path)
    with pytest.raises(FileNotFoundError, match="is not a file"):
        k.load_model(tmp_path)
    for content in (b"text,label\n", pickle.dumps({})):
        path.write_bytes(content)
        assert "is not a model file" in refusal(path)
    for member in ("sheet.xml", "config.json"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, "{}")
        assert "is not a model file" in refusal(path)


def test_a_sound_file_is_not_called_damaged(network_file, keras, tmp_path, monkeypatch):
    keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]).save_weights(tmp_path / "old.weights.h5")
    assert "is an HDF5 file" in (message := refusal(tmp_path / "old.weights.h5"))
    assert "damaged" not in message

    def changed(*_, **__):
        raise AttributeError("this Keras has no such name")

    monkeypatch.setattr(keras.saving, "load_model", changed)
    assert "could not be opened. AttributeError: this Keras" in refusal(network_file)


def test_a_newer_format_says_to_upgrade(linear_file, edited):
    path = edited(linear_file, INDEX, lambda index: index.update(format_version=3, crc32=None))
    assert "Upgrade pykeras3r" in refusal(path)


def test_sizes_are_checked_before_unpacking(linear_file, edited, monkeypatch):
    path = edited(linear_file, "padding", lambda _: bytes(2**27), compression=zipfile.ZIP_DEFLATED)
    assert "would unpack to" in refusal(path)
    assert "unusual way" in refusal(edited(linear_file, "padding", lambda _: b"", True, zipfile.ZIP_BZIP2))
    monkeypatch.setattr("pykeras3r._core.limits.MODEL_FILE_BYTES", 1000)
    assert "past the limit of 1,000" in refusal(linear_file)


def test_arrays_hold_the_numbers_they_announce_and_no_pickle(network_file, edited):
    huge = io.BytesIO()
    np.lib.format.write_array_header_1_0(huge, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)})
    for content in (huge.getvalue(), npy(np.array([{}], object))):
        assert "does not hold the numbers" in refusal(edited(network_file, IDF, lambda _, new=content: new))


@pytest.mark.parametrize(
    ("member", "array"),
    [
        ("offsets", np.array([0, 10**9])),
        ("offsets", np.array([0, 5, 2])),
        ("utf8", np.full(999, 255, np.uint8)),
    ],
)
def test_tokens_stay_inside_their_bytes(network_file, edited, member, array):
    path = edited(network_file, f"{VECTORIZER}/vocabulary/{member}.npy", lambda _: npy(array))
    assert "is damaged" in refusal(path)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda manifest: manifest["task"].update(class_names=["a", "b", "c"]), "class_names"),
        (lambda manifest: manifest["task"].update(threshold="high"), "threshold"),
        (
            lambda manifest: manifest["inputs"][0].update(kind="ids", state={"limit": 2, "length": 10**12}),
            "length",
        ),
        (lambda manifest: manifest["predictor"].update(kind="os:getcwd"), "os:getcwd"),
        (lambda manifest: vectorizer(manifest).update(idf_weights=None), "IDF weights"),
        (lambda manifest: vectorizer(manifest).update(cleaning=[{"step": "eval"}]), "eval"),
        (lambda manifest: vectorizer(manifest).update(cleaning=[{"step": "replace"}]), "pattern"),
        (lambda manifest: vectorizer(manifest).update(idf_weights={"$array": "../x.npy"}), "../x.npy"),
    ],
)
def test_parts_that_do_not_fit(network_file, edited, change, named):
    assert named in refusal(edited(network_file, MANIFEST, change))


def test_features_must_fit_the_linear_network(linear_file, edited):
    def shorter(content):
        with h5py.File(buffer := io.BytesIO(content), "r+") as file:
            kernel = file.pop(KERNEL)[1:]
            file[KERNEL] = kernel
        return buffer.getvalue()

    assert "is damaged: The features" in refusal(edited(linear_file, WEIGHTS, shorter))


@pytest.mark.parametrize(
    "way", ["external link", "soft link", "external", "virtual", "filter", "unwritten", "strings", "loop"]
)
def test_weights_are_plain_numbers_inside_the_file(any_file, edited, tmp_path, way):
    def changed(content):
        (tmp_path / "weights.h5").write_bytes(content)
        with h5py.File(tmp_path / "weights.h5", "r+") as file:
            kernel, outside = file.pop(KERNEL)[:], str(tmp_path / "outside")
            with h5py.File(outside, "w") as other:
                other["kernel"] = file["moved"] = kernel
            layout = h5py.VirtualLayout(kernel.shape, kernel.dtype)
            layout[:] = h5py.VirtualSource(outside, "kernel", kernel.shape)
            {
                "external link": lambda: file.update({KERNEL: h5py.ExternalLink(outside, "kernel")}),
                "soft link": lambda: file.update({KERNEL: h5py.SoftLink("/moved")}),
                "external": lambda: file.create_dataset(KERNEL, kernel.shape, "f4", external=outside),
                "virtual": lambda: file.create_virtual_dataset(KERNEL, layout),
                "filter": lambda: file.create_dataset(KERNEL, data=kernel, compression="gzip"),
                "unwritten": lambda: file.create_dataset(KERNEL, (10**6, 10**6), "f4"),
                "strings": lambda: file.create_dataset(KERNEL, data=["a"]),
                "loop": lambda: file.update({KERNEL: file["layers"]}),
            }[way]()
        return (tmp_path / "weights.h5").read_bytes()

    assert "is damaged: its weights" in refusal(edited(any_file, WEIGHTS, changed))


def with_unconnected_layer(config):
    huge = dense(config) | {"name": "huge", "inbound_nodes": [], "build_config": {"input_shape": [1, 10**11]}}
    config["config"]["layers"].append(huge | {"config": huge["config"] | {"name": "huge"}})


HUGE_METRIC = stock("AUC", {"multi_label": True, "num_labels": 10**9}) | {"module": "keras.metrics"}
HUGE_LAYER = stock("Normalization", {}) | {"build_config": {"input_shape": [1, 10**11]}}


@pytest.mark.parametrize(
    "change",
    [
        lambda config: dense(config)["config"].update(units=10**10),
        with_unconnected_layer,
        lambda config: config["compile_config"].update(metrics=[HUGE_METRIC]),
        lambda config: config["compile_config"]["optimizer"]["config"].update(learning_rate=HUGE_LAYER),
    ],
)
def test_a_network_cannot_ask_for_more_weights_than_the_file_holds(network_file, edited, change):
    assert "asks for far more weights" in refusal(edited(network_file, "config.json", change))
    assert k.predict(k.load_model(network_file), "good").shape == (1, 1)


FUNCTION = {"module": "os", "class_name": "function", "config": "getcwd", "registered_name": "getcwd"}
LAMBDA = {"class_name": "__lambda__", "config": {"value": ["", None, None]}}


@pytest.mark.parametrize(
    ("part", "named"),
    [
        (stock("Lambda", {"function": LAMBDA}), "'Lambda'"),
        (stock("TFSMLayer", {"filepath": "beside"}), "'TFSMLayer'"),
        (stock("StringLookup", {"vocabulary": "beside"}), "'StringLookup'"),
        (stock("TextVectorization", {"vocabulary": "beside"}), "'TextVectorization'"),
        (stock("TorchModuleWrapper", {"module": ""}), "'TorchModuleWrapper'"),
        (stock("Path", {}, "pathlib"), "'Path'"),
        (stock("Dense", {"units": 1}, "keras_hub.layers"), "'Dense'"),
        (stock("Dense", {"units": 1}, registered_name="mine>Dense"), "'Dense'"),
        ({"class_name": "Dense", "config": {"units": 1}}, "'Dense'"),
        (stock("Bidirectional", {"layer": stock("Lambda", {})}), "'Lambda'"),
        (stock("Bidirectional", {"class_name": "__numpy__", "config": {}, "layer": LAMBDA}), "'__numpy__'"),
        ({"class_name": "__numpy__", "config": {"value": [0], "dtype": "V2000000000"}}, "'__numpy__'"),
        (FUNCTION | {"module": "keras.utils", "config": "get_file"}, "the function 'get_file'"),
        (FUNCTION | {"module": "keras.metrics", "config": "deserialize"}, "the function 'deserialize'"),
        (FUNCTION, "the function 'getcwd'"),
        (LAMBDA, "a lambda function"),
        (stock("AUC", {"num_thresholds": 10**10}, "keras.metrics"), "num_thresholds=10000000000"),
        (stock("Ones", {}, "keras.src.ops.numpy", inbound_nodes=[{"args": [[10**6] * 2]}]), ""),
    ],
)
def test_only_known_keras_parts(network_file, edited, tmp_path, monkeypatch, part, named):
    monkeypatch.chdir(tmp_path)
    path = edited(network_file, "config.json", lambda config: dense(config)["config"].update(activation=part))
    assert f"is refused: it holds {named}" in refusal(path)
    path = edited(network_file, "config.json", lambda config: config["compile_config"].update(metrics=[part]))
    assert f"is refused: it was compiled with {named}" in refusal(path)


def test_a_foreign_compilation_can_be_left_out(network_file, edited):
    path = edited(network_file, "config.json", lambda config: config["compile_config"].update(loss=FUNCTION))
    assert "`compile=False`" in refusal(path)
    assert k.load_model(path, compile=False).class_names == k.load_model(network_file).class_names


@pytest.mark.parametrize("name", ["mine>spy", "getcwd", "deserialize"])
def test_a_plain_name_reaches_no_code_of_the_program(network_file, edited, keras, name):
    calls = []
    with keras.saving.custom_object_scope({"mine>spy": lambda *values, **named: calls.append(values)}):
        for change in (
            lambda config: dense(config)["config"].update(activation=name),
            lambda config: dense(config)["config"].update(kernel_initializer=name),
            lambda config: config["compile_config"].update(optimizer=name),
            lambda config: config["compile_config"].update(loss=name),
            lambda config: config["compile_config"].update(metrics=[name]),
        ):
            assert name in refusal(edited(network_file, "config.json", change))
    assert not calls


def test_a_linear_classifier_gives_keras_none_of_its_file(linear_file, edited):
    path = edited(linear_file, "config.json", lambda config: dense(config).update(class_name="Lambda"))
    assert [type(layer).__name__ for layer in k.as_keras_model(k.load_model(path)).layers] == ["Dense"]


def test_no_member_is_written_to_disk(network_file, edited, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    k.load_model(edited(network_file, "../../escaped", lambda _: b"harmless"))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["edited.keras", "temporary"]


def test_a_message_is_short_and_cannot_steer_a_terminal(network_file, edited):
    name = "\x1b[2J" + json.dumps(list(range(10_000)))
    path = edited(network_file, "config.json", lambda config: dense(config)["config"].update(activation=name))
    assert "\x1b" not in refusal(path)
    assert len(refusal(path)) < 600
