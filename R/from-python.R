# Native R values from the descriptions that pykeras3r/_r/results.py writes.

from_python <- function(value, arguments = list()) {
  switch(value$kind,
    plain = value$value,
    argument = arguments[[value$position]],
    vector = as.vector(value$values),
    strings = strings_from_python(value),
    array = `dimnames<-`(value$values, if (!is.null(value$columns)) list(NULL, value$columns)),
    factor = structure(as.vector(value$codes), levels = from_python(value$levels), class = "factor"),
    list = list_from_python(value, arguments),
    frame = frame_from_python(value, arguments),
    sparse = sparse_from_python(value),
    object = new_handle(value$value, value$class, value$callable)
  )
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
  Matrix::sparseMatrix(
    i = as.vector(value$i), p = as.vector(value$p), x = as.vector(value$x), dims = value$dim, index1 = FALSE
  )
}
