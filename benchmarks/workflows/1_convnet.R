# A convnet from raw files, written as for keras3.
# Usage: Rscript 1_convnet.R ACLIMDB_FOLDER [MODEL_FILE]

options(conflicts.policy = "strict")
library(pykeras3r)

arguments <- commandArgs(trailingOnly = TRUE)
train_folder <- file.path(arguments[1], "train")
test_folder <- file.path(arguments[1], "test")

batch_size <- 32
raw_train <- text_dataset_from_directory(
  train_folder,
  batch_size = batch_size, validation_split = 0.2, subset = "training", seed = 1337
)
raw_validation <- text_dataset_from_directory(
  train_folder,
  batch_size = batch_size, validation_split = 0.2, subset = "validation", seed = 1337
)
raw_test <- text_dataset_from_directory(test_folder, batch_size = batch_size)
batches <- c(length(raw_train), length(raw_validation), length(raw_test))
cat("Batches:", batches, "\n")

c(texts, labels) %<-% iter_next(as_iterator(raw_train))
for (i in 1:3) {
  cat(labels[i], substr(texts[i], 1, 70), "\n")
}

clean <- function(strings) {
  strings |>
    tf$strings$lower() |>
    tf$strings$regex_replace("<br />", " ") |>
    tf$strings$regex_replace("[[:punct:]]", "")
}

max_tokens <- 20000
embedding_size <- 128
vectorizer <- layer_text_vectorization(
  standardize = clean,
  max_tokens = max_tokens,
  output_mode = "int",
  output_sequence_length = 500,
)
vectorizer |> adapt(raw_train |> dataset_map(\(x, y) x))

# The vectorizer can be part of the model ...
embedded <- keras_input(shape = c(1L), dtype = "string", name = "text") |>
  vectorizer() |>
  layer_embedding(max_tokens + 1, embedding_size)

# ... or of the data.
vectorize <- function(text, label) {
  text <- text |> op_expand_dims(-1) |> vectorizer()
  list(text, label)
}
prepare <- function(dataset) {
  dataset |> dataset_map(vectorize) |> dataset_cache() |> dataset_prefetch(buffer_size = 10)
}
train <- prepare(raw_train)
validation <- prepare(raw_validation)
test <- prepare(raw_test)

inputs <- keras_input(shape = c(NA), dtype = "int64")
predictions <- inputs |>
  layer_embedding(max_tokens, embedding_size) |>
  layer_dropout(0.5) |>
  layer_conv_1d(128, 7, padding = "valid", activation = "relu", strides = 3) |>
  layer_conv_1d(128, 7, padding = "valid", activation = "relu", strides = 3) |>
  layer_global_max_pooling_1d() |>
  layer_dense(128, activation = "relu") |>
  layer_dropout(0.5) |>
  layer_dense(1, activation = "sigmoid", name = "predictions")
model <- keras_model(inputs, predictions)
summary(model)

model |> compile(loss = "binary_crossentropy", optimizer = "adam", metrics = c("accuracy"))
model |> fit(train, validation_data = validation, epochs = 3)
on_ids <- model |> evaluate(test)

inputs <- keras_input(shape = c(1), dtype = "string")
indices <- vectorizer(inputs)
end_to_end <- keras_model(inputs, model(indices))
end_to_end |> compile(loss = "binary_crossentropy", optimizer = "adam", metrics = c("accuracy"))
on_texts <- end_to_end |> evaluate(raw_test)

if (length(arguments) > 1) {
  save_model(end_to_end, arguments[2])
}
figures <- list(
  batches = batches, parameters = count_params(model), accuracy = on_ids$accuracy, loss = on_ids$loss,
  end_to_end_accuracy = on_texts$accuracy, end_to_end_loss = on_texts$loss
)
writeLines(jsonlite::toJSON(figures, auto_unbox = TRUE, digits = NA))
