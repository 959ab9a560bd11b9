# A parsnip model, whose engine is text_classifier().

text_classification <- function(
  mode = "classification", engine = "pykeras3r", regularization = NULL, max_features = NULL
) {
  if (!requireNamespace("parsnip", quietly = TRUE)) {
    stop("text_classification() needs parsnip. Run `install.packages(\"parsnip\")`.", call. = FALSE)
  }
  parsnip::new_model_spec(
    "text_classification",
    args = list(regularization = rlang::enquo(regularization), max_features = rlang::enquo(max_features)),
    eng_args = NULL, mode = mode, method = NULL, engine = engine
  )
}

update.text_classification <- function(
  object, parameters = NULL, regularization = NULL, max_features = NULL, fresh = FALSE, ...
) {
  given <- list(regularization = rlang::enquo(regularization), max_features = rlang::enquo(max_features))
  parsnip::update_spec(object, parameters, given, fresh, "text_classification", ...)
}

print.text_classification <- function(x, ...) {
  parsnip::print_model_spec(x, desc = "Text Classification", ...)
}

# A model is a reference, so each fit makes its own, and a specification holds none.
fit_text_classification <- function(formula, data, weights = NULL, ..., verbose = 0) {
  call <- quote(text_classification())
  options <- list(...)
  is_of_recipe <- names(options) %in% names(formals(text_classifier))
  model <- call_python("text_classifier", c(options[is_of_recipe], verbose = FALSE), call)
  arguments <- list(object = model, x = formula, data = data, sample_weight = weights, verbose = verbose)
  follow_seed("fit")
  call_python("fit", c(arguments, options[!is_of_recipe]), call)
  factors <- as.list(names(Filter(is.factor, as.list(data))))
  call_python(python_module("_r.tidiers")$warn_of_factors, list(x = model, factors = factors), call)
  model
}

register_with_parsnip <- function(...) {
  model <- "text_classification"
  if (model %in% parsnip::get_from_env("models")) {
    return()
  }
  mode <- "classification"
  engine <- "pykeras3r"
  parsnip::set_new_model(model)
  parsnip::set_model_mode(model, mode)
  parsnip::set_model_engine(model, mode, engine)
  parsnip::set_dependency(model, engine, "pykeras3r", mode)

  # Both ranges are powers of ten.
  dials <- list(
    regularization = list(fun = "penalty", range = c(-1, 1.5)),
    max_features = list(fun = "max_tokens", range = c(3, 6), trans = scales::transform_log10())
  )
  for (name in names(dials)) {
    parsnip::set_model_arg(model, engine, name, name, c(pkg = "dials", dials[[name]]), has_submodel = FALSE)
  }

  # For any other interface parsnip calls model.frame(), which drops rows with an NA and refuses new texts.
  parsnip::set_fit(model, mode, engine, list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "pykeras3r", fun = "fit_text_classification"), defaults = list()
  ))
  parsnip::set_encoding(model, mode, engine, list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE, allow_sparse_x = FALSE
  ))

  columns <- list(
    class = function(result, object) result$.pred_class,
    prob = function(result, object) result[paste0(".pred_", object$lvl)]
  )
  for (type in names(columns)) {
    parsnip::set_pred(model, mode, engine, type, list(
      pre = NULL, post = columns[[type]], func = c(pkg = "pykeras3r", fun = "augment"),
      args = list(x = quote(object$fit), new_data = quote(new_data), levels = quote(object$lvl))
    ))
  }
}
