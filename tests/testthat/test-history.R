test_that("what fit() returns prints as the trained model", {
  model <- quiet_fit(text_classifier(), pets$text, pets$label)
  expect_identical(capture.output(print(model)), format(model$model))
  network <- quiet_fit(bag_model(), pets$text, pets$label, epochs = 2)
  expect_output(print(network), "bird.*\nTrained for 2 epochs.*accuracy")
})

test_that("it reads, writes and completes the model's attributes", {
  model <- quiet_fit(text_classifier(), pets$text, pets$label)
  expect_identical(model$class_names, levels(pets$label))
  expect_identical(model[["details"]], model$model[["details"]])
  expect_false(classify(model, "purrs")$review)
  model$threshold <- 1
  expect_true(classify(model, "purrs")$review)
  model[["threshold"]] <- 0.25
  expect_identical(model$model$threshold, 0.25)
  model$model$threshold <- 0.5
  expect_identical(model$threshold, 0.5)
  expect_contains(utils::.DollarNames(model, "^(m|t)"), c("metrics", "model", "threshold"))
  expect_error(model$treshold <- 1, '"treshold".*"threshold"', class = "pykeras3r_error")
})

test_that("it stays a list of its own parts", {
  history <- quiet_fit(bag_model(), pets$text, pets$label, epochs = 2)
  expect_named(history, c("params", "metrics", "epoch", "model"))
  expect_identical(history[[3]], 1:2)
  history$metrics$accuracy <- NULL
  expect_named(history[["metrics"]], "loss")
  expect_output(str(history), "List of 4")
})
