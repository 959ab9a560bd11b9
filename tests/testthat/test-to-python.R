test_that("NA is a missing text, and the word NA is a text", {
  expect_identical(text_lower(c("A", NA, "NA", "")), c("a", NA, "na", ""))
  expect_identical(text_lower(NA), NA_character_)
  expect_identical(text_lower(c(NA, NA)), c(NA_character_, NA))
  expect_identical(is.na(classify(pet_model(), c("purrs", NA, "NA"))$label), c(FALSE, TRUE, FALSE))
  expect_identical(unname(predict(pet_model(), c("purrs", NA))[2, ]), rep(NA_real_, 3))
})

test_that("a missing label of any type names its rows", {
  labels <- list(
    c("a", NA, "b", NA), c(TRUE, NA, FALSE, NA), c(1L, NA, 0L, NA), c(1, NA, 0, NA),
    factor(c("a", NA, "b", NA)), addNA(factor(c("a", NA, "b", NA))), list("a", NA, "b", NA)
  )
  for (y in labels) {
    expect_error(linear_model(pets$text[1:4], y), "rows 2, 4", class = "pykeras3r_error")
  }
  expect_identical(text_dataset(c("x", "y"), c("NA", "EU"))$class_names, c("EU", "NA"))
})

test_that("labels keep their type's names", {
  classes <- function(y) levels(as.data.frame(text_dataset(c("x", "y"), y))$label)
  expect_identical(classes(c(TRUE, FALSE)), c("FALSE", "TRUE"))
  expect_identical(classes(c(10, 2)), c("2", "10"))
  expect_identical(classes(factor(c("low", "high"), c("low", "none", "high"))), c("low", "none", "high"))
  expect_identical(classes(matrix(c("b", "a"))), c("a", "b"))
})

test_that("classes are matched by name, whatever the levels of the test set", {
  expect_identical(classify(pet_model(), pets$text)$label, pets$label)
  no_dogs <- pets[pets$label != "dog", ]
  expect_equal(evaluate(pet_model(), no_dogs$text, factor(as.character(no_dogs$label)))$accuracy, 1)
  expect_equal(evaluate(pet_model(), "it barks loudly", factor("dog"))$accuracy, 1)
  expect_equal(evaluate(pet_model(), "it barks loudly", "cat")$accuracy, 0)
})

test_that("whole doubles are integers, and fractions are refused by name", {
  vectorizer <- layer_text_vectorization(max_tokens = 10, ngrams = c(1, 2)) |> adapt("a b")
  expect_setequal(get_vocabulary(vectorizer, FALSE), c("a", "b", "a b"))
  expect_match(format(keras_input(shape = 8) |> layer_reshape(c(4, 2))), "c(NA, 4, 2)", fixed = TRUE)
  expect_match(format(keras_input(shape = c(NA, 3))), "c(NA, NA, 3)", fixed = TRUE)
  expect_match(format(keras_input(shape = c(NA))), "c(NA, NA)", fixed = TRUE)
  expect_error(layer_dense(units = 2.5), "`units`.*2.5")
  expect_error(layer_text_vectorization(ngrams = c(1, 2.5)), "`ngrams`.*2.5")
  expect_error(layer_text_vectorization(max_tokens = NA), "`max_tokens` must not be NA")
  expect_equal(optimizer_sgd(learning_rate = 1)$get_config()$learning_rate, 1)
})

test_that("texts come in every shape that R has", {
  expected <- c("a b", "caf\u00e9")
  given <- c("A B", "CAF\u00c9")
  shapes <- list(
    given, matrix(given), array(given), factor(given), as.list(given), I(given),
    c(x = given[1], y = given[2]), list(x = given[1], y = given[2]), iconv(given, "UTF-8", "latin1"),
    data.frame(given), data.frame(text = I(as.list(given)))
  )
  for (x in shapes) {
    expect_identical(text_lower(x), expected)
  }
  expect_identical(text_lower(rep(c(given, NA), 1000)), rep(c(expected, NA), 1000))
})

test_that("vectors of length 0 and 1 are vectors", {
  expect_identical(text_lower(character()), character())
  expect_identical(dim(predict(pet_model(), character())), c(0L, 3L))
  expect_identical(classify(pet_model(), character())$label, pets$label[0])
  expect_identical(nrow(classify(pet_model(), pets[0, ], keep = "label")), 0L)
  expect_error(classify(pet_model(), pets$misspelled), "`x` is NULL")
  expect_identical(dim(predict(pet_model(), "purrs")), c(1L, 3L))
  expect_identical(get_vocabulary(layer_text_vectorization(vocabulary = "only"), FALSE), "only")
  expect_identical(pad_sequences(list(5, c(1, 2), integer())), rbind(c(0L, 5L), 1:2, 0L))
})

test_that("bytes that are no UTF-8 name their row", {
  skip_if_not(l10n_info()$`UTF-8`)
  expect_error(text_lower(c("fine", "caf\xe9")), "`x` is not valid UTF-8 in row 2")
})

test_that("UTF-8 that was read in the C locale stays UTF-8", {
  unmarked <- rawToChar(charToRaw("CAF\u00c9"))
  cleaned <- withr::with_locale(c(LC_CTYPE = "C"), text_lower(unmarked))
  expect_identical(cleaned, "caf\u00e9")
})

test_that("data frames of every kind are taken, and kept columns keep their class", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  frame <- data.frame(day = as.Date("2020-01-01") + 0:23, pets, count = c(NA, 2:24))
  frame$other <- rep(list(1, "a", list(2)), 8)
  for (x in list(frame, tibble::as_tibble(frame), data.table::as.data.table(frame))) {
    expect_identical(as.data.frame(text_dataset(x, text = "text", label = "label")), pets)
    result <- classify(pet_model(), x, text = "text", keep = c("count", "day", "label", "other"))
    expect_identical(as.list(result[1:4]), setNames(as.list(frame[c(4, 1, 3, 5)]), names(result)[1:4]))
    expect_identical(result$label, pets$label)
  }
})

test_that("a list column, or a matrix with column names, holds several labels a text", {
  frame <- data.frame(text = c("x", "y", "z"))
  frame$tags <- list("a", c("a", "b"), character())
  expect_identical(as.data.frame(text_dataset(frame, text = "text", label = "tags"))$label, frame$tags)
  expect_identical(as.data.frame(text_dataset(frame$text, frame$tags))$label, frame$tags)
  expect_identical(as.data.frame(text_dataset(frame$text, lapply(frame$tags, factor)))$label, frame$tags)
  indicators <- cbind(a = c(1, 1, 0), b = c(0, 1, 0))
  expect_identical(as.data.frame(text_dataset(frame$text, indicators))$label, frame$tags)
})

test_that("positions count from 1", {
  expect_identical(as.data.frame(text_dataset(pets[2:1], text = 2, label = 1)), pets)
  expect_error(text_dataset(pets, text = 0), "`text`.*counts from 1")
  expect_error(text_dataset(pets, text = 3), "Received: 3")
  expect_identical(dim(op_expand_dims(1:3, 1)), c(1L, 3L))
  expect_identical(dim(op_expand_dims(c("a", "b"), -1)), c(2L, 1L))
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(pets[2:1], path, row.names = FALSE)
  expect_message(dataset <- text_dataset_from_file(path, text = 2, label = 1), "24 rows")
  expect_identical(as.data.frame(dataset)$text, pets$text)
})

test_that("callbacks and schedules count epochs from 1", {
  seen <- list()
  note <- function(epoch, logs) seen[[length(seen) + 1]] <<- c(epoch, logs$learning_rate)
  callbacks <- list(callback_learning_rate_scheduler(\(epoch) epoch), callback_lambda(on_epoch_end = note))
  history <- quiet_fit(bag_model(), text_dataset(pets), initial_epoch = 2, epochs = 3, callbacks = callbacks)
  expect_identical(history$epoch, 2:3)
  expect_equal(seen, list(c(2, 2), c(3, 3)))
})

test_that("class weights go by name, in a vector, a list or a table", {
  texts <- rep("the same", 20)
  labels <- rep(c("a", "b"), 10)
  weights <- list(c(b = 9, a = 1), list(b = 9, a = 1), table(c("a", rep("b", 9))))
  for (class_weight in weights) {
    result <- classify(linear_model(texts, labels, class_weight = class_weight), "the same")
    expect_identical(as.character(result$label), "b")
    expect_gt(result$probability, 0.7)
  }
})

test_that("list(x, y) is a pair of columns", {
  expect_identical(as.data.frame(tensor_slices_dataset(list(pets$text, pets$label))), pets)
  history <- quiet_fit(bag_model(), pets$text, pets$label, validation_data = list("purrs", "cat"))
  expect_named(history$metrics, c("accuracy", "loss", "val_accuracy", "val_loss"), ignore.order = TRUE)
})

test_that("R functions map and filter batches of any size, and single rows", {
  for (size in list(1, 2, 23, NULL)) {
    dataset <- text_dataset(pets, batch_size = size)
    mapped <- dataset_map(dataset, function(text, label) list(toupper(text), label))
    expect_identical(as.data.frame(mapped), transform(pets, text = toupper(text)))
    kept <- dataset_filter(dataset, function(text, label) grepl("purrs", text))
    expect_identical(as.character(as.data.frame(kept)$label), rep("cat", 8))
    ragged <- given_vectorizer(ragged = TRUE)
    ids <- text_dataset(c("a b", "c", "c a b"), batch_size = size) |> dataset_map(function(text) ragged(text))
    expect_identical(as.data.frame(ids)$text, list(2:3, 4L, c(4L, 2L, 3L)))
  }
})

test_that("sparse matrices are inputs", {
  bags <- (layer_text_vectorization(output_mode = "count", sparse = TRUE) |> adapt(pets$text))(pets$text)
  model <- keras_model_sequential() |> layer_dense(3, activation = "softmax") |> compile()
  quiet_fit(model, bags, pets$label)
  expect_equal(predict(model, bags), predict(model, as.matrix(bags)), tolerance = 1e-6)
})

test_that("a labelled vector gives its names, and its declared missing codes are missing", {
  labelled <- function(x, ...) structure(x, ..., class = c("haven_labelled_spss", "haven_labelled"))
  expected <- factor(c("good", "bad", NA, "good", "bad"), c("bad", "good"))
  texts <- pets$text[1:5]
  codes <- c(bad = 1, good = 2, refused = 99)
  vectors <- list(
    labelled(c(2, 1, 99, 2, 1), labels = codes, na_values = 99),
    labelled(c(2L, 1L, 98L, 2L, 1L), labels = codes, na_range = c(90, Inf)),
    labelled(c("g", "b", "x", "g", "b"), labels = c(bad = "b", good = "g"), na_values = "x")
  )
  for (y in vectors) {
    expect_identical(as.data.frame(text_dataset(texts, y))$label, expected)
    expect_identical(as.data.frame(text_dataset(list2DF(list(text = texts, label = y))))$label, expected)
  }
})

test_that("dates and times are no labels", {
  days <- as.Date("2020-01-01") + 0:1
  for (y in list(days, as.POSIXct(days), as.POSIXlt(days))) {
    expect_error(text_dataset(c("a b", "c d"), y), "not a label", class = "pykeras3r_error")
    expect_error(text_dataset(data.frame(text = c("a b", "c d"), label = y)), "not a label")
  }
})

test_that("a data frame and its files give the same labels and the same kept values", {
  frame <- data.frame(text = c("a fine cat", "a loud dog", "cat and dog"), label = c("a", "b", "a,b"))
  frame$day <- as.Date("2020-01-01") + 0:2
  paths <- tempfile(fileext = c(".csv", ".rds"))
  write.csv(frame, paths[1], row.names = FALSE)
  saveRDS(frame, paths[2])
  expect_message(expected <- as.data.frame(text_dataset(frame)), "separate several labels")
  expect_identical(expected$label, list("a", "b", c("a", "b")))
  for (path in paths) {
    expect_identical(as.data.frame(text_dataset_from_file(path, verbose = FALSE)), expected)
  }
  model <- text_classifier()
  quiet_fit(model, pets$text, pets$label)
  expect_identical(classify(model, frame, keep = "day")$day, frame$day)
  expect_identical(classify(model, paths[2], keep = "day")$day, format(frame$day))
  bits <- as.raw(c(1, 0, 0, 0, 0, 0, 32, 0, 2, 0, 0, 0, 0, 0, 32, 0, rep(0, 7), 128))
  frame$id <- structure(readBin(bits, "double", 3, endian = "little"), class = "integer64")
  saveRDS(frame, paths[2])
  expect_identical(classify(model, paths[2], keep = "id")$id, c("9007199254740993", "9007199254740994", NA))
})
