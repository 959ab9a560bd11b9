# What fit() returns: a list of `params`, `metrics`, `epoch` and `model`.

print.pykeras3r_history <- function(x, ...) {
  epochs <- length(x$epoch)
  cat("Trained for ", epochs, ngettext(epochs, " epoch", " epochs"), ". At the end:\n", sep = "")
  print(signif(unlist(lapply(x$metrics, utils::tail, 1)) %||% numeric(), 4))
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
