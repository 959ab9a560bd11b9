test_that("a verb without its model shows the right call", {
  model <- linear_model()
  data <- text_dataset(pets)
  path <- withr::local_tempfile(fileext = ".keras")
  shows <- function(code, call) expect_error(code, call, class = "pykeras3r_error")
  shows(save_model(path, model), "save_model\\(model, ")
  shows(fit(text_classifier, data), "text_classifier\\(\\)")
  shows(fit(data, model), "fit\\(object, ")
  shows(fit(pets$text, pets$label, model), "fit\\(object, ")
  shows(compile(keras_model_sequential), "Received: a function.*compile\\(object")
  shows(evaluate(path, data), "load_model\\(")
  shows(predict(path, "purrs"), "load_model\\(")
  shows(get_vocabulary(model), "get_vocabulary\\(")
  expect_false(file.exists(path))
})

test_that("other packages' objects meet the generics as they were", {
  expect_error(predict(structure(1, class = "other")), "^no applicable method for 'predict' .* \"other\"$")
  expect_error(fit(pets$text, pets$label), "no applicable method.*fit\\(model, ")
  expect_equal(predict(stats::lm(y ~ x, list(x = 1:3, y = 1:3)), list(x = 4)), c("1" = 4))
  work <- function() {
    registerS3method("fit", "default", function(object, ...) "theirs", asNamespace("generics"))
    library(pykeras3r)
    list(fit(1), inherits(try(predict(NULL), silent = TRUE), "try-error"), isNamespaceLoaded("reticulate"))
  }
  expect_identical(in_new_r(work), list("theirs", TRUE, FALSE))
})
