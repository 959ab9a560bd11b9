import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import pykeras3r as k
from pykeras3r._core import console

PIECES = [
    "not",
    "GREAT",
    "film",
    "isn’t",
    "cafe\u0301",
    "İ",
    "好",
    "👍🏽",
    " ",
    " ",
    "\n",
    ",",
    "=\u0338",
    "zzz",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_weights_add_up_to_the_score(reviews, text):
    score, bias = logit(k.predict(reviews, [text, ""])[:, 0].astype(float))
    assert k.explain_text(reviews, text, label="pos")["weight"].sum() == pytest.approx(score - bias, abs=0.01)
    assert k.explain_text(reviews, text, label="neg")["weight"].sum() == pytest.approx(bias - score, abs=0.01)


def test_words_keep_their_spelling_and_their_row(topics, linear):
    table = k.explain_text(linear(*topics(90)), ["w1 KEY2X, w2", None, "", "key0x w3"])
    assert table["word"].tolist() == ["w1", "KEY2X", ",", "w2", "key0x", "w3"]
    strongest = table.loc[table.groupby("row")["weight"].idxmax()]
    assert strongest[["row", "label", "word"]].to_numpy().tolist() == [[1, "c2", "KEY2X"], [4, "c0", "key0x"]]


def test_each_of_several_labels_is_explained(tagged, linear):
    table = k.explain_text(linear(*tagged), "w1 red w2 blue w3")
    assert table.loc[table.groupby("label", observed=True)["weight"].idxmax(), "word"].tolist() == [
        "blue",
        "red",
    ]


def test_a_linear_keras_network_is_explained_exactly(trained):
    weight_of = dict(
        zip(k.get_vocabulary(trained), k.as_keras_model(trained).get_weights()[0][:, 0], strict=True)
    )
    table = k.explain_text(trained, ["Great, great but boring", None], label="pos")
    expected = [weight_of["great"] / 2, weight_of["great"] / 2, weight_of["but"], weight_of["boring"]]
    np.testing.assert_allclose(table["weight"], expected, atol=1e-4)
    best = k.top_features(trained, 1)
    assert best["weight"].tolist() == pytest.approx(
        [-min(weight_of.values()), max(weight_of.values())], abs=1e-4
    )


def test_a_text_too_long_for_a_network_is_refused(trained):
    with pytest.raises(ValueError, match="too long to explain"):
        k.explain_text(trained, " ".join(map(str, range(20000))))


def test_texts_and_labels_stay_text(linear, monkeypatch):
    text = "<script>alert(1)</script> \x1b[2J [red] great"
    table = k.explain_text(linear([text, "dull"], ["<i>\x1b[1m", "b"]), text)
    page = table._repr_html_()
    assert "<script" not in page and "<i>" not in page and "&lt;i&gt;" in page and "background" in page
    monkeypatch.setattr(console, "watched", True)
    assert "\x1b" not in repr(table)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "\x1b[30;48;2;" in repr(table)
    assert repr(table).count("\x1b") == 2 * repr(table).count("\x1b[30;48;2;")


def test_top_features_name_what_marks_each_class(topics, linear):
    model = linear(*topics(300))
    table = k.top_features(model, 3)
    assert table["label"].tolist() == ["c0"] * 3 + ["c1"] * 3 + ["c2"] * 3
    assert {"key1x", "key1x <end>"} <= set(table["feature"][3:6])
    assert "1x_" in set(k.top_features(model, 20, characters=True).query("label == 'c1'")["feature"])


def test_an_unknown_label_is_refused(reviews):
    with pytest.raises(ValueError, match="one of the model's classes, 'neg', 'pos'"):
        k.explain_text(reviews, "fine", label="good")
