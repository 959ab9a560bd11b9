test_that("an error names the R function, in R's syntax, with no trace of Python", {
  error <- expect_error(keras_input(shape = c(2, 3), dtype = "string"), class = "pykeras3r_error")
  expect_identical(conditionCall(error)[[1]], quote(keras_input))
  expect_identical(conditionMessage(error), "`shape` must be `c(1)` for a string input. Received: c(2, 3).")
  error <- expect_error(fit(pet_model(), pets$text, pets$label, epochs = TRUE), "Received: TRUE")
  expect_identical(conditionCall(error)[[1]], quote(fit))
  expect_error(layer_text_vectorization(standardize = tolower), "text_lower() |> text_replace(", fixed = TRUE)
  expect_error(classify(x = "purrs"), "`object` is missing")
  expect_error(classify(pet_model(), "purrs", kept = 1), "kept")
})

test_that("an error carries its argument, and counts positions from 1", {
  error <- expect_error(text_dataset(pets, text = 7), "^`text` must .* Received: 7\\.$")
  expect_identical(error$argument, "text")
  expect_error(classify(pet_model(), pets, keep = c(1, 9)), "Received: 9.", fixed = TRUE)
  expect_error(fit(pet_model(), pets$text, pets$label, initial_epoch = -1), "at least 1. Received: -1.")
  expect_error(classify(pet_model(), pets, keep = 0), "counts from 1. Received: 0.", fixed = TRUE)
})

test_that("the user's own values are not respelled", {
  expect_error(load_model("None (1, 2) True.keras"), "None (1, 2) True.keras", fixed = TRUE)
  expect_error(text_dataset(pets, text = "`a=True`"), 'Received: "`a=True`"', fixed = TRUE)
  expect_error(evaluate(pet_model(), "purrs", "None | a=(1, 2)"), '"None | a=(1, 2)"', fixed = TRUE)
})

test_that("a condition in an R function comes back as it was", {
  mine <- errorCondition("mine", class = "my_error")
  expect_error(length(dataset_map(text_dataset(pets), function(...) stop(mine))), class = "my_error")
  noisy <- dataset_map(text_dataset(pets), function(text, label) warning("mine too"))
  expect_identical(tryCatch(length(noisy), warning = conditionMessage), "mine too")
})

test_that("warnings are warnings, each time", {
  for (time in 1:2) {
    expect_warning(text_dataset(c("x", "y"), c("spam", "Spam")), "one class", class = "pykeras3r_warning")
  }
})

test_that("notes are messages, and a summary is output", {
  model <- bag_model()
  expect_message(fit(model, pets$text, pets$label, verbose = 2), "^Epoch 1/1")
  expect_match(tryCatch(fit(model, pets$text, pets$label, verbose = 2), message = conditionMessage), "Epoch")
  expect_output(summary(model), "Total parameters: 27")
})

test_that("a rendered document shows no progress, and a console does", {
  model <- bag_model()
  withr::with_options(list(knitr.in.progress = TRUE), expect_silent(fit(model, pets$text, pets$label)))
  local_mocked_bindings(is_watched = function() TRUE)
  expect_message(fit(model, pets$text, pets$label), "Epoch 1/1")
})

test_that("a trailing comma is allowed", {
  expect_s3_class(layer_text_vectorization(max_tokens = 5, ), "pykeras3r_vectorizer")
  expect_identical(classify(pet_model(), "purrs", ), classify(pet_model(), "purrs"))
  expect_identical(predict(pet_model(), "purrs", ), pet_model()("purrs", ), ignore_attr = TRUE)
})

test_that("an argument that another function hands on arrives", {
  vectorize <- function(length = 2) given_vectorizer(output_sequence_length = length)("a")
  expect_identical(vectorize(), cbind(2L, 0L))
})

test_that("cleaning without texts is a step", {
  clean <- text_lower() |> text_replace("b", "c") |> text_truncate(3)
  expect_identical(clean("A B C"), "a c")
  expect_identical(text_replace("b", "c")("ab"), "ac")
  expect_identical(text_replace(pattern = "b", replacement = "c")("ab"), "ac")
  expect_identical(given_vectorizer(standardize = clean)("A B"), cbind(2L, 4L))
  expect_identical(given_vectorizer(standardize = \(x) text_replace(x, "b", "c"))("a b"), cbind(2L, 4L))
})

test_that("a verb that changes its subject returns it invisibly", {
  vectorizer <- layer_text_vectorization()
  expect_identical(expect_invisible(adapt(vectorizer, "a")), vectorizer)
  expect_match(format(vectorizer), "3 tokens")
})

test_that("a layer without a model takes its settings by position", {
  inputs <- keras_input(shape = c(9, 2))
  expect_match(format(layer_conv_1d(4, 3, strides = 2)(inputs)), "c(NA, 4, 4)", fixed = TRUE)
  expect_match(format(layer_bidirectional(layer_gru(3))(inputs)), "c(NA, 6)", fixed = TRUE)
})

test_that("branches are joined from a list or one by one", {
  inputs <- keras_input(shape = 2)
  expect_match(format(layer_concatenate(list(inputs, inputs))), "c(NA, 4)", fixed = TRUE)
  expect_match(format(layer_concatenate(inputs, inputs, inputs)), "c(NA, 6)", fixed = TRUE)
})

test_that("Ctrl-C stops training and leaves a model that works", {
  skip_on_os("windows")
  model <- bag_model()
  before <- predict(model, "purrs")
  # Sent from Python, so that it arrives while Python runs.
  press <- reticulate::py_eval("lambda epoch, logs: epoch == 2 and __import__('signal').raise_signal(2)")
  outcome <- tryCatch(
    quiet_fit(model, pets$text, pets$label, epochs = 1000, callbacks = callback_lambda(on_epoch_end = press)),
    interrupt = function(condition) "stopped"
  )
  expect_identical(outcome, "stopped")
  expect_gt(predict(model, "purrs")[, "cat"], before[, 2])
  expect_length(quiet_fit(model, pets$text, pets$label)$epoch, 1)
})

test_that("a network in a forked process fails at once, and names the cluster that works", {
  skip_on_os("windows")
  model <- quiet_fit(bag_model(), pets$text, pets$label)
  attempt <- function(text) tryCatch(classify(model, text), error = conditionMessage)
  said <- parallel::mclapply(c("purrs", "barks"), attempt, mc.cores = 2)
  expect_match(unlist(said), "makeCluster")
})

test_that("a call that does not match its function is refused in R's words", {
  model <- text_classifier()
  error <- expect_error(fit(model, "a", "b", epoch = 2), "^`epoch` is not an argument of fit.* `epochs`")
  expect_identical(error$argument, "epoch")
  expect_error(fit(model, "a", "b", 2), "too many unnamed arguments in fit")
  expect_error(layer_dense(units = 1, size = 2), "^`size` is not an argument of layer_dense")
  expect_error(loss_hinge(margin = 2), "^`margin` is not an argument of loss_hinge")
  expect_error(optimizer_adam(lr = 1), "^`lr` is not an argument of optimizer_adam")
  expect_error(given_vectorizer()("a", pad = TRUE), "^`pad` is not an argument of this call")
  expect_error(layer_dense(), "^`units` is missing")
  expect_error(text_dataset_from_file(), "is missing, with no default")
})
