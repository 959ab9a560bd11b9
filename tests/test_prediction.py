import numpy as np
import pandas as pd
import polars as pl
import pytest

import pykeras3r as k

GOOD, BAD = "A wonderful, moving joy.", "Boring and awful, a dull mess."


def test_labels_probabilities_and_review(trained):
    result = k.classify(trained, [GOOD, BAD, None, "", "zzzz qqqq"])
    assert list(result) == ["label", "probability", "review"]
    assert result["label"][:2].tolist() == ["pos", "neg"]
    assert (
        result["label"].isna().tolist()
        == result["probability"].isna().tolist()
        == [False, False, True, False, False]
    )
    assert result["review"].tolist() == [False, False, True, True, True]
    positive = k.predict(trained, [GOOD, BAD])[:, 0]
    np.testing.assert_allclose(result["probability"][:2], [positive[0], 1 - positive[1]])


@pytest.mark.parametrize(
    ("texts", "count"), [([], 0), (np.array([]), 0), (GOOD, 1), ([None], 1), ([GOOD] * 3, 3)]
)
def test_n_texts_give_n_rows(trained, texts, count):
    assert k.predict(trained, texts).shape == (count, 1)
    assert k.classify(trained, texts).shape == (count, 3)


def test_a_shuffled_dataset_lines_up_with_its_frame(trained, sample):
    dataset = k.text_dataset_sample() | k.dataset_shuffle()
    np.testing.assert_array_equal(
        k.predict(trained, dataset), k.predict(trained, k.to_pandas(dataset)["text"])
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_carry_columns_along(trained, frame):
    table = frame({"id": ["007", "008"], "label": ["x", "y"], "body": [GOOD, BAD]})
    result = k.classify(trained, table, text="body", keep=["id", 1])
    assert result.iloc[:, :3].to_dict("list") == {
        "id": ["007", "008"],
        "label_given": ["x", "y"],
        "label": ["pos", "neg"],
    }


def test_a_pandas_index_is_kept_so_that_assignment_lines_up(trained):
    table = pd.DataFrame({"text": [GOOD, BAD]}, index=[7, 3])
    for source in (table, table["text"]):
        assert table.assign(label=k.classify(trained, source)["label"])["label"].tolist() == ["pos", "neg"]


def test_ids_for_a_text_model_and_texts_for_an_id_model_are_refused(trained):
    with pytest.raises(TypeError, match="takes raw texts"):
        k.predict(trained, [[1, 2], [3, 4]])
    on_ids = k.keras_model_sequential() | k.layer_embedding(5, 2) | k.layer_global_max_pooling_1d()
    with pytest.raises(TypeError, match="takes numbers, not texts"):
        k.predict(on_ids, [GOOD])
    with pytest.raises(ValueError, match=r"ids from 0 to 4. Received: 5 in row 1.*input_dim"):
        k.predict(on_ids, [[5]])
    assert k.predict(on_ids, []).shape == (0, 2)


def test_a_file_is_read_as_its_arguments_say(reviews, tmp_path):
    (path := tmp_path / "a.csv").write_text('text,1\n"dull,2\nfun",3\n')
    assert k.classify(reviews, str(path), text=0, keep=1, header=False, quote="")["V2"].tolist() == [*"123"]


def test_probabilities_have_a_named_column_for_both_of_two_classes(trained):
    table = pd.DataFrame({"pos": ["a", "b", "c"], "text": [GOOD, BAD, None]}, index=[7, 3, 5])
    chances = k.predict(trained, table, type="prob", keep="pos")
    assert (list(chances), list(chances.index)) == (["pos_given", "neg", "pos"], [7, 3, 5])
    np.testing.assert_allclose(chances["pos"], k.predict(trained, table)[:, 0])
    np.testing.assert_allclose(chances["neg"] + chances["pos"], [1, 1, np.nan], rtol=1e-6)
    assert k.predict(trained, [], type="prob").shape == (0, 2)
    with pytest.raises(ValueError, match="`type` must be one of 'raw', 'prob'"):
        k.predict(trained, GOOD, type="class")


def test_top_ranks_the_classes(linear, topics, tagged):
    texts, labels = topics(120, classes=4, noise=0.3)
    model, texts = linear(texts, labels), [*texts[:20], None]
    result, chances = k.classify(model, texts, top=3), k.predict(model, texts, type="prob")
    assert list(result)[3:] == ["label_2", "probability_2", "label_3", "probability_3"]
    for (_, row), (_, own) in zip(result[:20].iterrows(), chances.iterrows(), strict=False):
        assert list(zip(row.filter(like="label"), row.filter(like="prob"), strict=True)) == [
            *own.nlargest(3).items()
        ]
    assert result.iloc[20].drop("review").isna().all()
    with pytest.raises(ValueError, match="`top` must be at most the number of classes, 4"):
        k.classify(model, texts, top=5)
    with pytest.raises(ValueError, match="`top` must be 1 for a model that gives a text several"):
        k.classify(linear(*tagged), texts, top=2)
