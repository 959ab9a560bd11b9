through_rds <- function(x, ...) {
  path <- withr::local_tempfile()
  saveRDS(x, path, ...)
  readRDS(path)
}

test_that("saveRDS() keeps a model as it is at that moment", {
  model <- bag_model()
  early <- NULL
  keep_first <- callback_lambda(on_epoch_end = function(epoch, logs) {
    if (epoch == 1) {
      early <<- list(model = through_rds(model), outputs = predict(model, pets$text))
    }
  })
  quiet_fit(model, pets$text, pets$label, epochs = 3, callbacks = keep_first)
  expect_equal(predict(early$model, pets$text), early$outputs)
  expect_false(isTRUE(all.equal(early$outputs, predict(model, pets$text))))

  copy <- through_rds(model, version = 2)
  expect_equal(predict(copy, pets$text), predict(model, pets$text))
  quiet_fit(copy, pets$text, pets$label)
  expect_equal(predict(through_rds(copy), pets$text), predict(copy, pets$text))
})

test_that("a change through the stock Keras network is saved too", {
  model <- bag_model()
  network <- as_keras_model(model)
  network$set_weights(lapply(network$get_weights(), `*`, 0))
  expect_equal(c(predict(through_rds(model), "purrs")), rep(1 / 3, 3), tolerance = 1e-6)
})

test_that("vectorizers, steps and datasets are kept, even if saved again before use", {
  vectorizer <- layer_text_vectorization()
  adapt(vectorizer, "a b b")
  expect_identical(through_rds(through_rds(vectorizer))("b a"), cbind(2L, 3L))
  expect_identical(through_rds(text_lower())("A"), "a")
  shouted <- dataset_map(text_dataset(pets), function(text, label) list(toupper(text), label))
  expect_identical(as.data.frame(through_rds(shouted)), as.data.frame(shouted))
})

test_that("an object that cannot be saved does not stop the rest, and says why when used", {
  broken <- dataset_map(text_dataset(pets), function(...) stop("no rows today"))
  reticulate::py_capture_output(copies <- through_rds(list(broken, text_lower())))
  expect_error(length(copies[[1]]), "could not be saved: no rows today")
  expect_identical(copies[[2]]("A"), "a")
})

test_that("a workspace and the knitr cache give a model back", {
  skip_if_not_installed("knitr")
  withr::local_dir(withr::local_tempdir())
  model <- linear_model()
  save(model, file = "workspace.RData")
  load("workspace.RData", loaded <- new.env())
  expect_identical(predict(loaded$model, "purrs"), predict(model, "purrs"))

  runs <- 0
  make <- function() {
    runs <<- runs + 1
    model
  }
  document <- c("```{r, cache = TRUE}", "cached <- make()", "```", "`r classify(cached, 'purrs')$label`")
  for (time in 1:2) {
    expect_match(knitr::knit(text = document, quiet = TRUE, envir = new.env()), "cat$")
  }
  expect_identical(runs, 1)
})

test_that("a callr worker takes a model, and hands one back", {
  model <- linear_model()
  work <- function(model, pets) {
    history <- generics::fit(pykeras3r::text_classifier(), pets$text, pets$label)
    list(outputs = predict(model, pets$text), model = history$model)
  }
  result <- in_new_r(work, model, pets)
  expect_equal(result$outputs, predict(model, pets$text))
  expect_identical(classify(result$model, pets$text)$label, pets$label)
})

test_that("attributes can be read, set and completed", {
  model <- linear_model()
  expect_identical(model$class_names, levels(pets$label))
  expect_true("class_names" %in% utils::.DollarNames(model, "^class"))
  model$threshold <- 1
  expect_true(classify(model, "purrs")$review)
  expect_error(model$treshold <- 1, "treshold")
})

test_that("an edit of `details` is saved, and the rest keeps its types", {
  model <- linear_model()
  python <- reticulate::py_run_string(local = TRUE, convert = FALSE, paste(
    "def add(model): model.details = model.details | dict(",
    "  one=['a'], whole=1.0, none=None, empty=[], bare={}, big=2**60 + 1, rows=[[1], [2.0]],",
    "  array=__import__('numpy').ones(1, 'float32'))",
    "def show(model): return repr({k: v for k, v in model.details.items() if k != 'notes'})",
    "def notes(model): return repr(model.details['notes'])",
    sep = "\n"
  ))
  ask_python <- function(name, model) reticulate::py_to_r(python[name](model))
  ask_python("add", model)
  path <- withr::local_tempfile(fileext = ".keras")
  save_model(model, path)
  before <- c(ask_python("show", model), ask_python("show", load_model(path)))

  model$details$notes <- list(version = "x", by = list(team = "a", ids = 1:2), on = as.Date("2020-02-03"))
  model$details$notes$version <- "y"
  model$details$notes$by$ids <- 3
  save_model(model, path, overwrite = TRUE)
  expect_identical(c(ask_python("show", model), ask_python("show", load_model(path))), before)
  expect_identical(
    ask_python("notes", load_model(path)),
    "{'version': 'y', 'by': {'team': 'a', 'ids': [3]}, 'on': '2020-02-03'}"
  )
  expect_equal(predict(load_model(path), pets$text), predict(model, pets$text))
  model$details$notes <- NULL
  expect_false("notes" %in% names(model$details))
})

test_that("classes can be renamed, and a threshold set, from vectors with names", {
  model <- linear_model()
  model$class_names <- sapply(model$class_names, toupper)
  model$threshold <- stats::quantile(c(0.6, 0.8), 0.5)
  path <- withr::local_tempfile(fileext = ".keras")
  save_model(model, path)
  loaded <- load_model(path)
  expect_identical(as.character(classify(loaded, "purrs")$label), "CAT")
  expect_equal(loaded$threshold, 0.7)
})

test_that("a wrong attribute is refused in R's words, and changes nothing", {
  model <- linear_model()
  error <- expect_error(model$threshold <- 70, "^`threshold` must .* Received: 70\\.$")
  expect_identical(error$argument, "threshold")
  expect_error(model$threshold <- NULL, "Received: NULL")
  expect_error(model$threshold <- NA, "^`threshold` must")
  expect_error(model$class_names <- c("a", "b"), 'Received: c("a", "b")', fixed = TRUE)
  expect_error(model$details$twice <- list(a = 1, a = 2), "a different name for each")
  expect_error(model$details$f <- identity, "details", class = "pykeras3r_error")
  expect_identical(list(model$threshold, model$class_names), list(0, levels(pets$label)))
})

test_that("a layer can be frozen through its model", {
  model <- bag_model()
  last <- length(model$layers)
  model$layers[[last]]$trainable <- FALSE
  expect_false(model$layers[[last]]$trainable)
})

test_that("a snapshot is taken only by saving, and is not kept", {
  reads <- 0
  counted <- dataset_map(text_dataset(pets), function(text, label) {
    reads <<- reads + 1
    list(text, label)
  })
  capture.output(print(counted), str(counted), utils::object.size(counted))
  expect_identical(reads, 0)
  expect_identical(as.data.frame(through_rds(counted))$text, pets$text)
  expect_null(get("snapshot", counted)[[1]]$bytes)
})
