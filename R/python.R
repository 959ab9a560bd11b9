# Starting Python, as late as possible.

session <- new.env(parent = emptyenv())

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

.onLoad <- function(libname, pkgname) {
  if (!dir.exists(file.path(python_folder(), "pykeras3r"))) {
    stop("pykeras3r was built without its Python code. Install it with remotes::install_git().")
  }
  # Loading reticulate takes over half a second, so it waits for its first use too.
  if (isNamespaceLoaded("reticulate")) {
    declare_requirements()
  } else {
    setHook(packageEvent("reticulate", "onLoad"), declare_requirements)
  }
  catch_misplaced_models()
  delayedAssign("as_iterator", reticulate::as_iterator, assign.env = topenv())
  delayedAssign("iter_next", reticulate::iter_next, assign.env = topenv())
}

declare_requirements <- function(...) {
  reticulate::py_require(python_requirements, python_version = python_versions)
}

python_folder <- function() {
  system.file("python", package = "pykeras3r")
}

python_module <- function(name) {
  reticulate::import_from_path(paste0("pykeras3r.", name), python_folder())
}

bridge <- function() {
  if (is.null(session$bridge)) {
    # Run as a script: the package itself cannot be imported if something is lacking.
    script <- file.path(python_folder(), "pykeras3r", "_r", "requirements.py")
    needs <- reticulate::import("runpy")$run_path(script)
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

# If reticulate manages the Python environment, it installs the backend too.
require_backend <- function(backend) {
  if (identical(backend, "jax") || identical(backend, "torch")) {
    try(reticulate::py_require(backend), silent = TRUE)
  }
}
