import numpy as np
import pytest

import pykeras3r as k


def draw(count, seed):
    """The word of grade g goes with its label 50 + 5g times in 100."""
    rng = np.random.default_rng(seed)
    grades, sides = rng.integers(11, size=count), rng.integers(2, size=count)
    texts = [
        f"{'ab'[side]}{'x' * grade} {rng.integers(40)}" for side, grade in zip(sides, grades, strict=True)
    ]
    return texts, np.where(rng.random(count) < 0.5 + grades / 20, sides, 1 - sides)


@pytest.fixture
def model(linear):
    return linear(*draw(3000, 0))


def test_the_accuracy_holds_on_new_texts(model):
    texts, labels = draw(30000, 1)
    new = k.classify(model, texts)
    right, missed = new["label"] == labels, 0
    for seed in range(2, 42):
        result = k.choose_threshold(model, *draw(1000, seed), accuracy=0.85, verbose=False)
        missed += right[new["probability"] >= result["threshold"]].mean() < 0.85
        assert result["automated"] > 0.25
    assert missed <= 2


def test_the_report_is_what_classify_then_does_after_saving(model, tmp_path, capsys):
    texts, labels = draw(1000, 1)
    texts[:50] = ["unknown"] * 50
    result = model | k.choose_threshold(k.text_dataset(texts, labels), accuracy=0.85)
    assert f"automates {result['automated']:.1%}" in capsys.readouterr().out
    k.save_model(model, tmp_path / "model.keras")
    answers = k.classify(k.load_model(tmp_path / "model.keras"), texts)
    assert (~answers["review"]).mean() == result["automated"]
    assert (answers["label"] == labels)[~answers["review"]].mean() == result["accuracy"]
    assert 0.85 <= result["lower_bound"] < result["accuracy"]


def test_too_few_texts_send_all_to_review(model):
    with pytest.warns(UserWarning, match="it takes 90 without an error"):
        assert k.choose_threshold(model, *draw(30, 1))["automated"] == 0
    assert k.classify(model, draw(30, 2)[0])["review"].all()


def test_a_percentage_is_refused(reviews, sample):
    with pytest.raises(ValueError, match="`accuracy` must be a share"):
        k.choose_threshold(reviews, *sample, accuracy=95)
