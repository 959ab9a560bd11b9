import inspect

import numpy as np
import pandas as pd
import pytest

import pykeras3r as k


def test_a_verb_runs_now_or_waits_for_its_subject():
    now = k.adapt(k.text_vectorization(), ["b a b"])
    piped = k.text_vectorization() | k.adapt(["b a b"])
    assert k.get_vocabulary(now) == piped | k.get_vocabulary() == ["", "[UNK]", "b", "a"]


def test_the_subject_can_be_named():
    assert len(k.dataset_take(dataset=k.text_dataset_sample(), count=2)) == 2


def test_steps_compose_before_they_have_a_subject():
    first_rows = k.dataset_batch(2) | k.dataset_take(1) | k.to_pandas()
    assert (k.text_dataset(["a", "b", "c"]) | first_rows)["text"].tolist() == ["a", "b"]


def test_the_argument_count_tells_where_the_type_cannot():
    a, b = k.text_dataset(["a"]), k.text_dataset(["b"])
    for joined in (k.dataset_concatenate(a, b), a | k.dataset_concatenate(b)):
        assert k.to_pandas(joined)["text"].tolist() == ["a", "b"]


@pytest.mark.parametrize("make", [list, np.array, pd.Series, lambda texts: np.array(texts, object)])
def test_arrays_and_series_do_not_take_the_pipe_for_an_or(make):
    assert (make(["A", "B"]) | k.text_lower()).tolist() == ["a", "b"]


def test_a_wrong_subject_is_named():
    with pytest.raises(TypeError, match=r"`object` of adapt\(\) must be a vectorizer.*Received: 3"):
        3 | k.adapt(["a"])
    with pytest.raises(TypeError, match=r"`dataset` of dataset_take\(\) must be a Dataset"):
        k.dataset_take(["a"], 1)


def test_a_missing_or_unknown_argument_fails_at_once():
    with pytest.raises(TypeError, match=r"adapt\(\): missing a required argument: 'data'"):
        k.adapt(k.text_vectorization())
    with pytest.raises(TypeError, match="unexpected keyword argument 'epoch'"):
        k.fit(["a"], [0], epoch=3)


def test_every_public_name_documents_every_argument():
    for name in k.__all__:
        function = getattr(k, name)
        missing = [p for p in inspect.signature(function).parameters if f"{p}:" not in function.__doc__]
        assert not missing, name


def test_importing_loads_no_heavy_library(run_python):
    loaded = set(run_python("import sys, pykeras3r; print(*sys.modules)").split())
    assert not loaded & {"keras", "tensorflow", "pandas", "matplotlib", "numba", "scipy", "sklearn", "rpy2"}


def test_texts_are_read_and_vectorized_without_keras(run_python):
    code = """
import sys, pykeras3r as k
clean = lambda x: x | k.text_lower() | k.text_strip_html()
vectorizer = k.text_vectorization(standardize=clean, output_mode="tf_idf") | k.adapt(k.text_dataset_sample())
print(vectorizer(["A film"]).shape[0], "keras" in sys.modules, "tensorflow" in sys.modules)"""
    assert run_python(code).split() == ["1", "False", "False"]


@pytest.mark.parametrize(
    "call",
    [
        lambda model, data: k.save_model("x.keras", model),
        lambda model, data: k.save_model(k.text_vectorization(), "x.keras"),
        lambda model, data: k.fit(k.text_classifier, data),
        lambda model, data: k.fit(k.text_classifier, ["a"]),
        lambda model, data: k.fit("linear", data),
        lambda model, data: k.fit(data, model),
        lambda model, data: k.fit(None, data),
        lambda model, data: k.evaluate("m.keras", data),
        lambda model, data: k.evaluate("m.keras", k.to_pandas(data)),
        lambda model, data: k.fit("linear", k.to_pandas(data)),
        lambda model, data: k.compile("m.keras", "adam"),
        lambda model, data: k.cross_validate(k.text_classifier, data),
        lambda model, data: k.choose_threshold("m.keras", data),
        lambda model, data: k.classification_report(data, model),
        lambda model, data: k.compile(k.keras_input((1,)), "adam"),
        lambda model, data: k.top_features("m.keras"),
        lambda model, data: k.get_vocabulary("m.keras"),
        lambda model, data: k.set_vocabulary(model, ["a"]),
        lambda model, data: k.split_dataset(k.to_pandas(data), right_size=0.2),
        lambda model, data: k.split_dataset(["a", "b"], 0.5),
        lambda model, data: k.dataset_shuffle(["a", "b"]),
        lambda model, data: k.dataset_batch(["a", "b"], 2),
        lambda model, data: k.dataset_map(["a", "b"], str.upper),
        lambda model, data: k.dataset_cache(["a", "b"]),
    ],
)
def test_a_call_with_a_wrong_subject_never_becomes_a_step(reviews, call):
    with pytest.raises(TypeError, match=r"must be a.*Received: .*The call is `\w+\(\w+"):
        call(reviews, k.text_dataset_sample())


def test_a_model_without_a_vocabulary_names_the_verb_that_fits(reviews):
    with pytest.raises(TypeError, match=r"top_features\(model\)"):
        k.get_vocabulary(reviews)


def test_arguments_that_suit_the_step_still_make_one(sample):
    steps = [
        k.fit(*sample),
        k.fit(k.text_dataset_sample(), sample[1]),
        k.evaluate("one text", "pos"),
        k.compile("adam", k.loss_hinge()),
        k.save_model("a.keras", False),
        k.split_dataset(0.8, None, True, np.int64(1)),
        k.dataset_padded_batch(2.0, ([5], [])),
        k.set_vocabulary(np.array(["a"]), pd.Series([1.0])),
        k.dataset_map(str.upper, -1),
        k.get_vocabulary(False),
    ]
    assert all(isinstance(step, k.Step) for step in steps)
