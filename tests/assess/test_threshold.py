import pickle
import string
from warnings import catch_warnings

import numpy as np
import pytest

import pykeras3r as k


def draw(count, seed):
    """The word of grade g goes with its label 50 + 5g times in 100. Two random words make each text new."""
    rng = np.random.default_rng(seed)
    grades, sides = rng.integers(11, size=count), rng.integers(2, size=count)
    words = rng.choice(list(string.ascii_lowercase[2:23]), (count, 2, 3)).view("U3")[..., 0]
    texts = [
        f"{one} {'ab'[side]}{'x' * grade} {two}"
        for side, grade, (one, two) in zip(sides, grades, words, strict=True)
    ]
    return texts, np.where(rng.random(count) < 0.5 + grades / 20, sides, 1 - sides)


def with_ids(texts, labels, times):
    return [f"{text} #{row}" for row, text in enumerate(np.repeat(texts, times))], np.repeat(labels, times)


@pytest.fixture(scope="module")
def model(linear):
    k.set_random_seed(0)
    return linear(*draw(3000, 0))


def false_promises(model, count, times, chance, runs, **options):
    """How often a threshold is found, where each text's answer is right with this chance."""
    texts, rng, found = draw(count, 1)[0], np.random.default_rng(0), 0
    answers = k.classify(model, texts)["label"].to_numpy(int)
    for _ in range(runs):
        data = with_ids(texts, answers ^ (rng.random(count) > chance), times)
        with catch_warnings(action="ignore"):
            found += k.choose_threshold(model, *data, verbose=False, **options)["automated"] > 0
    return found


def test_copies_count_once(model):
    assert false_promises(model, 60, 10, 0.94, 40) <= 1


def test_many_cuts_do_not_add_up_to_a_false_promise(model):
    assert false_promises(model, 600, 1, 0.799, 150, accuracy=0.8, confidence=0.9) <= 22


def test_the_lower_bound_holds_on_new_texts(model):
    texts, labels = draw(30000, 1)
    new = k.classify(model, texts)
    right, missed, automated = new["label"] == labels, 0, []
    for seed in range(2, 42):
        result = k.choose_threshold(model, *draw(1000, seed), accuracy=0.8, verbose=False)
        missed += right[new["probability"] >= result["threshold"]].mean() < result["lower_bound"]
        automated.append(result["automated"])
    assert missed <= 2
    assert np.mean(automated) > 0.4


def test_errors_among_the_surest_answers_do_not_end_the_search(model):
    texts = draw(1000, 1)[0]
    answers = k.classify(model, texts)
    labels = answers["label"].to_numpy(int) ^ (answers["probability"].rank(ascending=False) <= 10)
    assert k.choose_threshold(model, texts, labels, verbose=False)["automated"] == 1


def test_many_copies_of_a_wrong_answer_are_not_automated(model):
    texts = draw(500, 1)[0]
    answers = k.classify(model, texts).assign(text=texts).sort_values("probability")
    rows = answers.iloc[[*range(500), *[100] * 200]]
    result = k.choose_threshold(
        model, rows["text"], rows["label"].astype(int) ^ (rows.index == rows.index[-1])
    )
    assert result["accuracy"] == 1


def test_training_texts_and_their_near_copies_are_left_out(model, capsys):
    (texts, labels), learned = draw(1000, 1), with_ids(*draw(3000, 0), 1)
    with pytest.raises(ValueError, match="3,000 texts, and the model has learned from each"):
        k.choose_threshold(model, *learned)
    alone = k.choose_threshold(model, texts, labels, accuracy=0.8)
    assert "Left out" not in capsys.readouterr().out
    assert k.choose_threshold(model, texts + learned[0], [*labels, *learned[1]], accuracy=0.8) == alone
    assert "Left out 3,000 texts" in capsys.readouterr().out


def test_a_stored_model_forgets_its_texts_and_says_so(model, tmp_path, capsys):
    k.save_model(model, tmp_path / "model.keras")
    for stored in (k.load_model(tmp_path / "model.keras"), pickle.loads(pickle.dumps(model))):
        k.choose_threshold(stored, *draw(3000, 0), accuracy=0.8)
        assert "provided that the model has not learned from these" in capsys.readouterr().out


def test_the_report_is_what_classify_then_does_after_saving(model, tmp_path, capsys):
    texts, labels = draw(1000, 1)
    texts[:50] = ["unknown"] * 50
    result = model | k.choose_threshold(k.text_dataset(texts, labels), accuracy=0.8)
    printed = capsys.readouterr().out
    assert f"automates {result['automated']:.1%}" in printed
    assert "at least 80% on new texts of the same kind, with 99% confidence" in printed
    k.save_model(model, tmp_path / "model.keras")
    answers = k.classify(k.load_model(tmp_path / "model.keras"), texts)
    assert (~answers["review"]).mean() == result["automated"]
    assert (answers["label"] == labels)[~answers["review"]].mean() == result["accuracy"]
    assert 0.8 == result["lower_bound"] < result["accuracy"]


def test_too_few_texts_send_all_to_review(model):
    texts = draw(90, 1)[0]
    labels = k.classify(model, texts)["label"]
    assert k.choose_threshold(model, texts, labels)["automated"] == 1
    for few in ((texts[1:], labels[1:]), (["unknown"], [0])):
        with pytest.warns(UserWarning, match="it takes 90 without an error"):
            assert k.choose_threshold(model, *few)["automated"] == 0
    assert k.classify(model, draw(30, 2)[0])["review"].all()


def test_a_percentage_is_refused(reviews, sample):
    with pytest.raises(ValueError, match="`accuracy` must be a share"):
        k.choose_threshold(reviews, *sample, accuracy=95)
