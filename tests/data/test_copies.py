import random
import string

import numpy as np
import pytest

import pykeras3r as k

ALPHABETS = {
    "latin": string.ascii_lowercase + "éß",
    "greek": "αβγδεζηθικλμνξπστφχψω",
    "han": "".join(map(chr, range(0x4E00, 0x4F00))),
    "thai": "".join(map(chr, range(0xE01, 0xE2F))),
}


def letters(rng, count, alphabet=string.ascii_lowercase):
    return "".join(rng.choices(alphabet, k=count))


def sentences(count, length, script="latin"):
    """Lists of words, and what goes between them."""
    rng = random.Random(0)
    vocabulary = [letters(rng, 2 if script == "han" else 5, ALPHABETS[script]) for _ in range(300)]
    return [rng.sample(vocabulary, length) for _ in range(count)], "" if script in ("han", "thai") else " "


def inside(rng, words, extra):
    at = rng.randrange(len(words) + 1)
    return [*words[:at], f" {extra} ", *words[at:]]


FOR_ANY_TEXT = {
    "id": lambda rng, words: [*words, f" #{rng.randrange(10**6)}"],
    "number": lambda rng, words: inside(rng, words, rng.randrange(10**4)),
    "hash": lambda rng, words: inside(rng, words, f"{rng.getrandbits(32):x}7"),
    "url": lambda rng, words: inside(rng, words, f"https://example.org/{letters(rng, 8)}?a=b"),
    "mention": lambda rng, words: inside(
        rng, words, f"@{letters(rng, 3, rng.choice([*ALPHABETS.values()]))}"
    ),
    "ticket": lambda rng, words: [f"[{letters(rng, 3)}-{rng.randrange(999)}] ", *words],
    "tag": lambda rng, words: [
        rng.choice(["RT ", "Re: ", "Fwd: RE:", "RT @ann: ", "回复\uff1a", ""]),
        *words,
    ],
    "emoji": lambda rng, words: [*words, rng.choice(["", " "]) + chr(0x1F600 + rng.randrange(50))],
    "html": lambda rng, words: [rng.choice(["<p>", "<div class='a'>", ""]), *words, rng.choice(["</p>", ""])],
    "case": lambda rng, words: [rng.choice([str.upper, str.title, str])(word) for word in words],
    "marks": lambda rng, words: [word + rng.choice(["", ",", "!", "  ", "\n", "。"]) for word in words],
}
FOR_LONG_TEXTS = {
    "word": lambda rng, words: inside(rng, words, letters(rng, 6)),
    "signature": lambda rng, words: [
        *words,
        rng.choice(["", " Sent from my phone", f" With kind regards from all of us, {letters(rng, 5)}"]),
    ],
}


def sides(texts, labels=None, share=0.5):
    """Whether each row is held out."""
    right = k.split_dataset(k.text_dataset(texts, labels), right_size=share, shuffle=True)[1]
    held = {text for batch in right for text in (batch[0] if labels else batch)}
    return np.array([text in held for text in texts])


def copied(change, length, script="latin", count=60, times=4):
    rng, (originals, space) = random.Random(1), sentences(count, length, script)
    return [space.join(change(rng, words)) for words in originals for _ in range(times)]


@pytest.mark.parametrize("script", ALPHABETS)
@pytest.mark.parametrize(
    ("kind", "length"),
    [(kind, 3) for kind in FOR_ANY_TEXT] + [(kind, n) for kind in FOR_LONG_TEXTS for n in (20, 150)],
)
def test_near_copies_stay_on_one_side(kind, length, script):
    held = sides(copied((FOR_ANY_TEXT | FOR_LONG_TEXTS)[kind], length, script)).reshape(-1, 4)
    assert (held == held[:, :1]).all()
    assert held.mean() == 0.5


def together(texts, size):
    """The share of the runs of `size` rows that end on one side. By chance it is 1 in 2 for pairs."""
    held = sides(texts).reshape(-1, size)
    return (held == held[:, :1]).all(1).mean()


def test_many_copies_with_other_names_are_still_found():
    greeted = copied(lambda rng, words: ["Dear", letters(rng, 6), *words], 8, count=20, times=50)
    assert together(greeted, 50) == 1


def test_copies_with_noisy_labels_stay_together():
    texts = copied(FOR_ANY_TEXT["id"], 6, count=40, times=50)
    held = sides(texts, np.random.default_rng(0).choice(["a", "b"], len(texts)).tolist()).reshape(-1, 50)
    assert (held == held[:, :1]).all()


def test_a_split_that_copies_move_far_says_so():
    texts = ["ok"] * 100 + ["no"] * 100 + [" ".join(words) for words in sentences(8, 4)[0]]
    with pytest.warns(UserWarning, match="8 rows instead of 42"):
        k.split_dataset(k.text_dataset(texts), right_size=0.2)


def test_short_texts_that_differ_in_a_word_stay_apart():
    originals, _ = sentences(200, 3)
    assert together([" ".join([*words, end]) for words in originals for end in ("works", "broke")], 2) < 0.6


@pytest.mark.parametrize("length", [30, 250])
def test_a_shared_footer_makes_no_copies(length):
    footer = " ".join(letters(random.Random(n), 6) for n in range(length))
    texts = [" ".join([*words, footer]) for words in sentences(100, 8)[0]]
    assert sides(texts + [f"{n}" for n in range(20)])[:100].sum() in range(40, 61)


def test_a_chain_of_similar_texts_is_not_one_group():
    words = [letters(random.Random(n), 6) for n in range(420)]
    texts = [" ".join(words[start : start + 20]) for start in range(400)]
    held = sides(texts + [f"{n}" for n in range(20)])[:400]
    assert 180 <= held.sum() <= 220
    assert (held[1:] == held[:-1]).mean() > 0.8


@pytest.mark.parametrize("count", [10, 200])
@pytest.mark.parametrize("template", ["order {n}", "a {label} film, number {n}"])
def test_templates_can_be_split(template, count):
    labels = ["good", "bad"] * (count // 2)
    texts = [template.format(n=n, label=label) for n, label in enumerate(labels)]
    assert sorted(np.array(labels)[sides(texts, labels, 0.2)]) == sorted(labels[: count // 5])
    folds = k.cross_validate(k.text_classifier(), texts, labels, folds=5)["texts"]["fold"]
    assert folds.value_counts().tolist() == [count // 5] * 5


def test_near_copies_share_a_fold_and_a_subset_of_a_folder(tmp_path):
    texts, labels = copied(FOR_ANY_TEXT["id"], 5), np.repeat(["a", "b"] * 30, 4)
    folds = k.cross_validate(k.text_classifier(), texts, labels, folds=3)["texts"]["fold"]
    assert not np.ptp(folds.to_numpy().reshape(-1, 4), axis=1).any()
    for row, (text, label) in enumerate(zip(texts, labels, strict=True)):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"{row}.txt").write_text(text, "utf-8")
    halves = k.text_dataset_from_directory(tmp_path, validation_split=0.2, subset="both")
    training, validation = ({text.split("#")[0] for text in k.to_pandas(half)["text"]} for half in halves)
    assert (len(training), len(validation)) == (48, 12)


def test_rows_of_ids_keep_their_exact_copies():
    texts = copied(lambda rng, words: words, 3, count=40)
    vectorizer = k.text_vectorization() | k.adapt(texts)
    ids = k.text_dataset(texts, [0, 1] * 80) | k.dataset_map(lambda x, y: (vectorizer(x), y))
    halves = k.split_dataset(ids, right_size=0.5, shuffle=True)
    assert [len({tuple(row) for batch, _ in half for row in batch}) for half in halves] == [20, 20]


def test_texts_without_a_word_differ():
    texts = [None, "", " ", ":)", ":(", "!!!", "?", "😀", "😡", "𠀀", "RT", "Re:", "#1", "#2", "@", "\0"]
    held = sides(texts)
    assert held.sum() == 8
    assert len(set(held[:3])) == 1


def test_near_copies_do_not_spoil_calibration(topics, linear):
    texts, labels = topics(600, noise=0.45)
    model = linear([f"RT {text} #{n}" for n, text in enumerate(np.repeat(texts, 3))], np.repeat(labels, 3))
    assert 580 < model.details["chosen"]["held_out_texts"] <= 600
    texts, labels = topics(2000, noise=0.45, seed=1)
    answers = k.classify(model, texts)
    assert answers["probability"].mean() == pytest.approx((answers["label"] == labels).mean(), abs=0.06)
