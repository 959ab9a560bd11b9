# Native R values from the descriptions that pykeras3r/_r/results.py writes.

from_python <- function(value, arguments = list()) {
  switch(value$kind,
    plain = value$value,
    argument = arguments[[value$position]],
    strings = strings_from_python(value),
    array = array_from_python(value),
    factor = structure(as.vector(value$codes), levels = from_python(value$levels), class = "factor"),
    list = list_from_python(value, arguments),
    frame = frame_from_python(value, arguments),
    sparse = sparse_from_python(value),
    object = new_handle(value$value, value$class, value$callable)
  )
}

array_from_python <- function(value) {
  values <- value$values
  if (is.null(values)) {
    values <- vector(value$mode, value$length)
    dim(values) <- value$dim %||% value$length
    bridge()$fill(value$source, values)
  }
  if (!identical(dim(values), value$dim)) {
    dim(values) <- value$dim
  }
  if (!is.null(value$columns)) {
    colnames(values) <- value$columns
  }
  values
}

strings_from_python <- function(value) {
  strings <- as.character(value$values)
  strings[as.vector(value$missing)] <- NA
  dim(strings) <- value$dim
  strings
}

list_from_python <- function(value, arguments) {
  items <- lapply(value$items, from_python, arguments)
  names(items) <- unlist(value$names)
  oldClass(items) <- value$class
  items
}

frame_from_python <- function(value, arguments) {
  columns <- from_python(value$columns)
  # Columns that were only carried along keep their R classes, such as Date.
  for (kept in value$kept) {
    columns[[kept$to]] <- arguments[[kept$argument]][[kept$from]]
  }
  rows <- if (is.null(value$index)) .set_row_names(value$rows) else from_python(value$index)
  attributes(columns) <- c(
    list(names = as.character(names(columns)), row.names = rows, class = value$class),
    from_python(value$attributes)
  )
  columns
}

sparse_from_python <- function(value) {
  slots <- list_from_python(value, list())
  matrix <- Matrix::sparseMatrix(integer(), integer(), x = double(), dims = c(0, 0))
  for (name in names(slots)) {
    methods::slot(matrix, name) <- slots[[name]]
  }
  matrix
}
