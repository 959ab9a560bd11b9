# Files as people save them, ordinary mistakes and damaged models, as an R user meets them.

rows_of <- function(...) as.data.frame(suppressMessages(text_dataset_from_file(...)))

corpus <- function(...) {
  skip_if(!nzchar(Sys.getenv("PYKERAS3R_DATA")), "needs the public corpora: set PYKERAS3R_DATA")
  file.path(Sys.getenv("PYKERAS3R_DATA"), ...)
}

test_that("tables that R writes come back as typed", {
  table <- data.frame(text = c("NA", "007", "say \"hi\";\nthen, caf\u00e9"), label = c("a", "b", "a"))
  writers <- list(
    csv = function(path) utils::write.csv(table, path, fileEncoding = "UTF-8"),
    csv = function(path) utils::write.csv2(table, path, row.names = FALSE, fileEncoding = "UTF-8"),
    tsv = function(path) utils::write.table(table, path, sep = "\t", row.names = FALSE, qmethod = "double"),
    rds = function(path) saveRDS(table, path)
  )
  for (index in seq_along(writers)) {
    path <- tempfile(fileext = paste0(".", names(writers)[index]))
    writers[[index]](path)
    rows <- rows_of(path, text = "text", label = "label")
    expect_identical(rows$text, table$text)
    expect_identical(as.character(rows$label), table$label)
  }
})

test_that("the public corpora keep all their rows", {
  expect_identical(nrow(rows_of(corpus("sms", "SMSSpamCollection"))), 5574L)
  expect_identical(nrow(rows_of(corpus("banking77", "train.csv"))), 10003L)
  expect_warning(spam <- rows_of(corpus("sms", "spam.csv")), "50 rows")
  expect_identical(nrow(spam), 5572L)
  expect_true(any(grepl("\u00a3", spam$text)))
})

test_that("a folder's clutter is ignored, and subsets that would overlap are refused", {
  folder <- tempfile()
  for (label in c("a", "b")) {
    dir.create(file.path(folder, label), recursive = TRUE)
    for (name in c(paste0(1:9, ".TXT"), "10", ".DS_Store")) writeLines(name, file.path(folder, label, name))
  }
  read <- function(...) text_dataset_from_directory(folder, validation_split = 0.2, verbose = FALSE, ...)
  training <- read(subset = "training", seed = 1)
  expect_identical(nrow(as.data.frame(training)), 16L)
  expect_error(read(subset = "validation", seed = 2), "overlaps the training subset")
})

test_that("a split of sorted rows is representative, keeps copies together and a lone example in training", {
  texts <- c(paste("a", rep(1:10, 2)), paste("b", 1:20), "c")
  parts <- lapply(split_dataset(text_dataset(texts, substr(texts, 1, 1)), right_size = 0.2), as.data.frame)
  expect_identical(as.vector(table(parts[[2]]$label)), c(4L, 4L, 0L))
  expect_length(intersect(parts[[1]]$text, parts[[2]]$text), 0)
})

test_that("spellings of a label or a word are one", {
  expect_warning(data <- text_dataset(c("x", "y", "z"), c("spam", "Spam ", "spam")), "one class")
  expect_identical(data$class_names, "spam")
  words <- layer_text_vectorization() |> adapt("caf\u00e9 cafe\u0301 CAF\u00c9")
  expect_identical(get_vocabulary(words, FALSE), "caf\u00e9")
})

test_that("what would give a wrong result is refused or marked", {
  expect_error(evaluate(pet_model(), "it swims", "fish"), "fish")
  expect_error(adapt(pet_model()$vectorizer, "other words"), "change the ids")
  expect_error(layer_text_vectorization()("a"), "never adapted")
  small <- keras_model_sequential() |>
    (given_vectorizer())() |>
    layer_embedding(3, 2) |>
    layer_global_max_pooling_1d()
  expect_error(predict(small, "a"), "vocabulary has 5 ids")
  unknown <- classify(pet_model(), "zzzz")
  expect_true(unknown$review && is.finite(unknown$probability))
})

test_that("a cut or foreign model file is named", {
  path <- tempfile(fileext = ".keras")
  save_model(pet_model(), path)
  writeBin(readBin(path, "raw", file.size(path) %/% 2), path)
  expect_error(load_model(path), "is damaged")
  writeLines("text,label", path)
  expect_error(load_model(path), "not a model file")
})
