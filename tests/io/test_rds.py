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
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rds")
    subprocess.run(["Rscript", "-e", SAVE], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_a_data_frame_that_r_saved(locale, folder, read, monkeypatch):
    monkeypatch.setenv("LC_ALL", locale)
    names, rows, _ = read(folder / "frame.rds")
    assert names == ["id", "text", "label", "stars", "seen", "day", "tags"]
    assert rows == [
        ("007", "café au lait", "pos", 0.1, True, "2020-01-02", ["a", "b"]),
        ("8", None, "neg", None, None, "2020-01-02", []),
        ("", "NA", None, 1.0, False, "2020-01-02", ["a"]),
    ]


def test_it_is_a_dataset_like_any_other(folder):
    assert k.text_dataset_from_file(folder / "frame.rds").class_names == ["neg", "pos"]


def test_other_objects_are_refused(folder):
    with pytest.raises(ValueError, match=r"vector\.rds is damaged, or holds no data frame"):
        k.text_dataset_from_file(folder / "vector.rds")
