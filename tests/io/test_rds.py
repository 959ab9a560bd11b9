import datetime
import shutil
import subprocess

import pytest

import pykeras3r as k

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")

SAVE = """
frame <- data.frame(id = c("007", "8", ""), text = c("caf\\u00e9 au lait", NA, "NA"),
                    label = factor(c("pos", "neg", NA)), stars = c(0.1, NA, 1), seen = c(TRUE, NA, FALSE),
                    day = as.Date("2020-01-02"))
frame$tags <- list(c("a", "b"), character(), "a")
saveRDS(frame, "frame.rds")
saveRDS(1:3, "vector.rds")
save(frame, file = "workspace.rds")
saveRDS(structure(frame, hook = mean), "function.rds")

texts <- c("tr\\u00e8s bon", "far too long", "no idea", "a fine cast")
survey <- data.frame(text = iconv(texts, "UTF-8", "latin1"))
survey$label <- structure(c(2, 1, 99, 2), labels = c(bad = 1, good = 2, refused = 99), na_values = 99,
                          class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double"))
bits <- as.raw(c(1, 0, 0, 0, 0, 0, 32, 0, 2, 0, 0, 0, 0, 0, 32, 0, rep(0, 7), 128, rep(255, 8)))
survey$id <- structure(readBin(bits, "double", 4, endian = "little"), class = "integer64")
survey$seen <- as.POSIXct("2020-01-02 03:04:05", tz = "UTC")
survey$row <- as.character(1:4)
survey$grade <- ordered(c("low", "high", "low", "high"), c("low", "mid", "high"))
survey$scores <- matrix(1:8, 4)
survey$inner <- data.frame(a = 1:4)
attr(survey, "hook") <- list(new.env(), y ~ x, methods::new("externalptr"))
saveRDS(survey, "survey.rds", compress = "xz")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rds")
    subprocess.run(["Rscript", "-e", SAVE], cwd=folder, check=True)
    return folder


def test_a_data_frame_that_r_saved(folder, read):
    day = datetime.date(2020, 1, 2)
    names, rows, _ = read(folder / "frame.rds")
    assert names == ["id", "text", "label", "stars", "seen", "day", "tags"]
    assert rows == [
        ("007", "café au lait", "pos", 0.1, True, day, ["a", "b"]),
        ("8", None, "neg", None, None, day, []),
        ("", "NA", None, 1.0, False, day, ["a"]),
    ]


def test_it_is_a_dataset_like_any_other(folder):
    assert k.text_dataset_from_file(folder / "frame.rds").class_names == ["neg", "pos"]
    assert k.text_dataset_from_file(folder / "survey.rds", label="grade").class_names == [
        "low",
        "mid",
        "high",
    ]


def test_classed_columns_keep_their_meaning(folder, read, trained):
    assert k.text_dataset_from_file(folder / "survey.rds").class_names == ["bad", "good"]
    names, rows, _ = read(folder / "survey.rds")
    assert names == ["text", "label", "id", "seen", "row", "grade"]
    assert [row[1] for row in rows] == ["good", "bad", None, "good"]
    seen = datetime.datetime(2020, 1, 2, 3, 4, 5, tzinfo=datetime.UTC)
    assert rows[0] == ("très bon", "good", 2**53 + 1, seen, "1", "low")
    kept = k.classify(trained, folder / "survey.rds", keep="id")["id"]
    assert kept.fillna(0).tolist() == [2**53 + 1, 2**53 + 2, 0, -1]


def test_dates_are_no_labels(folder):
    with pytest.raises(TypeError, match="not a label"):
        k.text_dataset_from_file(folder / "frame.rds", label="day")


@pytest.mark.parametrize("name", ["vector.rds", "workspace.rds", "function.rds"])
def test_other_objects_are_refused(name, folder):
    with pytest.raises(ValueError, match=f"{name} .*Save a data frame with saveRDS"):
        k.text_dataset_from_file(folder / name)
