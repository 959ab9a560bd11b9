import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import pykeras3r as k

KINDS = ["bert", "distilbert", "roberta", "xlm-roberta", "mpnet"]


def cosines(a, b):
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


@pytest.mark.parametrize("kind", KINDS)
def test_each_architecture_gives_the_vectors_of_sentence_transformers(folder, probes, kind):
    expected = np.load(folder / "vectors.npz")[kind]
    np.testing.assert_allclose(k.text_encoder(folder / kind)(probes), expected, atol=0.01)
    assert cosines(k.text_encoder(folder / kind, quantize=True)(probes), expected).min() > 0.98


def test_a_model_of_the_hub_does_too(folder, probes, smallest, encoder):
    expected = np.load(folder / "vectors.npz")[smallest.rpartition("/")[2]]
    assert cosines(k.text_encoder(smallest)(probes), expected).min() > 0.9999
    assert cosines(encoder(probes), expected).mean() > 0.97


@pytest.mark.parametrize("quantize", [False, True])
def test_a_vector_depends_on_its_text_alone(folder, quantize):
    encoder = k.text_encoder(folder / "mpnet", quantize=quantize)

    @settings(max_examples=25)
    @given(st.lists(st.none() | st.text(max_size=12) | st.text("ab ", max_size=600), max_size=8))
    def check(texts):
        with ThreadPoolExecutor(4) as pool:
            alone = np.concatenate([encoder([]), *pool.map(lambda text: encoder([text]), texts)])
        np.testing.assert_allclose(encoder(texts), alone, atol=1e-5)
        assert np.isnan(alone).any(1).tolist() == [text is None for text in texts]

    check()


def test_a_long_text_is_read_whole_or_at_both_ends(folder):
    start, middle, end = "a " * 300, "b " * 300, "c " * 300
    whole, cut = (k.text_encoder(folder / "bert", max_tokens=most) for most in (None, 20))
    texts = [start + middle + end, start + start + end, start + middle + middle]
    assert len(np.unique(whole(texts).round(4), axis=0)) == 3
    np.testing.assert_allclose(cut(texts[:2]), whole(["a " * 10 + "c " * 10] * 2), atol=1e-5)
    assert cut("a " * 600_000).shape == (1, 16)
    with pytest.raises(ValueError, match=r"1,199,999 characters.*max_tokens"):
        whole("a " * 600_000)


def test_the_prefix_is_the_makers_unless_it_is_given(folder):
    own, plain = (k.text_encoder(folder / "mpnet", prefix=prefix) for prefix in (None, ""))
    np.testing.assert_allclose(own("abc"), plain("sort: abc"), atol=1e-6)


def test_it_is_a_layer_and_travels_in_the_file(folder, probes, tmp_path, sample):
    copy = shutil.copytree(folder / "bert", tmp_path / "private" / "bert")
    model = k.keras_model_sequential() | k.text_encoder(copy) | k.layer_dense(1, "sigmoid") | k.compile()
    k.fit(model, *sample) | k.save_model(path := tmp_path / "a.keras")
    shutil.rmtree(copy)
    for other in (k.load_model(path), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(k.predict(other, [*probes, None]), k.predict(model, [*probes, None]))
    assert b"private" not in path.read_bytes()


def test_it_is_a_scikit_learn_transformer(encoder, sample):
    pipeline = make_pipeline(encoder, LogisticRegression(C=100))
    assert cross_val_score(pipeline, sample[0][::8], sample[1][::8], cv=2).mean() > 0.7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "lacks 'model.safetensors'"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "could not be opened"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "gpt2"}'), "of the type 'gpt2'"),
        (lambda folder: (folder / "modules.json").write_text('[{"type": "mine.Dense"}]'), "modules 'Dense'"),
    ],
)
def test_a_folder_that_cannot_be_used_says_why(folder, tmp_path, change, message):
    change(copy := shutil.copytree(folder / "bert", tmp_path / "mine"))
    with pytest.raises(k.Error, match=f"The encoder 'mine' .*{message}"):
        k.text_encoder(copy)


def test_a_name_needs_the_network_once_and_no_other_framework(run_python, encoder, smallest, tmp_path):
    used = """
import os, sys, huggingface_hub, pykeras3r as k
huggingface_hub.snapshot_download = None
assert k.text_encoder(sys.argv[1], quantize=True)("hello").shape == (1, 384)
assert not {"torch", "tensorflow", "keras", "transformers"} & set(sys.modules)
"""
    run_python(used, smallest)
    new = """
import sys, pykeras3r as k
try:
    k.text_encoder(sys.argv[1])
except k.Error as error:
    print(error)
"""
    said = run_python(new, smallest, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert "copy the model's folder from another machine and give it as `name`" in said
