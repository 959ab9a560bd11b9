# What explain_text() returns: a data frame that can also show its texts, highlighted.

print.pykeras3r_explanation <- function(x, ...) {
  if (is_watched()) {
    writeLines(highlighted(x, "terminal"))
  }
  NextMethod()
}

knit_print.pykeras3r_explanation <- function(x, ...) { # nolint: object_name_linter.
  if (!knitr::is_html_output() || !length(highlighted(x, "html"))) {
    return(NextMethod())
  }
  knitr::raw_html(highlighted(x, "html"))
}

# A part of the table no longer matches the texts.
highlighted <- function(x, form) {
  texts <- attr(x, "highlighted")
  if (identical(texts$rows, nrow(x))) texts[[form]] else character()
}
