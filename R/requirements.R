# What the package asks of Python, and what it says if Python lacks it.

declare_requirements <- function(...) {
  wanted <- python_requirements
  if (reticulate::py_available()) {
    # Now reticulate refuses the whole list if it names a package again, as `numpy>=2.0` does `numpy`.
    package_of <- function(requirements) sub("[^[:alnum:]._-].*", "", requirements)
    wanted <- wanted[!package_of(wanted) %in% package_of(reticulate::py_require()$packages)]
  }
  reticulate::py_require(wanted, python_version = python_versions)
}

# If reticulate manages the Python environment, it installs the backend too.
require_backend <- function(backend) {
  if (identical(backend, "jax") || identical(backend, "torch")) {
    try(reticulate::py_require(backend), silent = TRUE)
  }
}

# Starts Python, and runs requirements.py as a script: the package cannot be imported if something is lacking.
checked_python <- function() {
  script <- file.path(python_folder(), "pykeras3r", "_r", "requirements.py")
  start <- function() reticulate::import("runpy")$run_path(script)
  if (!"numpy<2" %in% reticulate::py_require()$packages) {
    return(start())
  }
  # A Python of the user's own ignores what is declared.
  needs <- tryCatch(start(), error = function(error) NULL)
  if (is.null(needs) || !needs$is_met("numpy>=2")) {
    stop(call. = FALSE, paste(
      "pykeras3r needs NumPy 2, but `numpy<2` was asked for, as keras3 does on Windows. Restart R, and run",
      'reticulate::py_require("numpy<2", action = "remove") straight after loading keras3.'
    ))
  }
  needs
}
