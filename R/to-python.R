# R values, described in terms that reticulate carries without loss. pykeras3r/_r/arguments.py reads them.

for_python <- function(x) {
  if (is.null(x) || inherits(x, "python.builtin.object")) {
    list(kind = "python", value = x)
  } else if (inherits(x, "pykeras3r_object")) {
    list(kind = "python", value = python_object(x))
  } else if (inherits(x, "pykeras3r_history")) {
    for_python(x$model)
  } else if (is.function(x)) {
    list(kind = "function", value = called_from_python(x), arity = length(formals(args(x))))
  } else if (isS4(x) && methods::is(x, "Matrix")) {
    sparse_for_python(x)
  } else if (is.data.frame(x)) {
    list(kind = "frame", items = unname(lapply(x, for_python)), names = labels_of(names(x)), rows = nrow(x))
  } else if (inherits(x, "formula")) {
    list(kind = "formula", tree = syntax_tree(x))
  } else if (inherits(x, "POSIXlt")) {
    for_python(as.POSIXct(x))
  } else if (inherits(x, c("integer64", "numeric_version"))) {
    for_python(as.character(x))
  } else if (is.list(x)) {
    list(kind = "list", items = unname(lapply(unclass(x), for_python)), names = labels_of(names(x)))
  } else if (is.atomic(x) && !is.complex(x) && !is.raw(x)) {
    vector_for_python(x)
  } else {
    list(kind = "other", class = class(x)[[1]])
  }
}

syntax_tree <- function(x) {
  if (is.call(x)) unname(lapply(as.list(x), syntax_tree)) else as.character(x)
}

vector_for_python <- function(x) {
  values <- if (inherits(x, c("factor", "haven_labelled", "labelled", "Date", "POSIXct"))) {
    bare <- vector_for_python(as.vector(unclass(x)))
    list(kind = "factor", bare = bare, attributes = attributes_for_python(x))
  } else if (is.character(x)) {
    strings_for_python(x)
  } else {
    # Only a double can show NA to NumPy.
    list(kind = "numbers", type = typeof(x), values = as_array(if (anyNA(x)) as.double(unclass(x)) else x))
  }
  if (length(dim(x)) > 1) {
    c(values, list(dim = as.list(dim(x)), columns = labels_of(colnames(x))))
  } else {
    c(values, list(names = labels_of(names(x))))
  }
}

# Those that give a vector's values their meaning. pykeras3r/_core/r_objects.py reads them.
attributes_for_python <- function(x) {
  found <- attributes(x)
  found <- found[intersect(names(found), c("class", "levels", "labels", "na_values", "na_range", "tzone"))]
  found$labels.names <- names(found[["labels"]])
  lapply(found, function(values) vector_for_python(as.vector(values)))
}

# One run of bytes, each string ended by a zero: far faster than a Python string for each.
strings_for_python <- function(x) {
  x <- as_utf8(as.vector(unclass(x)))
  missing <- which(is.na(x))
  if (length(missing)) {
    x[missing] <- ""
  }
  sizes <- nchar(x, "bytes")
  bytes <- writeBin(x, raw(), useBytes = TRUE)
  dim(bytes) <- length(bytes)
  list(kind = "strings", bytes = bytes, sizes = as_array(sizes), missing = as_array(missing))
}

# enc2utf8() on everything would spell out bytes that it cannot read as "<e9>", without a word.
as_utf8 <- function(x) {
  is_plain <- l10n_info()$`UTF-8` || Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX")
  recode <- which(Encoding(x) %in% c("latin1", if (!is_plain) "unknown"))
  if (length(recode)) {
    x[recode] <- enc2utf8(x[recode])
  }
  x
}

sparse_for_python <- function(x) {
  for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) {
    x <- methods::as(x, class)
  }
  parts <- lapply(list(x@x, x@i, x@p), as_array)
  list(kind = "sparse", parts = parts, dim = as.list(dim(x)), columns = labels_of(colnames(x)))
}

labels_of <- function(names) {
  if (!is.null(names)) strings_for_python(names)
}

as_array <- function(x) {
  if (is.matrix(x) && !is.object(x)) x else `attributes<-`(x, list(dim = length(x)))
}

called_from_python <- function(f) {
  force(f)
  function(arguments, wants_result) {
    without_jumps({
      result <- do.call(f, lapply(arguments, from_python), quote = TRUE)
      for_python(if (wants_result) result)
    })
  }
}
