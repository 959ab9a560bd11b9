# What fit() returns: a list of `params`, `metrics`, `epoch` and `model`. Any other name is the model's.

`$.pykeras3r_history` <- function(x, name) {
  x[[name]]
}

`$<-.pykeras3r_history` <- function(x, name, value) { # nolint: object_name_linter.
  x[[name]] <- value
  x
}

`[[.pykeras3r_history` <- function(x, i, ...) {
  if (is_of_model(x, i)) x$model[[i]] else NextMethod()
}

`[[<-.pykeras3r_history` <- function(x, i, value) { # nolint: object_name_linter.
  if (!is_of_model(x, i)) {
    return(NextMethod())
  }
  model <- x$model
  model[[i]] <- value
  x
}

is_of_model <- function(history, name) {
  is.character(name) && !name[[1]] %in% c("model", names(history))
}

.DollarNames.pykeras3r_history <- function(x, pattern = "") {
  union(grep(pattern, names(x), value = TRUE), .DollarNames(x$model, pattern))
}

print.pykeras3r_history <- function(x, ...) {
  print(x$model)
  if (epochs <- length(x$epoch)) {
    cat("Trained for ", epochs, ngettext(epochs, " epoch", " epochs"), ". At the end:\n", sep = "")
    print(signif(unlist(lapply(x$metrics, utils::tail, 1)), 4))
  }
  invisible(x)
}

as.data.frame.pykeras3r_history <- function(x, ...) {
  scores <- Filter(is.numeric, x$metrics)
  name <- rep(as.character(names(scores)), each = length(x$epoch))
  metric <- sub("^val_", "", name)
  data.frame(
    epoch = rep(x$epoch, length(scores)),
    value = as.double(unlist(scores)),
    metric = factor(metric, unique(metric)),
    data = factor(startsWith(name, "val_"), c(FALSE, TRUE), c("training", "validation"))
  )
}
