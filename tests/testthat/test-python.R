test_that("attaching starts no Python, masks nothing, and declares what Python needs", {
  result <- in_new_r(function() {
    options(conflicts.policy = "strict")
    library(pykeras3r)
    loaded <- loadedNamespaces()
    library(reticulate)
    list(loaded = loaded, started = py_available(), packages = py_require()$packages)
  })
  expect_false(any(c("reticulate", "ggplot2", "Matrix") %in% result$loaded))
  expect_false(result$started)
  expect_true(all(python_requirements %in% result$packages))
})

test_that("a Python that lacks packages is named, with the command that mends it", {
  skip_on_os("windows")
  folder <- withr::local_tempdir()
  system2(reticulate::py_exe(), c("-m", "venv", "--without-pip", shQuote(folder)))
  python <- file.path(folder, "bin", "python")
  work <- function() tryCatch(pykeras3r::text_lower("A"), error = conditionMessage)
  message <- in_new_r(work, env = c(RETICULATE_PYTHON = python, PYTHONPATH = "", VIRTUAL_ENV = ""))
  expect_match(message, paste0('pip install --python "', python, '" .*"keras>='))
})

test_that("once Python has started, no package is declared a second time", {
  asked <- NULL
  local_mocked_bindings(
    .package = "reticulate",
    py_available = function(...) TRUE,
    py_require = function(packages, ...) {
      if (missing(packages)) list(packages = c("numpy", "tensorflow[and-cuda]")) else asked <<- packages
    }
  )
  declare_requirements()
  expect_setequal(asked, grep("^(numpy|tensorflow)", python_requirements, value = TRUE, invert = TRUE))
})

test_that("keras3's cap on NumPy is named with its cure, if it has had any effect", {
  local_mocked_bindings(py_require = function(...) list(packages = "numpy<2"), .package = "reticulate")
  expect_true(checked_python()$is_met("numpy>=2"))
  local_mocked_bindings(import = function(...) stop("No solution found"), .package = "reticulate")
  expect_error(checked_python(), 'py_require("numpy<2", action = "remove")', fixed = TRUE)
})

test_that("a standardize function may use tf", {
  clean <- function(x) x |> tf$strings$lower() |> tf$strings$regex_replace("b", "c")
  expect_identical(given_vectorizer(standardize = clean)("A B"), cbind(2L, 4L))
  expect_error(given_vectorizer(standardize = function(x) gsub("b", "c", x)), "cannot be saved")
})

test_that("stock Keras models and tf.data datasets are taken", {
  keras <- reticulate::import("keras")
  stock <- keras$Sequential(list(keras$Input(list(2L)), keras$layers$Dense(2L, "softmax")))
  expect_identical(nrow(classify(stock, diag(2))), 2L)
  expect_identical(count_params(stock), 6L)
  expect_identical(dim(predict(stock, diag(2), verbose = 0)), c(2L, 2L))
  texts <- tf$data$Dataset$from_tensor_slices(pets$text)
  expect_identical(classify(pet_model(), texts)$label, pets$label)
})

test_that("the tensorflow package and this one work side by side", {
  skip_if_not_installed("tensorflow")
  expect_equal(tensorflow::evaluate(pet_model(), pets$text, pets$label)$accuracy, 1)
  expect_identical(text_lower(tensorflow::as_tensor(c("A", "B"))), c("a", "b"))
  expect_identical(c(as.array(tensorflow::tf$add(1, 2))), 3)
})

test_that("keras3 and this package work side by side", {
  skip_if_not_installed("keras3")
  stock <- keras3::keras_model_sequential(2) |> keras3::layer_dense(1, activation = "sigmoid")
  compile(stock, optimizer = optimizer_adam(), loss = "binary_crossentropy")
  expect_length(fit(stock, diag(2), c(0, 1), verbose = 0)$metrics$loss, 1)
  theirs <- keras3::evaluate(stock, diag(2), c(0, 1), verbose = 0)
  expect_equal(evaluate(stock, diag(2), c(0, 1))$loss, theirs$loss, tolerance = 1e-5)
  expect_identical(nrow(classify(stock, diag(2))), 2L)

  ours <- keras_model_sequential(2, layers = list(keras3::layer_dense(units = 1, activation = "sigmoid")))
  keras3::compile(ours, keras3::optimizer_sgd())
  expect_length(quiet_fit(ours, diag(2), c(0, 1), callbacks = keras3::callback_terminate_on_nan())$epoch, 1)
})
