once <- function(make) {
  value <- NULL
  function() {
    if (is.null(value)) {
      value <<- make()
    }
    value
  }
}

reviews <- once(function() as.data.frame(text_dataset_sample()))

# Three classes, whose levels are not in sorted order.
pets <- data.frame(
  text = rep(c("it purrs softly", "it barks loudly", "it sings sweetly"), 8),
  label = factor(rep(c("cat", "dog", "bird"), 8), c("dog", "cat", "bird"))
)

quiet_fit <- function(...) fit(..., verbose = 0)

bag_model <- function(texts = pets$text, units = 3, activation = "softmax") {
  vectorizer <- layer_text_vectorization(output_mode = "multi_hot") |> adapt(texts)
  keras_model_sequential() |>
    vectorizer() |>
    layer_dense(units, activation = activation) |>
    compile(optimizer_adam(0.2), metrics = "accuracy")
}

# Tests must not change it.
pet_model <- once(function() {
  set_random_seed(1)
  quiet_fit(bag_model(), pets$text, pets$label, epochs = 10)$model
})

linear_model <- function(x = pets$text, y = pets$label, ...) quiet_fit(text_classifier(), x, y, ...)$model

given_vectorizer <- function(...) layer_text_vectorization(vocabulary = c("a", "b", "c"), ...)

in_new_r <- function(code, ..., env = character()) {
  skip_if_not_installed("callr")
  callr::r(code, list(...), env = c(callr::rcmd_safe_env(), env))
}
