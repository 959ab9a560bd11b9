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
