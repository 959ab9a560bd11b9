smallest <- "sentence-transformers/all-MiniLM-L6-v2"

test_that("an encoder gives a matrix, with NA for a missing text", {
  vectors <- text_encoder(smallest, quantize = TRUE)(c("a dog", NA, "a puppy"))
  expect_identical(dim(vectors), c(3L, 384L))
  expect_identical(is.na(vectors[, 1]), c(FALSE, TRUE, FALSE))
  expect_gt(sum(vectors[1, ] * vectors[3, ]), 0.6)
})

test_that("classes are names, or descriptions by name", {
  for (classes in list(c("animal", "food"), c(animal = "a living creature", food = "something to eat"))) {
    expect_message(
      model <- text_classifier("pretrained", encoder = smallest, classes = classes),
      "not calibrated"
    )
    expect_identical(as.character(classify(model, c("a wolf", "a burger"))$label), c("animal", "food"))
  }
})
