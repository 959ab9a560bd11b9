# Handles on models, vectorizers, layers and datasets. They survive saveRDS(), save() and callr.
#
# A handle holds `object`, a pointer that R cannot save, and `snapshot`, a list whose one element is computed
# whenever it is read (see pykeras3r/_r/snapshots.py). So R saves the object as it is at that moment.

new_handle <- function(object, class, callable) {
  holder <- new.env(parent = topenv())
  hold(holder, object)
  handle <- if (callable) eval(quote(function(object, ...) call_handle(object, ...)), holder) else holder
  structure(handle, class = c(class, "pykeras3r_object", if (callable) "function"))
}

hold <- function(holder, object) {
  assign("pointer", object, holder)
  assign("recipe", as.call(list(take_snapshot, object)), holder)
  bridge()$attach_snapshot(format.default(holder))
  rm("recipe", envir = holder)
}

take_snapshot <- function(object) {
  suspendInterrupts(bridge()$dump(object))
}

python_object <- function(handle) {
  holder <- holder_of(handle)
  if (reticulate::py_is_null_xptr(get("pointer", holder))) {
    restore <- bridge()$restore
    snapshot <- reticulate::r_to_py(get("snapshot", holder)[[1]])
    hold(holder, python_object(call_python(restore, list(snapshot), quote(readRDS()))))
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

ask <- function(handle, question, ...) {
  call_python(bridge()[[question]], list(handle, ...), sys.call(-1))
}

`$.pykeras3r_object` <- function(x, name) {
  ask(x, "attribute", name)
}

`$<-.pykeras3r_object` <- function(x, name, value) { # nolint: object_name_linter.
  ask(x, "set_attribute", name, value)
  x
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

length.pykeras3r_dataset <- function(x) {
  ask(x, "length")
}

r_to_py.pykeras3r_object <- function(x, convert = FALSE) {
  python_object(x)
}

as.data.frame.pykeras3r_dataset <- function(x, ...) {
  call_python("to_pandas", list(x), sys.call())
}

# evaluate() is a plain function: the generic in generics calls its model `x`, and so would take
# `evaluate(model, x = texts)` for a call on the texts. These serve whoever has such a generic attached.
generics_evaluate <- function(x, ...) evaluate(x, ...)
tensorflow_evaluate <- function(object, ...) evaluate(object, ...)
