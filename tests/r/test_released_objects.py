"""What version 0.1.0 saved with saveRDS() opens, and answers as it did."""

from pathlib import Path

SAVED = Path(__file__).parents[1] / "archive" / "released" / "objects.rds"
CHECK = """
library(pykeras3r)
library(testthat)
again <- function(objects) unserialize(serialize(objects, NULL))
check <- function(saved) with(saved, {
  expect_equal(predict(model, answers$x), answers$model, tolerance = 1e-5)
  expect_equal(predict(history, answers$x), answers$history, tolerance = 1e-5)
  expect_length(history$metrics$loss, 2)
  expect_identical(history$class_names, model$class_names)
  expect_identical(vectorizer(answers$x), answers$vectorizer)
  expect_identical(as.data.frame(dataset), answers$dataset)
  expect_identical(cleaning("ABC"), "abc")
  expect_null(untrained$class_names)
  expect_identical(fit(untrained, text_dataset_sample(), verbose = 0)$class_names, model$class_names)
})
saved <- readRDS(commandArgs(trailingOnly = TRUE))
check(again(saved)) # saved again before any use
invisible(lapply(saved, format))
check(again(saved)) # and after
cat("all opened")
"""


def test_the_objects_of_the_release_open(run_r, tmp_path):
    (tmp_path / "check.R").write_text(CHECK)
    assert run_r(tmp_path / "check.R", SAVED).endswith("all opened")
