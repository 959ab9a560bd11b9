"""Labels and texts that can be read in two ways get a message that names the reading."""

import numpy as np
import pytest

import pykeras3r as k


@pytest.mark.parametrize("verb", [k.evaluate, k.classification_report, k.confusion_matrix])
def test_bare_numbers_say_which_class_each_was_read_as(reviews, trained, verb):
    for model in (reviews, trained):
        with pytest.warns(UserWarning, match="0 as 'neg', 1 as 'pos'"):
            verb(model, ["dull", "great"], [0, 1])


def test_so_do_numbers_in_validation_data_and_class_weights(sample, linear):
    with pytest.warns(UserWarning, match="1 as 'pos'"):
        linear(*sample, validation_data=(["great"], [1]))
    with pytest.warns(UserWarning, match="1 as 'pos'"):
        linear(*sample, class_weight={1: 2})


def test_the_numbers_of_a_dataset_get_no_warning(reviews, linear, capsys):
    assert k.evaluate(reviews, k.text_dataset(["dull", "great"], [0, 1]))["accuracy"] == 1
    assert "0 as 'neg'" in capsys.readouterr().out
    linear(k.text_dataset_sample(), class_weight={1: 2})


@pytest.mark.parametrize("kind", ["linear", "network"])
def test_a_rare_class_that_is_never_predicted_is_named(bag_model, topics, kind):
    texts, _ = topics(4000)
    labels = np.where(np.arange(4000) < 4, "spam", "ham")
    model = k.text_classifier() if kind == "linear" else bag_model(texts)
    with pytest.warns(UserWarning, match=r"never predicts 'spam', with 4 of the 4,000.*class_weight"):
        k.fit(model, texts, labels, verbose=0)


def test_a_rare_label_among_several_is_named_too(topics, linear):
    texts, labels = topics(1500)
    with pytest.warns(UserWarning, match="never predicts 'spam', with 4 of the 1,500"):
        linear(texts, [[label] + ["spam"] * (row < 4) for row, label in enumerate(labels)])


@pytest.mark.parametrize("recipe", ["linear", "bag"])
def test_labels_that_are_nearly_all_distinct_are_named(topics, recipe):
    texts, labels = topics(30)
    with pytest.warns(UserWarning, match="30 classes in 30 rows.*ids, or swapped"):
        k.fit(k.text_classifier(recipe), labels, texts, verbose=0, **{"epochs": 1} if recipe == "bag" else {})


@pytest.mark.parametrize("name", ["reviews.csv", "C:\\My great films\\good reviews.XLSX", "great.jsonl.gz"])
def test_the_name_of_a_file_is_not_classified_in_silence(reviews, name):
    with pytest.warns(UserWarning, match="looks like the name of a file"):
        assert k.classify(reviews, name)["review"].tolist() == [True]
    for verb in (k.predict, k.explain_text, lambda _, x: k.text_dataset(x), lambda _, x: k.text_stats(x)):
        with pytest.warns(UserWarning, match="looks like the name of a file"):
            verb(reviews, name)
    with pytest.warns(UserWarning, match="looks like the name of a file"):
        k.adapt(k.text_vectorization(), name)


def test_a_text_that_only_mentions_a_file_is_a_text(reviews):
    for texts in ("a great film, as I wrote in notes.txt", ["great.csv", "great"]):
        assert not k.classify(reviews, texts)["review"].any()
