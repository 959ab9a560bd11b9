skip_if_not_installed("tune")

# Only the tier tells "vip" from "billing". The levels are not sorted, and no row has the second.
tickets <- data.frame(
  body = paste(c("the fee is wrong", "the app has crashed", "the fee is wrong"), "on day", 1:36),
  tier = factor(c("free", "free", "gold")),
  amount = c(NA, 2, 3, 5),
  team = factor(c("billing", "support", "vip"), c("vip", "legal", "support", "billing"))
)
unseen <- data.frame(body = c("my app crashed", "a wrong fee"), tier = factor(c("free", "gold")), amount = 2)
binary <- transform(tickets, team = factor(team == "support", c(TRUE, FALSE)))
spec <- text_classification(regularization = 1)
flow <- workflows::workflow(team ~ ., spec)

test_that("every way of fitting reads new texts, and follows the outcome's levels", {
  before <- serialize(spec, NULL, refhook = function(environment) "")
  fits <- list(
    fit(spec, team ~ . - id, cbind(tickets, id = 1:36)),
    parsnip::fit_xy(spec, tickets[1:3], tickets$team),
    fit(flow, tickets),
    fit(workflows::workflow(workflows::workflow_variables(team, c(body, tier, amount)), spec), tickets)
  )
  for (fitted in fits) {
    found <- augment(fitted, unseen)
    expect_named(found, c(".pred_class", paste0(".pred_", levels(tickets$team)), names(unseen)))
    expect_identical(found$.pred_class, factor(c("support", "vip"), levels(tickets$team)))
    expect_identical(found$.pred_legal, c(0, 0))
    expect_equal(found$.pred_vip, predict(parsnip::extract_fit_engine(fitted), unseen, type = "prob")$vip)
  }
  expect_identical(serialize(spec, NULL, refhook = function(environment) ""), before)
  expect_true(all(is.na(predict(fits[[1]], unseen[NA_integer_, ], type = "prob"))))
  expect_identical(dim(predict(fits[[1]], unseen[0, ], type = "prob")), c(0L, 4L))

  path <- withr::local_tempfile()
  saveRDS(fits[[3]], path)
  expect_identical(augment(readRDS(path), unseen), augment(fits[[3]], unseen))
})

test_that("levels keep their spelling, and must hold each class once", {
  odd <- transform(binary, team = ordered(team, labels = c("2.0", " 01")))
  fitted <- fit(spec, team ~ body, odd)
  expect_identical(predict(fitted, unseen)$.pred_class, odd$team[2:1])
  expect_gt(predict(fitted, unseen, type = "prob")$.pred_2.0[[1]], 0.5)
  expect_error(augment(fitted$fit, unseen, levels = "2"), "`levels` must be all the model's classes")
  expect_error(augment(fitted$fit, unseen, levels = c("a", "A")), "differ in more than case")
  expect_error(augment(linear_model(y = sub("cat", "class", pets$label)), "barks"), "named .class.")
})

test_that("case weights and the engine's arguments arrive", {
  tickets$weight <- parsnip::importance_weights(as.double(tickets$team != "vip"))
  weighted <- fit(workflows::add_case_weights(flow, weight), tickets)
  expect_identical(predict(weighted, unseen, type = "prob")$.pred_vip, c(0, 0))

  with_engine <- function(...) fit(parsnip::set_engine(spec, "pykeras3r", ...), team ~ ., binary)
  favoured <- with_engine(class_weight = c("TRUE" = 1, "FALSE" = 0.001))
  expect_gt(augment(favoured, unseen)$.pred_TRUE[[2]], augment(with_engine(), unseen)$.pred_TRUE[[2]])
  expect_error(with_engine(recipe = "bag"), "`regularization` must be left out", class = "pykeras3r_error")
  expect_error(with_engine(txet = "body"), "`txet` is not an argument")
})

test_that("texts that a workflow would lose are named", {
  expect_warning(fit(flow, transform(tickets, body = factor(body))), "body. are a factor")
})

test_that("tuning tries each candidate, and the AUC of two classes is the right way up", {
  tunable <- text_classification(regularization = parsnip::tune(), max_features = parsnip::tune())
  expect_output(print(tunable), "Text Classification Model Specification")
  grid <- dials::grid_regular(parsnip::extract_parameter_set_dials(tunable), levels = 2)[c(1, 4), ]
  expect_equal(as.list(grid), list(regularization = 10^c(-1, 1.5), max_features = c(1e3, 1e6)))

  withr::local_seed(1)
  flow <- workflows::workflow(team ~ body, tunable)
  auc <- yardstick::metric_set(yardstick::roc_auc)
  control <- tune::control_grid(extract = function(fitted) glance(fitted)$regularization)
  tuned <- tune::tune_grid(flow, rsample::vfold_cv(binary, 2), grid = grid, metrics = auc, control = control)
  expect_equal(tune::collect_metrics(tuned)$mean, c(1, 1))
  tried <- tune::collect_extracts(tuned)
  expect_equal(unlist(tried$.extracts), tried$regularization)

  last <- tune::last_fit(tune::finalize_workflow(flow, grid[1, ]), rsample::initial_split(binary, 0.5))
  expect_equal(yardstick::roc_auc(tune::collect_predictions(last), team, .pred_TRUE)$.estimate, 1)
})

test_that("a worker trains a model, and sends it back", {
  skip_if_not_installed("mirai")
  mirai::daemons(2, dispatcher = FALSE)
  withr::defer(mirai::daemons(0))
  # One split, since each busy worker starts a Python.
  split <- rsample::manual_rset(list(rsample::make_splits(binary[1:24, ], binary[25:36, ])), "only")
  control <- tune::control_resamples(extract = function(fitted) list(process = Sys.getpid(), fitted = fitted))
  result <- tune::collect_extracts(tune::fit_resamples(flow, split, control = control))$.extracts[[1]]
  expect_false(result$process == Sys.getpid())
  expect_identical(predict(result$fitted, unseen)$.pred_class, binary$team[2:1])
})
