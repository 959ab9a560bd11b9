# The one way into Python.

# The body of every generated wrapper. It passes on only the arguments that were given.
forward <- function(name) {
  frame <- parent.frame()
  declared <- as.character(names(formals(sys.function(sys.parent()))))
  call <- sys.call(sys.parent())
  call[[1]] <- as.name(name)
  is_given <- function(formal) formal != "..." && !eval(call("missing", as.name(formal)), frame)
  arguments <- mget(Filter(is_given, declared), frame)
  if ("..." %in% declared) {
    arguments <- c(arguments, eval(as.call(list(dots, quote(...))), frame))
  }
  follow_seed(name)
  call_python(name, arguments, call)
}

# Like list(...), but a trailing comma is allowed.
dots <- function(...) {
  empty <- vapply(as.list(substitute(list(...)))[-1], function(x) is.name(x) && !nzchar(x), NA)
  stats::setNames(lapply(which(!empty), function(position) ...elt(position)), ...names()[!empty])
}

# `target` is a public name or a Python function. Errors and warnings are signalled as coming from `call`.
call_python <- function(target, arguments = list(), call = sys.call(-1)) {
  outer <- session$busy
  on.exit(session$busy <- outer)
  session$busy <- TRUE
  if (is.null(globalenv()$.Random.seed)) {
    on.exit(unstart_stream(), add = TRUE)
  }
  names <- as.list(names(arguments) %||% character(length(arguments)))
  reply <- bridge()$call(target, names, unname(lapply(arguments, for_python)), relay, is_watched())
  for (text in reply$warnings) {
    warning(warningCondition(text, class = "pykeras3r_warning", call = call))
  }
  if (!is.null(reply$error)) {
    cause <- reply$cause$condition
    if (inherits(cause, "error")) {
      stop(cause)
    } else if (!is.null(cause)) {
      signalCondition(cause)
    }
    stop(errorCondition(reply$error, argument = reply$argument, class = "pykeras3r_error", call = call))
  }
  value <- from_python(reply$value, arguments)
  if (reply$visible) value else invisible(value)
}

relay <- function(text, is_result) {
  without_jumps({
    if (is_result) writeLines(text) else message(text)
    for_python(NULL)
  })
}

# For R code that Python calls. A jump from it to an outer tryCatch() would skip Python's frames and crash R.
# So the jump ends here, its condition travels through Python as an exception, and is signalled again outside.
without_jumps <- function(code) {
  cause <- new.env(parent = emptyenv())
  stopped <- function() {
    condition <- cause$condition %||% simpleCondition("An R function was left early.")
    kind <- if (inherits(condition, "interrupt")) "interrupt" else "error"
    list(kind = kind, text = conditionMessage(condition), cause = cause)
  }
  on.exit(return(stopped()))
  result <- tryCatch(
    withCallingHandlers(code, condition = function(condition) cause$condition <- condition),
    error = function(error) stopped()
  )
  on.exit()
  result
}

is_watched <- function() {
  (interactive() || isatty(stderr())) && !isTRUE(getOption("knitr.in.progress"))
}
