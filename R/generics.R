# Living with generics that belong to other packages.

# evaluate() is a plain function: the generic in generics calls its model `x`, and so would take
# `evaluate(model, x = texts)` for a call on the texts. These serve whoever has such a generic attached.
generics_evaluate <- function(x, ...) evaluate(x, ...)
tensorflow_evaluate <- function(object, ...) evaluate(object, ...)

# `fit(dataset, model)` and `predict("model.keras", texts)` reach no method of ours. A default method hides
# nobody's method for a class, and is registered only where there is none.
catch_misplaced_models <- function() {
  homes <- c(compile = "generics", evaluate = "generics", fit = "generics", predict = "stats")
  for (name in names(homes)) {
    home <- asNamespace(homes[[name]])
    if (is.null(utils::getS3method(name, "default", optional = TRUE, envir = home))) {
      registerS3method(name, "default", without_model(name), home)
    }
  }
}

without_model <- function(name) {
  force(name)
  function(object, ...) {
    call <- sys.call()
    call[[1]] <- as.name(name)
    arguments <- c(if (!missing(object)) list(object = object), dots(...))
    if (any(vapply(arguments, is_ours, NA))) {
      return(call_python(name, arguments, call))
    }
    # The call may be meant for another package, so it starts no Python, and R's own words stay.
    classes <- if (missing(object)) "NULL" else .class2(object)
    stop(simpleError(call = call, paste0(
      "no applicable method for '", name, "' applied to an object of class \"",
      if (length(classes) > 1) paste0("c(", toString(sQuote(classes, FALSE)), ")") else classes, "\"",
      if (!missing(object) && (!is.object(object) || is.data.frame(object))) {
        paste0(". The model comes first: `", name, "(model, ...)`.")
      }
    )))
  }
}

is_ours <- function(x) {
  inherits(x, c("pykeras3r_object", "pykeras3r_model")) ||
    is.function(x) && identical(environment(x), topenv()) ||
    is.character(x) && length(x) == 1 && isTRUE(endsWith(x, ".keras"))
}
