import io
import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager, pyplot

import pykeras3r as k


@pytest.fixture(autouse=True)
def _without_windows():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


def drawn(value, **arguments):
    """The panels of a plot that has been rendered, so that a glyph or a layout at fault has warned."""
    figure = value | k.plot(**arguments)
    figure.savefig(io.BytesIO(), dpi=30)
    return figure.axes


def names(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def cells(axes):
    """What a confusion matrix shows, by true and predicted class."""
    across = [label.get_text() for label in axes.get_xticklabels()]
    places = [(*text.get_position(), text.get_text()) for text in axes.texts]
    return {(names(axes)[-y - 1], across[x - 1]): text for x, y, text in places}


def test_a_history_shows_each_score_at_its_epoch(bag_model, sample):
    history = bag_model(sample[0]) | k.fit(*sample, epochs=4, validation_split=0.2, validation_freq=2)
    loss, accuracy = drawn(history)
    assert (loss.get_title(), accuracy.get_title()) == ("loss", "accuracy")
    training, validation = loss.lines
    np.testing.assert_array_equal(training.get_data(), [[1, 2, 3, 4], history["loss"]])
    np.testing.assert_array_equal(validation.get_data(), [[2, 4], history["val_loss"]])
    assert [axes.get_title() for axes in drawn(history, metrics="accuracy")] == ["accuracy"]


def test_a_run_that_diverged_still_plots():
    assert not drawn(pd.DataFrame({"epoch": [1, 2], "loss": [np.inf, np.nan]}))[0].lines


def test_the_donut_is_filled_to_the_accuracy():
    (axes,) = drawn({"auc": 0.9, "loss": 0.3, "sparse_categorical_accuracy": 0.75})
    filled = axes.patches[0]
    assert filled.theta2 - filled.theta1 == pytest.approx(270)
    assert axes.texts[-1].get_text() == "75.0%"


def test_a_matrix_shows_counts_or_shares_in_their_cells(pets):
    counts = k.confusion_matrix(*pets)
    assert cells(*drawn(counts)) == {("dog", "dog"): "1", ("cat", "dog"): "1", ("cat", "cat"): "2"}
    shares = {("dog", "dog"): "100.0", ("cat", "dog"): "33.3", ("cat", "cat"): "66.7"}
    assert cells(*drawn(k.confusion_matrix(*pets, normalize=True))) == shares
    assert cells(*drawn(counts.div(counts.sum(axis=1), axis=0))) == shares


def test_chosen_and_sorted_rows_are_plotted_as_they_are(pets):
    assert cells(*drawn(k.confusion_matrix(*pets).loc[["cat"]])) == {("cat", "dog"): "1", ("cat", "cat"): "2"}
    (axes,) = drawn(k.classification_report(*pets).dropna().sort_values("recall"), metrics="recall")
    assert names(axes) == ["cat", "dog"]
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([2 / 3, 1])


def test_past_100_classes_the_worst_are_shown(many):
    (axes,) = drawn(k.confusion_matrix(*many))
    assert cells(axes)["class 129", "class 128"] == "2"
    assert "100 most confused classes of 130" in axes.get_title()
    assert names(*drawn(k.classification_report(*many), metrics="f1"))[-2:] == ["class 128", "class 129"]


def test_names_do_not_overlap_at_77_classes(many):
    (axes,) = drawn(k.confusion_matrix(*many).iloc[:77, :77])
    axes.figure.canvas.draw()
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        boxes = [label.get_window_extent() for label in labels]
        assert len(boxes) == 77 and min(label.get_size() for label in labels) >= 7
        assert not any(box.overlaps(after) for box, after in itertools.pairwise(boxes))


def test_histograms_hold_every_text(sample):
    texts, labels = [*sample[0], "word " * 5000], [*sample[1], "pos"]
    vectorizer = k.text_vectorization(max_tokens=200) | k.adapt(texts)
    classes, lengths, unknown = drawn(k.text_stats(texts, labels, vectorizer=vectorizer))
    assert dict(zip(names(classes), [bar.get_width() for bar in classes.patches], strict=True)) == {
        "pos": 401,
        "neg": 400,
    }
    assert [sum(bar.get_height() for bar in axes.patches) for axes in (lengths, unknown)] == [801, 801]
    assert lengths.get_xlim()[1] < 200 and "or more" in lengths.get_title()


@pytest.mark.parametrize("texts", [[None], [""], ["one"]])
def test_the_smallest_corpora_plot(texts):
    assert len(drawn(k.text_stats(texts, vectorizer=k.text_vectorization(vocabulary=["one"])))) == 2


def test_awkward_names_are_drawn_as_text_and_stay_apart(awkward):
    for report in (
        k.confusion_matrix(*awkward),
        k.classification_report(*awkward),
        k.text_stats(*awkward[1:]),
    ):
        shown = names(drawn(report)[0])
        assert len(set(shown)) == 5 and "$5^$ and $\\x$" in shown and max(map(len, shown)) < 60


def test_chinese_names_find_a_font():
    if not any("CJK" in path for path in font_manager.findSystemFonts()):
        pytest.skip("needs a Noto CJK font")
    assert names(drawn(k.text_stats(["a"], ["差评"]))[0]) == ["差评"]


def test_a_character_that_no_font_has_is_shown_as_its_code(capsys):
    assert names(drawn(k.text_stats(["a"], ["x\U0010fffd"]))[0]) == ["x\\U0010fffd"]
    assert "No installed font" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("new/a.pdf", b"%PDF")]
)
def test_path_writes_a_picture_and_leaves_no_figure_open(tmp_path, name, start):
    k.plot({"accuracy": 1.0}, path=tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert not pyplot.get_fignums()


def test_mistakes_are_named(pets):
    for value, arguments, message in [
        ({"loss": 0.3}, {}, 'metrics="accuracy"'),
        (k.History(model=pets[0]), {}, "no epochs to plot"),
        ({"accuracy": 0.3}, {"metrics": "f1"}, "among 'accuracy'"),
        ({"accuracy": 0.3}, {"path": "model.keras"}, "ends in one of '.png'"),
        (k.classification_report(*pets)[["label"]], {}, "columns that it came with"),
        (k.confusion_matrix(*pets).T, {}, "columns that it came with"),
    ]:
        with pytest.raises(ValueError, match=message):
            k.plot(value, **arguments)
    with pytest.raises(TypeError, match="the result of fit"):
        k.plot("a text")


def test_a_model_is_drawn_as_boxes_below_their_sources(reviews):
    def boxes(model):
        texts = k.plot(model).axes[0].texts
        lines = [text for text in texts if not text.get_text()]
        return [(text.get_text().split()[1], text.get_position()) for text in texts[len(lines) :]], len(lines)

    inputs = k.keras_input(dtype="string")
    words = inputs | k.text_vectorization(vocabulary=["a"]) | k.layer_embedding(3, 2)
    branches = [words | k.layer_global_average_pooling_1d() for _ in range(2)]
    assert boxes(k.keras_model(inputs, branches | k.layer_add())) == (
        [
            ("tokens", (0, 0)),
            ("Embedding", (0, -1)),
            ("GlobalAveragePooling1D", (-0.5, -2)),
            ("GlobalAveragePooling1D", (0.5, -2)),
            ("Add", (0, -3)),
        ],
        5,
    )
    assert boxes(reviews) == ([("ngrams", (0, 0)), ("Dense", (0, -1))], 1)
