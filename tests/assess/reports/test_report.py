import pickle

import pytest

import pykeras3r as k

REPORTS = [k.confusion_matrix, k.classification_report, lambda model, *data: k.text_stats(*data)]


@pytest.mark.parametrize("make", REPORTS)
def test_class_names_stay_text(awkward, make):
    report = make(*awkward)
    text, page = repr(report), report._repr_html_()
    assert "<b>&\\x1b[31m" in text and "\x1b" not in text + page
    assert "&lt;b&gt;&amp;" in page and "<b>" not in page
    assert "mathjax_ignore" in page
    assert max(map(len, text.splitlines())) < 140


def test_the_data_keeps_the_whole_names(awkward):
    assert k.classification_report(*awkward)["label"].tolist() == awkward[2]


def test_a_small_matrix_prints_whole(pets):
    assert [line.split() for line in repr(k.confusion_matrix(*pets, normalize=True)).splitlines()] == [
        ["predicted", "dog", "cat", "fish"],
        ["label"],
        ["dog", "1.000", "0.000", "0.000"],
        ["cat", "0.333", "0.667", "0.000"],
        ["fish", "-", "-", "-"],
    ]


def test_a_large_matrix_prints_its_confusions(many):
    _header, first, footer = repr(k.confusion_matrix(*many)).splitlines()
    assert first.split() == ["1", "class", "129", "class", "128", "2"]
    assert "130 x 130" in footer


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_only_a_whole_report_shows_averages(pets):
    report = k.classification_report(*pets)
    assert "micro average: precision 0.750" in repr(report) and "micro average" in report._repr_html_()
    worst = report.head(1)
    report.drop(report.index[1:], inplace=True)
    for part in (worst, report):
        assert "average" not in repr(part) + part._repr_html_()


def test_a_changed_report_still_prints(pets):
    report = k.classification_report(*pets)
    report["note"] = [["a", "list"], None, "text"]
    assert "['a', 'list']" in repr(report)
    del report["f1"]
    assert "precision" in repr(report) and "average" not in repr(report)


@pytest.mark.parametrize("make", REPORTS)
def test_a_report_survives_pickling(pets, make):
    report = make(*pets)
    assert repr(pickle.loads(pickle.dumps(report))) == repr(report)
