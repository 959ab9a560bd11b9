# Renders the vignettes into build/vignettes: Rscript vignettes/render.R [--sample] [NAME ...]
# They run on IMDB if it is at hand, unless --sample is given. No corpus is downloaded.
script <- normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
root <- dirname(dirname(script))
arguments <- commandArgs(trailingOnly = TRUE)
if ("--sample" %in% arguments) Sys.setenv(PYKERAS3R_VIGNETTES_SAMPLE = "true")

known <- sub("[.]Rmd$", "", list.files(dirname(script), "[.]Rmd$"))
pages <- setdiff(arguments, "--sample")
if (!all(pages %in% known)) stop("The vignettes are: ", toString(known), ". Received: ", toString(pages), ".")
if (!length(pages)) pages <- known

# Rendering leaves figures beside its source, so it works on a copy.
invisible(file.copy(dirname(script), tempdir(), recursive = TRUE))
target <- file.path(root, "build", "vignettes")
dir.create(target, showWarnings = FALSE, recursive = TRUE)

render <- function(page) {
  source <- file.path(tempdir(), "vignettes", paste0(page, ".Rmd"))
  seconds <- system.time(html <- rmarkdown::render(source, envir = new.env(), quiet = TRUE))
  stopifnot(file.copy(html, target, overwrite = TRUE))
  message(sprintf("build/vignettes/%s.html (%.0f s)", page, seconds[["elapsed"]]))
}

# Keras has one backend in a process, so the page on PyTorch gets a process of its own.
apart <- if (length(pages) > 1) grep("torch", pages, value = TRUE)
if (length(apart) && system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, apart))) != 0) {
  quit(status = 1)
}
pkgload::load_all(root, export_all = FALSE, helpers = FALSE, attach_testthat = FALSE, quiet = TRUE)
for (page in setdiff(pages, apart)) render(page)
