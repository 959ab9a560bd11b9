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
