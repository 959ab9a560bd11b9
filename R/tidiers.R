# The methods of broom's three verbs. pykeras3r/_r/tidiers.py makes their tables.

augment.pykeras3r_model <- function(x, new_data, ...) {
  added <- tidier("augment", list(x = x, new_data = new_data), ...)
  table <- if (is.atomic(new_data) && is.null(dim(new_data))) data.frame(text = new_data) else new_data
  if (!is.data.frame(table)) {
    return(added)
  }
  table[names(added)] <- added
  table[union(names(added), names(table))]
}

tidy.pykeras3r_model <- function(x, ...) {
  tidier("tidy", list(x = x), ...)
}

glance.pykeras3r_model <- function(x, ...) {
  tidier("glance", list(x = x), ...)
}

tidier <- function(.name, .arguments, ...) {
  call_python(python_module("_r.tidiers")[[.name]], c(.arguments, dots(...)), call(.name))
}
