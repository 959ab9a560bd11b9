# What R saves in place of a pointer: the object's bytes, taken at the moment of saving.
#
# A copy taken after each call would cost time and memory, read every dataset, and miss what a callback or the
# stock Keras network changes. R has no hook for saving. But before it writes an environment, it looks up
# `.__NAMESPACE__.` there, to see whether that is a namespace, and an active binding of that name then runs.

# R writes the two environments in order: the first takes the bytes, and the second lets them go.
new_snapshot <- function(object) {
  force(object)
  saved <- new.env(parent = emptyenv())
  saved$bytes <- NULL
  # Once loaded from a file, the bytes are all there is of the object.
  is_live <- function() isNamespaceLoaded("reticulate") && !reticulate::py_is_null_xptr(object)
  list(
    before_saving(saved, function() if (is_live()) saved$bytes <- take_snapshot(object)),
    before_saving(new.env(parent = emptyenv()), function() if (is_live()) saved$bytes <- NULL)
  )
}

before_saving <- function(environment, action) {
  force(action)
  makeActiveBinding(".__NAMESPACE__.", function() {
    action()
    NULL
  }, environment)
  environment
}

take_snapshot <- function(object) {
  bridge()$dump(object)
}

from_snapshot <- function(snapshot) {
  saved <- snapshot[[1]]
  bytes <- if (is.environment(saved)) saved$bytes else saved # version 0.1.0 saved them bare
  python_object(call_python(bridge()$restore, list(reticulate::r_to_py(bytes)), quote(readRDS())))
}
