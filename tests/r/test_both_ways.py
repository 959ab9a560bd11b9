"""The installed R package, and model files that cross between R and new Python processes."""

import json
from pathlib import Path

import numpy as np
import pytest

import pykeras3r as k

WORKFLOW = Path(__file__).parents[2] / "benchmarks/workflows/1_convnet.R"
TEXTS = ["A JOY,<br />start to end!", "Dull... and far too long.", "Café 好吃", ""]

# Runs workflow 1, predicts with its model and with one from Python, and prints all the figures.
AFTER_WORKFLOW = """
source(Sys.getenv("WORKFLOW"))
texts <- jsonlite::fromJSON(Sys.getenv("TEXTS"))
figures$own <- c(predict(end_to_end, texts))
figures$from_python <- c(predict(load_model(Sys.getenv("PYTHON_MODEL")), texts))
figures$rpy2 <- reticulate::py_eval("'rpy2' in __import__('sys').modules")
figures$source <- reticulate::import("pykeras3r")$`__file__`
writeLines(jsonlite::toJSON(figures, auto_unbox = TRUE, digits = NA))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("both_ways")
    for number, (text, label) in enumerate(list(zip(*sample, strict=True))[:145]):
        path = folder / ("train" if number < 80 else "test") / label / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def python_model(sample, bag_model, keras):
    import tensorflow as tf

    def clean(text):
        return tf.strings.regex_replace(tf.strings.lower(text), "<br />|[[:punct:]]", " ")

    return k.fit(bag_model(sample[0], standardize=clean), *sample).model


@pytest.fixture(scope="module")
def figures(run_r, folder, python_model):
    k.save_model(python_model, folder / "python.keras")
    (folder / "script.R").write_text(AFTER_WORKFLOW)
    given = {
        "WORKFLOW": str(WORKFLOW),
        "TEXTS": json.dumps(TEXTS),
        "PYTHON_MODEL": str(folder / "python.keras"),
    }
    return json.loads(run_r(folder / "script.R", folder, folder / "r.keras", **given).splitlines()[-1])


def test_workflow_1_runs_as_written_for_keras3(figures):
    assert (figures["batches"], figures["parameters"]) == ([2, 1, 3], 2_806_273)
    assert figures["end_to_end_accuracy"] == pytest.approx(figures["accuracy"])
    assert figures["end_to_end_loss"] == pytest.approx(figures["loss"], abs=1e-6)
    assert figures["loss"] > 0


def test_r_runs_its_own_copy_of_the_python_code_without_rpy2(figures, r_library):
    assert Path(figures["source"]).is_relative_to(r_library.resolve())
    assert not figures["rpy2"]


def test_a_model_from_r_predicts_the_same_in_python(figures, folder, keras):
    np.testing.assert_allclose(
        k.predict(k.load_model(folder / "r.keras"), TEXTS).ravel(), figures["own"], atol=1e-6
    )
    assert len(set(figures["own"])) > 2
    assert keras.saving.load_model(folder / "r.keras").count_params() == 2_806_273


def test_a_model_from_python_predicts_the_same_in_r(figures, python_model):
    np.testing.assert_allclose(figures["from_python"], k.predict(python_model, TEXTS).ravel(), atol=1e-6)


def test_installed_from_git_without_links_it_trains_saves_and_classifies(run_r, source_repository, tmp_path):
    code = """
    remotes::install_git(Sys.getenv("SOURCE"), git = "external", dependencies = FALSE, upgrade = "never")
    library(pykeras3r, lib.loc = Sys.getenv("R_LIBS"))
    pets <- data.frame(text = rep(c("it purrs", "it barks"), 5), label = factor(rep(c("cat", "dog"), 5)))
    text_classifier() |> fit(text_dataset(pets)) |> save_model("pets.keras")
    print(classify(load_model("pets.keras"), "barks")$label, max.levels = 0)
    """
    as_on_windows = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.symlinks",
        "GIT_CONFIG_VALUE_0": "false",
    }
    printed = run_r("-e", code, SOURCE=source_repository.as_uri(), R_LIBS=str(tmp_path), **as_on_windows)
    assert printed.endswith("[1] dog\n")


def test_a_tuned_model_from_r_answers_alike_without_the_cache(run_r, run_python, tmp_path):
    code = """
    library(pykeras3r)
    smallest <- "sentence-transformers/all-MiniLM-L6-v2"
    model <- text_classifier("pretrained", encoder = smallest, fine_tune = TRUE)
    model |> fit(c("a dog", "a cat", "a bus", "a van"), c("pet", "pet", "car", "car"), verbose = 0)
    save_model(model, Sys.getenv("MODEL"))
    cat(sprintf("%.5f", predict(model, "a puppy")))
    """
    in_r = run_r("-e", code, MODEL=str(path := tmp_path / "r.keras"))
    code = "import sys, pykeras3r as k; print(k.predict(k.load_model(sys.argv[1]), 'a puppy').item())"
    in_python = float(run_python(code, path, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1"))
    assert 0.5 < in_python == pytest.approx(float(in_r), abs=1e-5)
