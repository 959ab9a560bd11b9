# Handles on models, vectorizers, layers and datasets. They survive saveRDS(), save() and callr.
#
# A handle holds `pointer`, which R cannot save, and `snapshot`, which it can. Saved handles call
# call_handle() by that name.

new_handle <- function(object, class, callable) {
  holder <- new.env(parent = topenv())
  hold(holder, object)
  handle <- if (callable) eval(quote(function(object, ...) call_handle(object, ...)), holder) else holder
  structure(handle, class = c(class, "pykeras3r_object", if (callable) "function"))
}

hold <- function(holder, object) {
  assign("pointer", object, holder)
  assign("snapshot", new_snapshot(object), holder)
}

python_object <- function(handle) {
  holder <- holder_of(handle)
  if (reticulate::py_is_null_xptr(get("pointer", holder))) {
    hold(holder, from_snapshot(get("snapshot", holder)))
  }
  get("pointer", holder)
}

holder_of <- function(handle) {
  if (is.function(handle)) environment(handle) else handle
}

call_handle <- function(object, ...) {
  handle <- sys.function(sys.parent())
  call_python(bridge()$run, c(list(handle, object), dots(...)), sys.call(sys.parent()))
}

ask <- function(handle, question, ..., call = sys.call(-1)) {
  call_python(bridge()[[question]], list(object = handle, ...), call)
}

`$.pykeras3r_object` <- function(x, name) {
  ask(x, "attribute", name = name, call = NULL)
}

`$<-.pykeras3r_object` <- function(x, name, value) { # nolint: object_name_linter.
  # Names on a vector, as quantile() and sapply() leave them, do not make the attribute a mapping.
  value <- changed_parts(if (is.atomic(value)) unname(value) else value, `$.pykeras3r_object`(x, name))
  value <- rapply(list(value), format, c("Date", "POSIXct"), how = "replace")[[1]]
  ask(x, "set_attribute", name = name, value = value, call = NULL)
  x
}

`[[.pykeras3r_object` <- function(x, i, ...) {
  if (is.character(i)) `$.pykeras3r_object`(x, i) else NextMethod()
}

`[[<-.pykeras3r_object` <- function(x, i, value) { # nolint: object_name_linter.
  `$<-.pykeras3r_object`(x, i, value)
}

# `model$details$version <- "2"` sends all of `details` back, and R has fewer types than Python.
# So each part that is as it was read goes as Python's `...`, and Python keeps what it has.
changed_parts <- function(new, old) {
  if (identical(new, old)) {
    return(reticulate::py_ellipsis())
  }
  if (is.vector(new, "list") && is.list(old)) {
    for (at in which(nzchar(names(new)) & names(new) %in% names(old))) {
      new[at] <- list(changed_parts(new[[at]], old[[names(new)[at]]]))
    }
  }
  new
}

.DollarNames.pykeras3r_object <- function(x, pattern = "") {
  grep(pattern, ask(x, "attribute_names"), value = TRUE)
}

format.pykeras3r_object <- function(x, ...) {
  ask(x, "show")
}

print.pykeras3r_object <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

str.pykeras3r_object <- function(object, ...) {
  writeLines(paste0(" ", format(object)))
}

summary.pykeras3r_object <- function(object, ...) {
  call_python("summary", list(object = object), quote(summary()))
}

length.pykeras3r_dataset <- function(x) {
  ask(x, "length")
}

r_to_py.pykeras3r_object <- function(x, convert = FALSE) {
  python_object(x)
}

as.data.frame.pykeras3r_dataset <- function(x, ...) {
  call_python("to_pandas", list(x), sys.call())
}
