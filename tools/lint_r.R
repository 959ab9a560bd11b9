# Lint all the project's R code, from the repository root.

folders <- Filter(dir.exists, c("R", "benchmarks", "tests", "tools", "vignettes"))
files <- list.files(folders, "[.]R(md)?$", recursive = TRUE, full.names = TRUE)
found <- Filter(length, lapply(files, lintr::lint))
invisible(lapply(found, print))
quit(status = as.integer(length(found) > 0))
