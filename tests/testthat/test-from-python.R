test_that("predict() names its columns after the classes", {
  expect_identical(colnames(predict(pet_model(), "purrs")), c("dog", "cat", "bird"))
  binary <- quiet_fit(bag_model(units = 1, activation = "sigmoid"), pets$text, pets$label == "cat")
  expect_identical(colnames(predict(binary, "purrs")), "TRUE")
})

test_that("classify() gives a plain data frame", {
  result <- classify(pet_model(), c("it purrs softly", NA))
  expect_identical(class(result), "data.frame")
  expect_identical(lapply(result, class), list(label = "factor", probability = "numeric", review = "logical"))
  expect_identical(result$probability[2], NA_real_)
})

test_that("a vectorizer gives an integer matrix, a list of rows or a dgCMatrix", {
  expect_identical(given_vectorizer()(c("a b z", "c")), rbind(c(2L, 3L, 1L), c(4L, 0L, 0L)))
  expect_identical(given_vectorizer(ragged = TRUE)(c("a b", "c", "")), list(2:3, 4L, integer()))
  bags <- given_vectorizer(output_mode = "count", sparse = TRUE)(c("c a c", ""))
  expect_s4_class(bags, "dgCMatrix")
  expect_identical(as.matrix(bags), rbind(c(0, 1, 0, 2), 0))
  expect_identical(decode_tokens(given_vectorizer(), rbind(c(2, 3), c(4, 0))), c("a b", "c"))
  expect_identical(decode_tokens(list(the = 1, film = 2), c(1, 4, 5)), "<start> the film")
})

test_that("large results arrive whole, with NA in its place", {
  texts <- rep(c("a b", "c", NA), 30000)
  expect_identical(given_vectorizer()(texts), rbind(2:3, c(4L, 0L), 0L)[rep(1:3, 30000), ])
  bags <- given_vectorizer(output_mode = "count", sparse = TRUE)(texts)
  expect_true(methods::validObject(bags))
  expect_identical(Matrix::colSums(bags), c(0, 30000, 30000, 30000))
  outputs <- predict(linear_model(), texts)
  expect_identical(is.na(outputs[, 3]) & !is.nan(outputs[, 3]), is.na(texts))
})

test_that("pairs unpack", {
  c(train, test) %<-% split_dataset(text_dataset_sample(200), right_size = 0.25)
  expect_identical(c(length(train), length(test)), c(3L, 1L))
  c(texts, labels) %<-% iter_next(as_iterator(text_dataset(pets, batch_size = 2)))
  expect_identical(texts[[2]], pets$text[2])
  expect_equal(labels[[2]], 0)
})

test_that("dataset_imdb() gives lists of integer vectors", {
  folder <- withr::local_tempdir()
  for (part in file.path(folder, rep(c("train", "test"), 2), rep(c("pos", "neg"), each = 2))) {
    dir.create(part, recursive = TRUE)
    writeLines(paste("film film", basename(part)), file.path(part, "1.txt"))
  }
  imdb <- dataset_imdb(folder)
  c(c(x, y), test) %<-% imdb
  expect_identical(x, imdb$train$x)
  expect_identical(lapply(x, head, 3), rep(list(c(1L, 4L, 4L)), 2))
  index <- dataset_imdb_word_index(folder)
  expect_identical(decode_tokens(index, x[[which(y == 1)]]), "<start> film film pos")
})

test_that("evaluate() gives a named list", {
  scores <- evaluate(pet_model(), text_dataset(pets))
  expect_identical(evaluate(pet_model(), x = pets$text, y = pets$label), scores)
  expect_identical(generics::evaluate(pet_model(), pets$text, pets$label), scores)
  expect_type(scores, "list")
  expect_named(scores, c("accuracy", "loss"), ignore.order = TRUE)
})

test_that("a history lines its scores up with its epochs, and stands in for its model", {
  model <- bag_model()
  dataset <- text_dataset(pets)
  history <- quiet_fit(model, dataset, epochs = 2, validation_data = dataset, validation_freq = 2)
  expect_identical(history$model, model)
  expect_identical(is.na(history$metrics$val_loss), c(TRUE, FALSE))
  expect_identical(predict(history, "purrs"), predict(model, "purrs"))
  expect_output(print(history), "2 epochs")
  long <- as.data.frame(history)
  expect_identical(long$value[long$metric == "loss" & long$data == "training"], history$metrics$loss)
})

test_that("a data frame with factor labels becomes a saved model and a report", {
  path <- withr::local_tempfile(fileext = ".keras")
  text_classifier() |> quiet_fit(text_dataset(pets)) |> save_model(path)
  confusion <- confusion_matrix(load_model(path), pets$text, pets$label)
  expect_equal(as.matrix(confusion), diag(8, 3), ignore_attr = TRUE)
  expect_identical(dimnames(confusion), rep(list(levels(pets$label)), 2))
  expect_s3_class(classification_report(load_model(path), text_dataset(pets)), "data.frame")
})

test_that("an explanation is a data frame that shows highlighted in a web page", {
  skip_if_not_installed("knitr")
  explanation <- explain_text(linear_model(), "it purrs <b>")
  expect_identical(explanation$word[which.max(explanation$weight)], "purrs")
  local_mocked_bindings(is_html_output = function(...) TRUE, .package = "knitr")
  expect_match(knitr::knit_print(explanation), "<span .*purrs</span>.*&lt;")
})
