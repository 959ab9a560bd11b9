# Printing and plotting reports. Python says what is shown; plot-draw.R draws it.

plot.pykeras3r_report <- function(x, ..., metrics = NULL, path = NULL) {
  chkDots(...)
  plot_chart(report_parts(x), metrics, path, sys.call())
}

plot.pykeras3r_history <- function(x, ..., metrics = NULL, path = NULL) {
  chkDots(...)
  epochs <- list2DF(c(list(epoch = x$epoch), x$metrics))
  plot_chart(list(table = epochs), metrics, path, sys.call())
}

plot.pykeras3r_scores <- function(x, ..., metrics = NULL, path = NULL) {
  chkDots(...)
  plot_chart(list(scores = unclass(x)), metrics, path, sys.call())
}

plot.pykeras3r_model <- function(x, ..., path = to_file, to_file = NULL) {
  chkDots(...)
  plot_chart(list(model = x), NULL, path, sys.call())
}

print.pykeras3r_report <- function(x, ...) {
  # Whoever passes `digits` or the like wants the data frame as R prints it.
  text <- if (!...length()) call_python(python_module("_assess.reports.for_r")$text, report_parts(x))
  if (is.null(text)) NextMethod() else writeLines(text)
  invisible(x)
}

knit_print.pykeras3r_report <- function(x, ...) { # nolint: object_name_linter.
  table <- if (knitr::is_html_output()) {
    call_python(python_module("_assess.reports.for_r")$html, report_parts(x))
  }
  if (is.null(table)) NextMethod() else knitr::raw_html(table)
}

print.pykeras3r_scores <- function(x, ...) {
  print(unlist(x), ...)
  invisible(x)
}

report_parts <- function(x) {
  details <- attributes(x)[names(attributes(x)) %in% c("kind", "normalize", "histograms", "class_count")]
  list(table = x, rows = row.names(x), details = if (length(details)) details)
}

plot_chart <- function(parts, metrics, path, call) {
  call[[1]] <- as.name("plot")
  arguments <- c(parts, list(metrics = metrics, path = path))
  chart <- call_python(python_module("_assess.reports.for_r")$chart, arguments, call)
  if (is.null(path)) {
    return(draw_chart(chart, room_for(chart)))
  }
  picture <- draw_chart(chart, 1)
  # Cairo finds a font for any script, which R's own PDF device does not.
  device <- list(svg = grDevices::svg, pdf = grDevices::cairo_pdf)[[tolower(sub(".*[.]", "", path))]]
  ggplot2::ggsave(
    path, picture, device,
    width = chart$width, height = chart$height, dpi = 150, bg = "white", limitsize = FALSE, create.dir = TRUE
  )
  invisible(picture)
}

# How far type must shrink for many names to fit the open device, or one of R's usual size.
room_for <- function(chart) {
  inches <- if (grDevices::dev.cur() > 1) grDevices::dev.size() else c(7, 7)
  has_names <- length(chart$y_names) || chart$kind == "boxes"
  min(1, inches / c(chart$width, chart$height) * if (has_names) 1 else 1.5)
}
