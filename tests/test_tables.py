"""Several columns of texts, and features beside them, through every verb."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

import pykeras3r as k
from pykeras3r._cli import main
from pykeras3r._linear.side import NumberEncoder
from pykeras3r.sklearn import TextClassifier

COLUMNS = {"text": ["subject", "body"], "features": ["tier", "amount", "urgent"]}
INPUTS = [*COLUMNS["text"], *COLUMNS["features"]]


@pytest.fixture(scope="module")
def train(make_tickets):
    return make_tickets(600)


@pytest.fixture(scope="module")
def test(make_tickets):
    return make_tickets(200, seed=1)


@pytest.fixture(scope="module")
def model(train, linear):
    k.set_random_seed(0)
    return linear(train, label="team", **COLUMNS)


def test_each_kind_of_column_is_learned_from_and_numbers_act_non_linearly(model, train, test, linear):
    report = k.classification_report(model, test, label="team")
    assert report["recall"].min() > 0.8
    assert k.evaluate(model, test, label="team")["accuracy"] > 0.93
    assert k.evaluate(linear(train, text="body", label="team"), test, label="team")["accuracy"] < 0.6
    assert model.columns == INPUTS


def test_every_kind_of_table_gives_the_same_model_and_answers(model, train, test, linear, tmp_path):
    def forms(table, name):
        table.to_csv(csv := tmp_path / f"{name}.csv", index=False)
        table.to_parquet(parquet := tmp_path / f"{name}.parquet")
        table.to_json(lines := tmp_path / f"{name}.jsonl", orient="records", lines=True)
        as_in_r = table.assign(urgent=table["urgent"].map({True: "TRUE", False: "FALSE"}))
        as_in_r.to_csv(from_r := tmp_path / f"{name}_r.csv", index=False, na_rep="NA")
        typed = table.astype({"tier": "category", "urgent": "Int8", "amount": "Float32", "body": "category"})
        polars = pl.from_pandas(table).with_columns(pl.col("tier").cast(pl.Categorical))
        return [
            csv,
            parquet,
            lines,
            from_r,
            typed,
            polars,
            pa.table(table),
            table.astype(object).iloc[:, ::-1],
        ]

    expected = k.predict(model, test)
    for table in forms(test, "test"):
        np.testing.assert_array_equal(k.predict(model, table), expected)
    for table in forms(train, "train"):
        k.set_random_seed(0)
        np.testing.assert_array_equal(k.predict(linear(table, label="team", **COLUMNS), test), expected)


def test_files_and_pickles_hold_it_all(model, test, tmp_path):
    k.save_model(model, tmp_path / "a.keras")
    dataset = pickle.loads(pickle.dumps(k.text_dataset(test, label="team", **COLUMNS)))
    for copy in (k.load_model(tmp_path / "a.keras"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(k.predict(copy, test.rename(columns=str.upper)), k.predict(model, test))
        np.testing.assert_array_equal(k.predict(copy, dataset), k.predict(model, test))


@given(st.lists(st.integers(0, 199), max_size=4), st.permutations(INPUTS))
def test_a_rows_answer_depends_on_that_row_alone(model, test, rows, order):
    alone = k.predict(model, test.iloc[rows][order])
    np.testing.assert_allclose(alone, k.predict(model, test)[rows], atol=1e-6)


@given(st.floats(allow_nan=True) | st.integers(-(2**53), 2**53))
def test_a_number_means_the_same_as_its_spelling(model, test, number):
    typed, spelled = (k.predict(model, test[:1].assign(amount=[x])) for x in (number, f" {number}"))
    np.testing.assert_array_equal(typed, spelled)
    assert np.isfinite(typed).all()


def test_codes_are_categories_if_the_frame_says_so_and_are_then_found_by_value(train, test, linear):
    codes = {"gold": 10**17 + 1, "silver": 10**17, "free": 1}
    coded, new = (table.assign(tier=table["tier"].fillna("free").map(codes)) for table in (train, test))
    model = linear(coded.astype({"tier": "category"}), text="body", features="tier", label="team")
    assert set(k.top_features(model).query("column == 'tier'")["kind"]) == {"category"}
    expected = k.classify(model, new)
    assert set(expected["label"][test["tier"] == "gold"]) == {"concierge"}
    pd.testing.assert_frame_equal(k.classify(model, new.astype({"tier": str}).replace("1", "1.0")), expected)


def test_missing_and_unseen_values(model):
    body = "my invoice shows a charge"
    cells = [
        (None, body, "free", 50, False),
        ("", body, " FREE", 50, False),
        (None, body, "bronze", None, None),
    ]
    table = pd.DataFrame([*cells, (None, None, "gold", 50, False), [None] * 5], columns=INPUTS)
    result = k.classify(model, table)
    assert result["label"][:4].tolist() == ["billing"] * 3 + ["concierge"]
    assert result["probability"][0] == result["probability"][1]
    assert result["review"].tolist() == [False, False, False, True, True]
    assert result["label"].isna().tolist() == [False] * 4 + [True]


def test_a_row_of_blanks_is_missing_in_every_kind_of_table(model, test, tmp_path):
    table = test[:2].assign(subject=[None, ""], body=None, tier=[None, "gold"], amount=np.nan, urgent=None)
    table.to_csv(csv := tmp_path / "a.csv", index=False)
    for form in (table, csv, pl.from_pandas(table, nan_to_null=False), table.fillna({"tier": "NA"})):
        assert k.classify(model, form)["label"].isna().tolist() == [True, False]


def test_the_intervals_of_cut_are_categories_as_their_strings_are(train, linear):
    table = train[:100].assign(band=pd.qcut(train["amount"][:100], 3))
    model = linear(table, text="body", features="band", label="team")
    spelled = table.assign(band=table["band"].astype(str))
    np.testing.assert_array_equal(k.predict(model, table), k.predict(model, spelled))
    assert k.top_features(model).query("column == 'band'")["feature"].nunique() == 4


@pytest.mark.parametrize(
    ("numbers", "knots"),
    [
        ([41_237.55, 52_118.2, 52_118.2, 987_654.32], [41_000, 52_118.2, 1e6]),
        ([4_915_512_345, np.nan, np.inf], [5e9]),
        ([1, 2, 3], [1, 2, 3]),
        ([-1.7e308, 0, 5e-324, 1.7e308], [-1e300, 0, 5e-324, 1e300]),
    ],
)
def test_a_number_that_only_one_row_has_is_rounded_in_the_file(numbers, knots):
    assert NumberEncoder.learn("salary", np.array(numbers, float)).state()["knots"].tolist() == knots


@pytest.mark.parametrize(("name", "new"), [("amount", None), ("tier", None), ("tier", "bronze")])
def test_a_value_that_training_never_met_counts_as_the_average(train, linear, name, new):
    whole = train.dropna()[:100]
    model = linear(
        whole, whole["team"].isin(["fraud", "concierge"]), text="body", features=["tier", "amount"]
    )
    seen, unseen = (
        k.explain_text(model, table, label=True).groupby("column")["weight"].mean()[name]
        for table in (whole, whole[:1].assign(**{name: new}))
    )
    assert unseen == pytest.approx(seen, abs=0.002) and abs(seen) > 0.02


def test_columns_under_other_names_are_given_in_order(model, test):
    renamed = test.rename(columns={"subject": "title", "amount": "sum"})
    found = k.predict(model, renamed, text=["body", "title"], features=["urgent", "tier", "sum"])
    np.testing.assert_array_equal(found, k.predict(model, test))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="tier"), "lacks 'tier'"),
        (lambda t: t["body"].tolist(), "'subject', 'body'.* takes a data frame"),
        (lambda t: [t[name] for name in INPUTS], "'subject', 'body'.* takes a data frame"),
        (lambda t: t.assign(tier=pd.Series(["\ud800"] * len(t), dtype=object)), "'tier' is not valid"),
        (lambda t: k.text_dataset(t, text=["subject", "body"], label="team"), "lacks 'tier', 'amount'"),
        (lambda t: t.assign(amount="12 EUR"), "'amount' held numbers.*'12 EUR'"),
        (lambda t: t.assign(urgent="yes"), "'urgent' held numbers or logicals.*'yes'"),
        (lambda t: t.assign(tier=1.5), "'tier' held categories.*double"),
        (lambda t: t.assign(tier=pd.Timestamp("2020-01-01")), "'tier' holds timestamp"),
        (lambda t: t.assign(subject=3), "`subject` holds 3"),
    ],
)
def test_a_missing_column_or_one_of_another_type_is_named(model, test, change, message):
    with pytest.raises(k.Error, match=message):
        k.classify(model, change(test))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, t: k.classify(m, t, text="body"), r"`text` must be 2 columns.*'subject', 'body'"),
        (lambda m, t: k.classify(m, t, text=["body", "body"]), "`text` must be 2 columns"),
        (lambda m, t: k.classify(m, t, text=["tier", "body"]), "'tier'.* both 'subject' and 'tier'"),
        (lambda m, t: k.text_dataset(t, text="body", features="team", label="team"), "`label`.*'team'"),
        (lambda m, t: k.text_dataset(t, text="body", features="body"), "'body' twice"),
        (lambda m, t: k.evaluate(m, t, t["team"], label="team"), "`y` must be left out"),
        (lambda m, t: k.fit(m, ["a"], ["b"], features="tier"), "names columns, so the data must be a table"),
        (lambda m, t: k.fit(k.text_classifier(), t.assign(subject=""), label="team", **COLUMNS), "'subject'"),
        (lambda m, t: k.fit(k.text_classifier("cnn"), t, label="team", **COLUMNS), "One column.*'subject'"),
        (lambda m, t: k.export_savedmodel(m, "unused"), "one column of texts.*'subject'"),
        (lambda m, t: list(k.text_dataset(t, label="team", **COLUMNS)), "One column.*'subject'"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(model, test, call, message):
    with pytest.raises(k.Error, match=message):
        call(model, test)


def test_a_network_takes_its_one_column_of_a_table_and_refuses_more(bag_model, test):
    network = bag_model(test["body"], 5, "softmax")
    with pytest.raises(k.Error, match=r"One column.*'tier'"):
        k.fit(network, test, text="body", features="tier", label="team")
    k.fit(network, test, text="body", label="team", validation_data=test[:20], verbose=0)
    np.testing.assert_array_equal(k.predict(network, test), k.predict(network, test["body"]))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda t: "queue " + t["team"], "gives the label away"),
        (lambda t: t["team"].factorize()[0] + np.linspace(0, 0.9, len(t)), "gives the label away"),
        (lambda t: t["team"].where(t["urgent"]), "gives the label away"),
        (lambda t: [f"2020-01-0{row % 9 + 1}" for row in range(len(t))], "holds dates"),
        (lambda t: np.nan, "has no number or category"),
        (lambda t: np.arange(len(t)) + 1000, "looks like an id"),
        (lambda t: [f"T-{row}" for row in range(len(t))], "looks like an id"),
        (lambda t: ["unknown", *range(len(t) - 1)], "has mostly numbers, but also 'unknown'"),
    ],
)
def test_a_column_that_would_mislead_is_named_at_fit(test, linear, column, message):
    with pytest.warns(UserWarning, match=f"'extra'.* {message}"):
        linear(test.assign(extra=column), text="body", features=["extra", "amount"], label="team")


def test_copies_stay_together_whatever_their_features_and_the_order_of_columns(train):
    first = k.text_dataset(train[:150], label="team", **COLUMNS)
    copies = train[:150].assign(subject=lambda t: "RE: " + t["subject"], amount=lambda t: t["amount"] + 1)
    second = k.text_dataset(copies, label="team", **{key: names[::-1] for key, names in COLUMNS.items()})
    both = k.dataset_concatenate(first, second) | k.dataset_cache()
    left, right = map(k.to_pandas, k.split_dataset(both, right_size=0.3, shuffle=True))
    assert list(left) == [*INPUTS, "label"]
    assert len(right) > 70 and not set(left["body"]) & set(right["body"])
    texts = k.cross_validate(k.text_classifier(), both, folds=3)["texts"]
    assert texts["fold"][:150].tolist() == texts["fold"][150:].tolist()
    assert texts["body"].tolist() == train["body"][:150].tolist() * 2


def test_a_few_stock_texts_leave_the_features_to_tell_rows_apart(train):
    table = train.assign(body="please call me", team=train["amount"] > 80).dropna(subset="amount")
    table["team"] ^= np.arange(len(table)) % 20 == 0
    found = k.cross_validate(
        k.text_classifier(), table, text="body", features="amount", label="team", folds=2
    )
    assert found["scores"]["accuracy"].min() > 0.85


def test_a_threshold_leaves_out_the_training_rows(train, test, linear, capsys):
    model = linear(train, label="team", **COLUMNS)
    mixed = k.text_dataset(
        pd.concat([train[:40], test]), label="team", text=["body", "id", "subject"], features=INPUTS[2:]
    )
    assert k.choose_threshold(model, mixed, accuracy=0.8)["automated"] > 0.9
    assert "Left out 40 texts" in capsys.readouterr().out


def test_validation_and_a_second_fit_keep_to_the_columns(train, test):
    history = k.fit(k.text_classifier(), train, label="team", validation_data=test, verbose=0, **COLUMNS)
    assert history.history["val_accuracy"] == [k.evaluate(history, test, test["team"])["accuracy"]]
    assert k.fit(history, test, label="team", verbose=0).model.columns == INPUTS
    assert k.fit(history, test[:50], features="tier", label="team", verbose=0).model.columns == INPUTS[:3]
    assert k.fit(history, test["body"][:50], test["team"][:50], verbose=0).model.columns == ["body"]


def test_explanations_name_the_column_and_add_up_to_the_score(train, test, linear):
    model = linear(train, train["team"] == "billing", **COLUMNS)
    rows = test[:6].assign(subject=[None, *test["subject"][1:6]])
    explanation = k.explain_text(model, rows, label=True)
    assert list(explanation) == ["row", "label", "column", "word", "weight"]
    assert explanation.query("row == 1")["column"].unique().tolist() == INPUTS[1:]
    assert "tier:" in explanation.highlighted()
    chances = k.predict(model, rows)[:, 0].astype(float)
    assert np.ptp(np.log(chances / (1 - chances)) - explanation.groupby("row")["weight"].sum()) < 1e-2


def test_top_features_lists_each_column(model):
    top = k.top_features(model, 1).set_index(["label", "column"])
    assert len(top) == len(model.classes) * len(INPUTS)
    assert top.loc[("concierge", "tier"), ["feature", "kind"]].tolist() == ["gold", "category"]
    assert not 15 < float(top.loc[("fraud", "amount"), "feature"]) < 200


def test_the_estimator_takes_every_column_of_a_frame_unless_some_are_named(train, test):
    estimator = TextClassifier(random_state=0).fit(train[INPUTS[::-1]], train["team"])
    assert estimator.model_.columns == ["body", "subject", "urgent", "amount", "tier"]
    assert estimator.score(test, test["team"]) > 0.93
    named = TextClassifier(text="body", features="tier")
    assert 0.5 < cross_val_score(named, train, train["team"], cv=2).mean() < 0.9


def test_the_command(model, train, test, tmp_path, monkeypatch, capsys):
    def command(line):
        capsys.readouterr()
        assert main(line.split()) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    train.to_csv("train.csv", index=False)
    test.iloc[:, ::-1].to_csv("test.csv", index=False)
    command("train train.csv -o a.keras --text subject,body --features 3,4 --features urgent --label team")
    for option, expected in {
        "--top 2": k.classify(model, test, keep="id", top=2),
        "--probabilities": k.predict(model, test, type="prob", keep="id"),
    }.items():
        found = pd.read_csv(io.StringIO(command(f"classify a.keras test.csv --keep id {option}")))
        pd.testing.assert_frame_equal(found, expected.astype(found.dtypes), atol=1e-6)
    accuracy = k.evaluate(model, test, label="team")["accuracy"]
    assert f"accuracy: {accuracy:.4f}" in command("evaluate a.keras test.csv --label team")
    assert f"columns: {', '.join(INPUTS)}" in command("info a.keras")
    assert command("explain a.keras --file test.csv").startswith("row,label,column,word,weight")
