tickets <- data.frame(
  id = 1:24,
  `the subject` = c("it purrs softly", "it barks loudly", NA),
  body = paste("note number", letters[1:24]),
  tier = factor(rep(c("gold", "free"), each = 12)),
  amount = c(1.5, NA, 30, 7),
  urgent = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE, FALSE, TRUE),
  opened = as.Date("2020-01-01") + 1:24,
  check.names = FALSE
)
tickets$team <- factor(ifelse(tickets$tier == "gold" & tickets$id %% 3 > 0, "vip", c("cat", "dog", "bird")))
texts <- c("the subject", "body")
features <- c("tier", "amount", "urgent")

chances_of <- function(...) {
  set_random_seed(1)
  predict(quiet_fit(text_classifier(), ...), tickets, type = "prob")
}

test_that("a formula, named columns and a file give the same model", {
  expected <- chances_of(tickets, text = texts, features = features, label = "team")
  expect_named(expected, levels(tickets$team))
  expect_equal(chances_of(team ~ `the subject` + body + tier + amount + urgent, data = tickets), expected)
  expect_equal(chances_of(team ~ . - (id + opened), tickets), expected)
  expect_equal(chances_of(formula = team ~ . - id - opened, data = tickets, text = texts), expected)
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(tickets, path, row.names = FALSE, na = "")
  expect_equal(chances_of(path, text = 2:3, features = features, label = "team"), expected)
})

test_that("a saved model finds its columns, and kept ones keep their class", {
  model <- quiet_fit(text_classifier(), team ~ . - id - opened, data = tickets)$model
  expect_equal(model$columns, c(texts, features))
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(model, path)
  other <- rev(tickets)
  other$tier <- as.character(other$tier)
  result <- classify(readRDS(path), other, keep = "opened", top = 2)
  expect_equal(result, cbind(tickets["opened"], classify(model, tickets, top = 2)))
  expect_s3_class(result$label_2, "factor")
  expect_equal(predict(model, tickets, type = "prob", keep = "opened")$opened, tickets$opened)
  expect_setequal(explain_text(model, tickets[1, ])$column, model$columns)
})

test_that("a formula can have hundreds of columns", {
  wide <- cbind(tickets[c("body", "team")], as.data.frame(matrix(1, 24, 400)))
  dataset <- text_dataset(reformulate(names(wide)[-2], "team"), wide)
  expect_length(as.data.frame(dataset), 402)
})

test_that("a formula that cannot be followed says why", {
  says <- function(message, ...) expect_error(fit(text_classifier(), ...), message, class = "pykeras3r_error")
  says("`data` must be the data frame", team ~ body)
  says("labels on its left", ~body, data = tickets)
  says("Received: \"log\"", team ~ body + log(amount), data = tickets)
  says("Received: \"price\"", team ~ body + price, data = tickets)
  says("\"opened\" holds date", team ~ ., data = tickets)
  expect_error(evaluate(linear_model(), team ~ body, data = tickets), "cannot be a formula here")
})
