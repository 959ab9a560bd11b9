"""Damage small model files at random, and check that `load_model` gives only clear errors.

    python benchmarks/fuzz_model_file.py [--rounds 6000] [--seed 0]

Most rounds repair the checksums after the damage, as an attacker would, so that it reaches the deeper checks.
"""

import argparse
import faulthandler
import io
import json
import random
import resource
import sys
import tempfile
import time
import warnings
import zipfile
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

import pykeras3r as k

INDEX = "pykeras3r/format.json"
TEXTS = ["A fine film, très bien 😀", "a dull film", "fine acting", "dull, dull <b>acting</b>", ""]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1,
    2,
    7,
    10**6,
    2**31,
    10**30,
    0.5,
    float("nan"),
    "",
    "x",
    "\x1b[2J",
    [],
    {},
    [[]],
]
PATIENCE_SECONDS = 60


def write_originals(folder):
    """One file of each kind that `load_model` opens."""
    labels = ["good", "bad", "good", "bad", "bad"]
    cleaning = k.text_strip_html() | k.text_lower() | k.text_replace("!", " ") | k.text_truncate(50)
    designs = {
        "ids": [
            k.text_vectorization(standardize=cleaning, output_sequence_length=6),
            k.layer_embedding(20, 2),
            k.layer_global_average_pooling_1d(),
        ],
        "tf_idf": [k.text_vectorization(output_mode="tf_idf", ngrams=2)],
        "subwords": [k.text_vectorization(300, split="subword"), k.layer_bag_of_words(300)],
    }
    models = {"linear": k.text_classifier()}
    for name, layers in designs.items():
        k.adapt(layers[0], TEXTS)
        model = k.keras_model_sequential(layers=[*layers, k.layer_dense(1, "sigmoid")])
        models[name] = k.compile(model, "adam", metrics="accuracy")
    for name, model in models.items():
        k.fit(model, TEXTS, labels, verbose=0) | k.save_model(folder / f"{name}.keras")
    import keras

    layer = keras.layers.TextVectorization(output_mode="tf_idf")
    layer.adapt(TEXTS)
    keras.Sequential([keras.Input((1,), dtype="string"), layer, keras.layers.Dense(1)]).save(
        folder / "stock.keras"
    )
    return sorted(folder.iterdir())


def damage_bytes(content, rng):
    if rng.random() < 0.1:
        return content[: rng.randrange(len(content))]
    changed = bytearray(content)
    # Headers and lengths are among the bytes that are not zero.
    places = np.flatnonzero(changed)
    for _ in range(rng.choice([1, 1, 2, 8])):
        place = min(rng.choice(places) + rng.choice([0, 0, 1, 4]), len(changed) - 1)
        changed[place] = rng.choice([0, 255, rng.randrange(256), changed[place] ^ 1 << rng.randrange(8)])
    return bytes(changed)


def damage_json(content, rng):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    document = json.loads(content)
    (parent, key), (other, other_key) = rng.choices(list(places(document)), k=2)
    way = rng.random()
    if way < 0.2:
        del parent[key]
    else:
        parent[key] = json.loads(json.dumps(other[other_key])) if way < 0.4 else rng.choice(ODD_VALUES)
    return json.dumps(document).encode()


def damage_member(content, rng):
    """A file with one damaged member and right checksums, and that member's name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    names = [name for name in members if members[name] and name != "metadata.json"]
    name = rng.choices(names, [1 if name.endswith(".npy") or name == INDEX else 5 for name in names])[0]
    members[name] = (damage_json if name.endswith(".json") else damage_bytes)(members[name], rng)
    if INDEX in members and name != INDEX:
        checksums = {name: zlib.crc32(content) for name, content in members.items() if name != INDEX}
        members[INDEX] = json.dumps({"format_version": 2, "crc32": checksums})
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for member in members.items():
            archive.writestr(*member)
    return file.getvalue(), name


def outcome(path, expected):
    """`expected` is given for accidents, after which a file must not open as another model."""
    try:
        model = k.load_model(path)
    except ValueError as error:
        message = str(error)
        is_clear = message.startswith(repr(str(path))) and message.isprintable() and len(message) < 1000
        return "refused by name" if is_clear else f"FAULT: unclear message {message[:200]!r}"
    except Exception as error:
        return f"FAULT: {error!r:.200}"
    if expected is not None:
        return (
            "opened unchanged"
            if np.array_equal(k.predict(model, TEXTS), expected)
            else "FAULT: other answers"
        )
    try:
        k.classify(model, TEXTS)
    except (TypeError, ValueError):
        return "opened, then refused texts"
    except Exception as error:
        return f"FAULT: opened, then {error!r:.200}"
    return "opened and answered"


def fuzz(rounds, seed, first=0):
    """How often each outcome occurred. A round's damage depends on the seed and its number alone."""
    outcomes = Counter()
    k.set_random_seed(seed)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        originals = [
            (file.name, file.read_bytes(), k.predict(k.load_model(file), TEXTS))
            for file in write_originals(Path(folder))
        ]
        path = Path(folder, "damaged.keras")
        for number in range(first, first + rounds):
            rng = random.Random(f"{seed} {number}")
            name, content, expected = rng.choice(originals)
            is_accident = rng.random() < 0.2
            content, member = (damage_bytes(content, rng), "") if is_accident else damage_member(content, rng)
            path.write_bytes(content)
            faulthandler.dump_traceback_later(PATIENCE_SECONDS, exit=True, file=sys.__stderr__)
            result = outcome(path, expected if is_accident else None)
            faulthandler.cancel_dump_traceback_later()
            if result.startswith("FAULT"):
                print(f"round {number}, {name} {member}: {result}", flush=True)
            outcomes[result.partition(":")[0]] += 1
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first round")
    faulthandler.enable()
    start = time.perf_counter()
    outcomes = fuzz(**vars(parser.parse_args()))
    print(*(f"{count:6} {result}" for result, count in outcomes.most_common()), sep="\n")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{outcomes.total()} files in {time.perf_counter() - start:.0f} s, with at most {peak:,.0f} MB")
    sys.exit("FAULT" in outcomes)
