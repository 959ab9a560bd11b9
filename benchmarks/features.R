# The calls of features_ours.py from R: Rscript features.R JOB CSV COUNT MODEL
library(pykeras3r)

arguments <- commandArgs(trailingOnly = TRUE)
rows <- utils::read.csv(arguments[2], nrows = as.integer(arguments[3]), encoding = "UTF-8")
options <- list(max_tokens = 20000, output_sequence_length = 500)

job <- switch(arguments[1],
  adapt = function(rows) adapt(do.call(text_vectorization, options), rows$text),
  vectorize = {
    vectorizer <- adapt(do.call(text_vectorization, options), utils::head(rows$text, 10000))
    function(rows) vectorizer(rows$text)
  },
  fit = function(rows) fit(text_classifier(), rows$text, rows$label, verbose = 0),
  classify = {
    model <- load_model(arguments[4])
    function(rows) classify(model, rows$text)
  }
)

invisible(job(rows[seq(1, nrow(rows), by = 20), ]))
repeats <- if (nrow(rows) == 1) 201 else if (nrow(rows) < 15000 && arguments[1] != "fit") 5 else 1
seconds <- replicate(repeats, {
  start <- Sys.time()
  job(rows)
  as.numeric(Sys.time() - start, units = "secs")
})
cat(sprintf('{"seconds": %f}\n', stats::median(seconds)))
