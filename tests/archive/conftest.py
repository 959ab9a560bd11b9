import json
import zipfile
import zlib

import pytest

import pykeras3r as k

INDEX = "pykeras3r/format.json"


@pytest.fixture(scope="session")
def network_file(tmp_path_factory, sample):
    """A small trained network on TF-IDF rows. Tests must not change the file."""
    k.set_random_seed(0)
    vectorizer = k.text_vectorization(30, output_mode="tf_idf") | k.adapt(sample[0])
    model = k.keras_model_sequential() | vectorizer | k.layer_dense(2, "relu") | k.layer_dense(1, "sigmoid")
    path = tmp_path_factory.mktemp("files") / "network.keras"
    model | k.compile("adam", metrics="accuracy") | k.fit(*sample, epochs=1, verbose=0) | k.save_model(path)
    return path


@pytest.fixture(scope="session")
def linear_file(tmp_path_factory, sample):
    k.set_random_seed(0)
    path = tmp_path_factory.mktemp("files") / "linear.keras"
    k.text_classifier(max_features=300) | k.fit(*sample, verbose=0) | k.save_model(path)
    return path


@pytest.fixture
def edited(tmp_path):
    """Copies a model file with one member changed. `resealed` makes the checksums agree with the change.

    `change` takes the member's bytes and returns new ones, or None to remove it. For JSON it changes the
    parsed document in place.
    """

    def edit(path, member, change, resealed=True, compression=zipfile.ZIP_STORED):
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        if member.endswith(".json"):
            change(document := json.loads(members[member]))
            members[member] = json.dumps(document).encode()
        else:
            members[member] = change(members.get(member))
        members = {name: content for name, content in members.items() if content is not None}
        if resealed and member != INDEX and INDEX in members:
            checksums = {name: zlib.crc32(content) for name, content in members.items() if name != INDEX}
            members[INDEX] = json.dumps({"format_version": 2, "crc32": checksums})
        with zipfile.ZipFile(tmp_path / "edited.keras", "w", compression) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "edited.keras"

    return edit
