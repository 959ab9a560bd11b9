test_that("layers are counted from 1, and `from` has its name", {
  model <- keras_model_sequential(2) |> layer_dense(1, name = "a") |> layer_dense(1, name = "b")
  frozen <- function() vapply(1:2, function(at) !get_layer(model, index = at)$trainable, NA)
  expect_invisible(freeze_weights(model, from = 2))
  expect_identical(frozen(), c(FALSE, TRUE))
  unfreeze_weights(model, which = function(layer) layer$name == "b")
  expect_identical(frozen(), c(TRUE, FALSE))
  error <- expect_error(freeze_weights(model, from = 3), "`from` must be one of .* Received: 3")
  expect_identical(error$argument, "from")

  get_layer(model, "a") |> set_weights(list(cbind(c(2, 3)), 4))
  set_weights(model, get_weights(model, trainable = NA))
  expect_equal(lapply(get_weights(model, trainable = FALSE), c), list(c(2, 3), 4))
})

# The arguments in which a function departs from a signature, by name, position or default.
departures <- function(signature) {
  name <- as.character(signature[[1]])
  theirs <- as.list(signature)[-1]
  names(theirs) <- ifelse(vapply(theirs, is.name, NA), as.character(theirs), methods::allNames(theirs))
  ours <- formals(get0(paste0(name, ".pykeras3r_model")) %||% getExportedValue("pykeras3r", name))
  handed_on <- c("...", if (grepl("^(layer|loss|metric)_", name)) "dtype")
  by_position <- names(ours)[cumsum(names(ours) == "...") == 0]
  defaults <- intersect(names(Filter(Negate(is.name), theirs)), names(Filter(Negate(is.name), ours)))
  value <- function(default) if (!identical(default, NA)) eval(default)
  sprintf("%s(%s)", name, c(
    setdiff(names(theirs), c(names(ours), handed_on)),
    by_position[by_position != names(theirs)[seq_along(by_position)]],
    Filter(function(argument) !identical(value(ours[[argument]]), value(theirs[[argument]])), defaults)
  ))
}

test_that("a function with keras3's name has its arguments, their order and their defaults", {
  found <- unlist(lapply(parse(test_path("keras3-signatures.txt")), departures))
  # The first only names what follows the dataset. The others' help pages explain their defaults.
  expect_setequal(found, c(
    "dataset_concatenate(other)", "fit(epochs)", "layer_embedding(mask_zero)", "save_model(overwrite)",
    "text_line_dataset(compression_type)"
  ))
})

test_that("keras3's shapes, metrics and diagrams work from R", {
  expect_no_error(use_backend(Sys.getenv("KERAS_BACKEND", "tensorflow"), gpu = NA))
  expect_identical(format(layer_input(shape(NA))), format(keras_input(NA)))
  expect_identical(shape(diag(2), 3), c(2L, 2L, 3L))
  inputs <- layer_input(shape(2))
  model <- keras_model(inputs, layer_add(list(inputs, layer_dense(inputs, 2))) |> layer_dense(1, "sigmoid"))
  compile(model, metrics = custom_metric("ones", function(y_true, y_pred) y_true))
  expect_equal(evaluate(model, diag(2), c(0, 1))$ones, 0.5)
  picture <- plot(model, to_file = path <- withr::local_tempfile(fileext = ".png"))
  expect_identical(sum(picture$data$bend != 0), 1L)
  expect_true(file.exists(path))
})
