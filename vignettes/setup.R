# What every vignette starts with: a corpus, an empty folder to work in, and two columns.
library(pykeras3r)

as_imdb_folder <- function(reviews, folder) {
  number <- ave(seq_len(nrow(reviews)), reviews$label, FUN = seq_along)
  paths <- file.path(folder, ifelse(number %% 5 == 0, "test", "train"), reviews$label, paste0(number, ".txt"))
  for (parent in unique(dirname(paths))) dir.create(parent, recursive = TRUE)
  Map(writeLines, reviews$text, paths, useBytes = TRUE)
  folder
}

find_imdb <- function() {
  finder <- reticulate::import("pykeras3r._io.corpora.imdb")
  tryCatch(as.character(finder$find_imdb(download = FALSE)), python.builtin.FileNotFoundError = \(error) NULL)
}

# Stops the rendering if two results that a page presents as equal are not.
check_same <- function(first, second) {
  stopifnot(length(unlist(first)) > 0)
  stopifnot(all.equal(unlist(first), unlist(second), tolerance = 1e-5, check.attributes = FALSE))
}

sample_reviews <- as.data.frame(text_dataset_sample())
workspace <- tempfile("vignette")
dir.create(workspace)
imdb <- if (!nzchar(Sys.getenv("PYKERAS3R_VIGNETTES_SAMPLE"))) find_imdb()
on_imdb <- !is.null(imdb)
corpus <- imdb %||% as_imdb_folder(sample_reviews, file.path(workspace, "aclImdb"))
corpus_note <- if (on_imdb) {
  "**This page was run on IMDB**, the film reviews that Maas et al. (ACL 2011) collected and labelled."
} else {
  paste(
    "**This page was run on the bundled sample**: 800 short reviews, model-written and model-labelled.",
    "Its scores say nothing about real reviews. With IMDB at hand, the same code runs on that."
  )
}
corpus_note <- paste(
  corpus_note,
  "Below, `corpus` is the path of the folder, laid out as `aclImdb`, and `on_imdb` says which it is.",
  "The two languages take turns in one process, so the seed is set again before each block."
)

# Pages share a process, and none may lean on a name from the page before.
reticulate::py_run_string("[globals().pop(name) for name in dir() if name[0] != '_' and name != 'r']")
python <- reticulate::import_main()
python$corpus <- corpus
python$on_imdb <- on_imdb

knitr::opts_knit$set(root.dir = workspace)
knitr::opts_chunk$set(comment = "", error = FALSE, side = TRUE, dpi = 110)
knitr::knit_hooks$set(warning = function(text, options) stop("A page must not warn: ", text))
knitr::knit_hooks$set(side = function(before, options) {
  if (!before) {
    return("\n\n:::\n")
  }
  set_random_seed(1)
  sprintf("\n::: {.side .side-%s}\n", tolower(options$engine))
})
