# Starting Python, as late as possible.

session <- new.env(parent = emptyenv())

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

.onLoad <- function(libname, pkgname) {
  # Loading reticulate takes over half a second, so it waits for its first use too.
  when_loaded("reticulate", declare_requirements)
  when_loaded("parsnip", register_with_parsnip)
  catch_misplaced_models()
  delayedAssign("as_iterator", reticulate::as_iterator, assign.env = topenv())
  delayedAssign("iter_next", reticulate::iter_next, assign.env = topenv())
}

when_loaded <- function(package, action) {
  if (isNamespaceLoaded(package)) action() else setHook(packageEvent(package, "onLoad"), action)
}

# Where install.R put the Python code, or else the checkout that pkgload has loaded.
python_folder <- function() {
  home <- getNamespaceInfo("pykeras3r", "path")
  if (dir.exists(file.path(home, "python"))) file.path(home, "python") else home
}

python_module <- function(name) {
  reticulate::import_from_path(paste0("pykeras3r.", name), python_folder())
}

bridge <- function() {
  if (is.null(session$bridge)) {
    needs <- checked_python()
    python <- reticulate::py_exe()
    complain <- function() needs$complaint(as.list(python_requirements), python_versions, python)
    module <- tryCatch(python_module("_r.bridge"), error = function(error) {
      stop(complain() %||% conditionMessage(error), call. = FALSE)
    })
    session$bridge <- module$connect(as.list(python_requirements), python_versions, python)
    reg.finalizer(session, function(session) session$bridge$clean_up(), onexit = TRUE)
  }
  session$bridge
}

# TensorFlow's module, imported at its first use.
tf <- structure(list(), class = "pykeras3r_tf")

tensorflow <- function() {
  session$tensorflow <- session$tensorflow %||% call_python(bridge()$tensorflow)
  session$tensorflow
}

`$.pykeras3r_tf` <- function(x, name) {
  tensorflow()[[name]]
}

.DollarNames.pykeras3r_tf <- function(x, pattern = "") {
  if (is.null(session$tensorflow)) character() else utils::.DollarNames(session$tensorflow, pattern)
}

print.pykeras3r_tf <- function(x, ...) {
  cat("<TensorFlow's Python module>\n")
  invisible(x)
}
