test_that("set.seed() makes a run repeatable", {
  run <- function(seed) {
    set.seed(seed)
    rows <- sample(nrow(pets), 18)
    model <- bag_model()
    quiet_fit(model, paste(pets$text[rows], rows), pets$label[rows], batch_size = 4, validation_split = 0.2)
    predict(model, "purrs")
  }
  first <- run(1)
  expect_identical(run(1), first)
  expect_false(identical(run(2), first))
})

test_that("the same seed twice in a row is noticed, and no seed gives new draws", {
  split <- function() as.data.frame(split_dataset(text_dataset_sample(), 0.5, shuffle = TRUE)[[1]])$text
  set.seed(3)
  first <- split()
  set.seed(3)
  expect_identical(split(), first)
  expect_false(identical(split(), first))
})

test_that("set_random_seed() seeds R too", {
  set_random_seed(5)
  first <- runif(1)
  set_random_seed(5)
  expect_identical(runif(1), first)
})

test_that("two reads of a folder split it alike, whatever R draws between them", {
  folder <- withr::local_tempdir()
  for (number in 1:20) {
    dir.create(class <- file.path(folder, number %% 2), showWarnings = FALSE)
    writeLines(paste("text", number), file.path(class, paste0(number, ".txt")))
  }
  read <- function(subset) {
    runif(1)
    text_dataset_from_directory(folder, validation_split = 0.5, subset = subset, verbose = FALSE) |>
      as.data.frame()
  }
  expect_length(union(read("training")$text, read("validation")$text), 20)
})

test_that("loading and classifying leave R's random numbers alone, and do not start them", {
  save_model(linear_model(), path <- withr::local_tempfile(fileext = ".keras"))
  set.seed(1)
  state <- .Random.seed
  model <- load_model(path)
  classify(model, "purrs")
  classification_report(model, pets$text, pets$label)
  expect_identical(.Random.seed, state)
  rm(.Random.seed, envir = globalenv())
  classify(load_model(path), "purrs")
  expect_false(exists(".Random.seed", globalenv()))
})
