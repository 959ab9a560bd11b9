# Runs once, while R installs the package, and copies the Python code into it.
# A link in inst/ would be a text file on Windows, and a configure script would need Rtools there.

local({
  if (Sys.getenv("R_PACKAGE_NAME") == "pykeras3r") {
    folder <- file.path(Sys.getenv("R_PACKAGE_DIR"), "python")
    dir.create(folder, showWarnings = FALSE)
    stopifnot(file.copy("pykeras3r", folder, recursive = TRUE))
  }
})
