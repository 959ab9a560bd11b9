# Rscript r_packages.R environment.yml [--install]
# Succeeds if this R has the file's packages. With --install, it first tries to get the others from CRAN.

arguments <- commandArgs(trailingOnly = TRUE)
lines <- grep("^  - r-(?!base)", readLines(arguments[[1]]), value = TRUE, perl = TRUE)
packages <- sub("^matrix$", "Matrix", gsub("^  - r-|>=.*", "", lines))
floors <- ifelse(grepl(">=", lines), sub(".*>=", "", lines), "0")

lacking <- function() {
  has <- function(package, floor) nzchar(system.file(package = package)) && packageVersion(package) >= floor
  packages[!mapply(has, packages, floors)]
}

if (getRversion() < "4.3") {
  stop("pykeras3r needs R 4.3 or newer.", call. = FALSE)
}
if (length(lacking()) && "--install" %in% arguments) {
  own_library <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][[1]])
  dir.create(own_library, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(own_library, .libPaths()))
  repositories <- sub("@CRAN@", "https://cloud.r-project.org", getOption("repos"), fixed = TRUE)
  install.packages(lacking(), repos = repositories, Ncpus = parallel::detectCores())
}
if (length(lacking())) {
  stop("The R in ", R.home(), " lacks ", toString(lacking()), ".", call. = FALSE)
}
