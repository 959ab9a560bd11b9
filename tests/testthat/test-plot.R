# What a plot shows is tested in Python. These tests check that R draws it, and where.

names <- c("$5 to $10", "好评", "dog")
texts <- rep(c("price cost", "good fine", "bark woof"), 6)
pets <- text_classifier() |> fit(texts, rep(names, 6), verbose = 0)
asked <- list(texts = c("bark", "bark", "price", "good"), labels = names[c(3, 1, 1, 2)])

# The labels of the first panel's axis, at their positions.
axis_of <- function(picture, side) {
  guide <- ggplot2::get_guide_data(picture, side)
  stats::setNames(as.character(guide$.label), guide$.value)
}

test_that("a confusion matrix is a data frame, and each count is drawn in its cell", {
  withr::local_pdf(NULL)
  counts <- confusion_matrix(pets, asked$texts, asked$labels)
  expect_s3_class(counts, "data.frame")
  expect_equal(counts["$5 to $10", "dog"], 1)
  picture <- plot(counts)
  cells <- ggplot2::layer_data(picture, 2)
  drawn <- paste(axis_of(picture, "y")[as.character(cells$y)], axis_of(picture, "x")[cells$x], cells$label)
  expect_setequal(drawn, c("$5 to $10 $5 to $10 1", "$5 to $10 dog 1", "dog dog 1", "好评 好评 1"))
})

test_that("rows that were chosen or sorted are plotted and printed as they are", {
  withr::local_pdf(NULL)
  report <- classification_report(pets, asked$texts, asked$labels)
  worst <- report[order(report$precision)[1:2], ]
  picture <- plot(worst, metrics = "precision")
  expect_equal(ggplot2::layer_data(picture)$xmax, c(0.5, 1))
  expect_equal(axis_of(picture, "y")[["-1"]], "dog")
  expect_no_match(capture.output(print(worst)), "average")
  expect_no_match(capture.output(print(report[c(1, 1, 2), ])), "average")
  expect_output(print(report[order(report$f1), ]), "micro average: precision 0.750")
  expect_output(print(report[c("label", "support")]), "label support")
  expect_error(plot(report[c("label", "support")]), "columns that it came with")
})

test_that("a history is drawn at its epochs, with gaps where it was not validated", {
  bag <- text_vectorization(output_mode = "count") |> adapt(texts)
  history <- keras_model_sequential() |>
    bag() |>
    layer_dense(3, "softmax") |>
    compile() |>
    fit(texts, rep(names, 6), epochs = 3, validation_data = unname(asked), validation_freq = 2)
  expect_silent(picture <- plot(history, path = withr::local_tempfile(fileext = ".png")))
  points <- ggplot2::layer_data(picture, 2)
  expect_equal(points$x, c(1, 2, 3, 2))
  expect_equal(points$y, c(history$metrics$loss, history$metrics$val_loss[2]))
})

test_that("scores print as numbers and plot as a donut", {
  scores <- evaluate(pets, asked$texts, asked$labels)
  expect_output(print(scores), "0.75")
  expect_equal(ggplot2::layer_data(plot(scores))$ymax, c(0.75, 1))
  expect_error(plot(scores, metrics = "height"), "`metrics` must be among", class = "pykeras3r_error")
})

test_that("text_stats draws its classes beside its histograms, also after it was stored", {
  stats <- unserialize(serialize(text_stats(asked$texts, asked$labels, vectorizer = pets), NULL))
  bars <- ggplot2::layer_data(plot(stats))
  expect_equal(bars$xmax[bars$PANEL == 1], c(2, 1, 1))
  expect_equal(as.vector(tapply(bars$ymax, bars$PANEL, sum))[2:3], c(4, 4))
})

test_that("`path` writes each format, whatever the script of the names", {
  report <- confusion_matrix(pets, asked$texts, asked$labels, normalize = TRUE)
  for (extension in c(".png", ".pdf", ".svg", ".JPG")) {
    path <- withr::local_tempfile(fileext = extension)
    expect_silent(plot(report, path = path))
    expect_gt(file.size(path), 1000)
  }
  expect_error(plot(report, path = "model.keras"), "ends in one of")
})

test_that("type shrinks to fit a small device", {
  report <- confusion_matrix(pets, asked$texts, asked$labels)
  size_on <- function(inches) {
    withr::with_pdf(NULL, plot(report)$theme$axis.text$size, width = inches, height = inches)
  }
  expect_lt(size_on(2), size_on(10) * 0.7)
})

test_that("a report is a table in an HTML document, and text in any other", {
  skip_if_not_installed("knitr")
  texts <- c("it purrs", "it sings")
  report <- classification_report(linear_model(texts, c("cat", "<bird")), texts, c("cat", "<bird"))
  expect_output(knitr::knit_print(report), "macro average")
  local_mocked_bindings(is_html_output = function(...) TRUE, .package = "knitr")
  expect_match(knitr::knit_print(report), "<table .*<th>&lt;bird</th>.*macro average")
  expect_output(knitr::knit_print(report["f1"]), "f1")
})
