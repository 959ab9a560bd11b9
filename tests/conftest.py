import json
import os
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings

import pykeras3r as k

INDEX = "pykeras3r/format.json"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _seeded():
    k.set_random_seed(0)


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which are not part of the project."""
    if not os.environ.get("PYKERAS3R_DATA"):
        pytest.skip("needs the public corpora: set PYKERAS3R_DATA")
    return Path(os.environ["PYKERAS3R_DATA"])


@pytest.fixture(scope="session")
def sample():
    """The bundled sample as lists: (texts, labels)."""
    frame = k.to_pandas(k.text_dataset_sample())
    return frame["text"].tolist(), frame["label"].tolist()


@pytest.fixture(scope="session")
def keras():
    """Stock Keras, loaded after the package has had its say on the backend and its logs."""
    k.layer_dense(1)
    import keras

    return keras


@pytest.fixture(scope="session")
def bag_model():
    """Makes a small compiled network on bags of words, adapted to the given texts."""

    def make(texts, units=1, activation="sigmoid", loss=None, **options):
        vectorizer = k.text_vectorization(output_mode="multi_hot", **options) | k.adapt(texts)
        model = k.keras_model_sequential() | vectorizer | k.layer_dense(units, activation)
        return model | k.compile(k.optimizer_adam(0.05), loss, "accuracy")

    return make


@pytest.fixture(scope="session")
def trained(sample, bag_model):
    """A model trained on the sample. Tests must not change it."""
    k.set_random_seed(0)
    return k.fit(bag_model(sample[0]), *sample, epochs=2).model


@pytest.fixture(scope="session")
def run_python():
    """Runs code in a new process and returns what it printed."""

    def run(code, *arguments, cwd=None, **environment):
        command = [sys.executable, "-c", code, *map(str, arguments)]
        result = subprocess.run(
            command, capture_output=True, text=True, cwd=cwd, env=os.environ | environment, timeout=600
        )
        assert result.returncode == 0, result.stderr[-3000:]
        return result.stdout

    return run


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """A folder that `make` fills, once for all the workers."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def folder_of(name, make):
        with FileLock(shared / f"{name}.lock"):
            if not (folder := shared / name).exists():
                folder.mkdir()
                make(folder)
        return folder

    return folder_of


@pytest.fixture(scope="session")
def source_repository(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted changes are tested too."""
    folder, root = tmp_path_factory.mktemp("repository"), Path(__file__).parents[1]
    git = [
        "git",
        f"--git-dir={folder}",
        f"--work-tree={root}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example",
    ]
    for command in (
        ["git", "init", "--bare", folder],
        [*git, "add", "."],
        [*git, "commit", "-m", "Working tree"],
    ):
        subprocess.run(command, cwd=root, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def text_model(sample):
    """Makes a model of a vectorizer that knows the sample, followed by the given layers."""

    def make(layers, length=None, **options):
        vectorizer = k.text_vectorization(300, output_sequence_length=length, **options) | k.adapt(sample[0])
        inputs = k.keras_input(shape=(1,), dtype="string")
        return k.keras_model(inputs, layers(inputs | vectorizer))

    return make


@pytest.fixture(scope="session")
def topics():
    """Makes (texts, labels): filler words, and a word of the text's class unless `noise` swaps the class."""

    def make(count, classes=3, noise=0.0, seed=0):
        rng = np.random.default_rng(seed)
        labels = rng.permutation(count) % classes
        shown = np.where(rng.random(count) < noise, rng.integers(classes, size=count), labels)
        filler = rng.integers(60, size=(count, 5))
        texts = [
            " ".join([*(f"w{n}" for n in row), f"key{key}x"]) for key, row in zip(shown, filler, strict=True)
        ]
        return texts, [f"c{label}" for label in labels]

    return make


@pytest.fixture(scope="session")
def tagged():
    """(texts, lists of labels): a text has the colours that it names, of which blue is rare."""
    rng = np.random.default_rng(0)
    colours = np.array(["blue", "green", "red"])
    labels = [colours[rng.random(3) < [0.08, 0.4, 0.4]].tolist() for _ in range(400)]
    return [" ".join([*given, *(f"w{n}" for n in rng.integers(50, size=4))]) for given in labels], labels


@pytest.fixture(scope="session")
def make_tickets():
    """Makes a table in which the subject, the body, the tier and both ends of the amount each tell a team."""

    def make(count, seed=0):
        import pandas as pd

        rng = np.random.default_rng(seed)
        topic, is_in_subject = rng.integers(3, size=count), rng.random(count) < 0.5
        keys = np.array(["invoice charge", "error crash", "parcel late"])[topic]
        words = ["".join(letters) for letters in rng.choice(list("bdkmouz"), (300, 4))]
        filler = [" ".join(row) for row in rng.choice(words, (count, 8))]
        tier = rng.choice(np.array(["free", "silver", "gold", None]), count, p=[0.5, 0.3, 0.15, 0.05])
        amount = np.where(rng.random(count) < 0.05, np.nan, rng.lognormal(4, 1, count).round(1))
        team = np.array(["billing", "support", "shipping"])[topic]
        team = np.where(tier == "gold", "concierge", np.where((amount < 15) | (amount > 200), "fraud", team))
        columns = {
            "id": [f"T{row}" for row in range(count)],
            "subject": np.where(is_in_subject, keys, "a question"),
            "body": np.char.add(filler, np.where(is_in_subject, "", np.char.add(" ", keys))),
            "tier": tier,
            "amount": amount,
            "urgent": rng.random(count) < 0.3,
        }
        return pd.DataFrame(columns | {"team": team})

    return make


@pytest.fixture(scope="session")
def linear():
    """Trains the default classifier."""
    return lambda *data, **options: k.fit(k.text_classifier(), *data, verbose=0, **options).model


@pytest.fixture(scope="session")
def reviews(sample, linear):
    """The default classifier on the sample. Tests must not change it."""
    k.set_random_seed(0)
    return linear(*sample)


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
