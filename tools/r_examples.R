# The examples of the help pages. Each follows a line that lists its pages, and NAME stands for the page's own
# function. A page takes the first example that lists it.

## text_dataset_from_directory
folder <- tempfile()
for (label in c("good", "bad")) {
  dir.create(file.path(folder, label), recursive = TRUE)
  writeLines(paste("A", label, "film."), file.path(folder, label, "1.txt"))
}
as.data.frame(text_dataset_from_directory(folder))

## text_dataset_from_file
path <- tempfile(fileext = ".csv")
writeLines(c("review,verdict", "Warm and funny.,good", "Far too long.,bad"), path)
as.data.frame(text_dataset_from_file(path, text = "review", label = "verdict"))

## text_line_dataset
path <- tempfile(fileext = ".txt")
writeLines(c("Warm and funny.", "Far too long."), path)
as.data.frame(text_line_dataset(path))

## text_dataset
reviews <- data.frame(review = c("Warm and funny.", "Far too long."), verdict = c("good", "bad"))
text_dataset(reviews, text = "review", label = "verdict")
text_dataset(reviews$review, reviews$verdict)

## tensor_slices_dataset
tensor_slices_dataset(list(c("Warm and funny.", "Far too long."), c(1, 0))) |> dataset_batch(2)

## text_dataset_imdb
# The first use downloads 80 MB.
if (interactive()) {
  c(train, test) %<-% text_dataset_imdb()
  train
}

## dataset_imdb, dataset_imdb_word_index
# The first use downloads 80 MB.
if (interactive()) {
  imdb <- dataset_imdb(num_words = 5000)
  decode_tokens(dataset_imdb_word_index(), imdb$train$x[[1]])
}

## text_dataset_sample
head(as.data.frame(text_dataset_sample()))

## dataset_map
shouted <- text_dataset_sample() |> dataset_map(function(text, label) list(toupper(text), label))
head(as.data.frame(shouted))

## dataset_filter
short <- text_dataset_sample() |> dataset_filter(function(text, label) nchar(text) < 60)
head(as.data.frame(short))

## dataset_padded_batch
batches <- tensor_slices_dataset(list(c(4, 2, 7), 5, c(3, 3), 9)) |> dataset_padded_batch(2)
iter_next(as_iterator(batches))

## dataset_batch, dataset_take, dataset_skip
reviews <- text_dataset_sample()
length(reviews)
length(reviews |> NAME(10))

## dataset_concatenate
text_dataset("Warm and funny.", "good") |> dataset_concatenate(text_dataset("Far too long.", "bad"))

## dataset_cache, dataset_prefetch, dataset_shuffle, as_tf_dataset
text_dataset_sample() |> NAME()

## split_dataset
c(train, test) %<-% split_dataset(text_dataset_sample(), right_size = 0.2, shuffle = TRUE)
test

## text_replace
text_replace(c("One<br />two", NA), "<br />", " ")
text_lower() |> text_replace("[0-9]+", "0")

## text_truncate
text_truncate("Warm and funny.", 4)

## text_lower, text_strip_*
NAME(c("<b>Warm</b> and funny, like a caf\u00e9!", NA))
layer_text_vectorization(standardize = NAME())

## *text_vectorization, adapt, get_vocabulary, decode_tokens
vectorizer <- layer_text_vectorization(max_tokens = 500, output_sequence_length = 6)
vectorizer |> adapt(text_dataset_sample())
head(get_vocabulary(vectorizer))
ids <- vectorizer(c("A good film.", "Not for me."))
ids
decode_tokens(vectorizer, ids)

## set_vocabulary
vectorizer <- layer_text_vectorization() |> set_vocabulary(c("good", "bad"))
vectorizer("Bad, not good.")

## pad_sequences
pad_sequences(list(c(4, 2, 7), 5), padding = "post")

## layer_bag_of_words
layer_bag_of_words(rbind(c(1, 2, 1), c(3, 0, 0)), num_tokens = 4)

## keras_input, layer_input, keras_model, count_params, summary, as_keras_model, layer_dense, layer_embedding
inputs <- keras_input(shape = c(NA), dtype = "int32")
outputs <- inputs |>
  layer_embedding(1000, 8) |>
  layer_global_average_pooling_1d() |>
  layer_dense(1, activation = "sigmoid")
model <- keras_model(inputs, outputs)
summary(model)
count_params(model)
as_keras_model(model)$output_shape

## get_layer, get_weights, set_weights, freeze_weights, unfreeze_weights
model <- keras_model_sequential(input_shape = 3) |>
  layer_dense(2, use_bias = FALSE, name = "given") |>
  layer_dense(1, activation = "sigmoid")
get_layer(model, "given") |> set_weights(list(matrix(1:6, 3))) |> freeze_weights()
get_weights(model, trainable = FALSE)
model |> unfreeze_weights(from = 1)

## clone_model
model <- keras_model_sequential(input_shape = 3) |> layer_dense(1, activation = "sigmoid")
get_weights(clone_model(model))

## shape
keras_input(shape(NA, 8))

## word_vectors
writeLines(c("good 0.5 1", "bad -0.5 1"), path <- tempfile())
vectors <- layer_text_vectorization(vocabulary = c("bad", "good")) |> word_vectors(path)
layer_embedding(input_dim = nrow(vectors), output_dim = ncol(vectors), weights = vectors)

## custom_metric
gap <- custom_metric("gap", function(y_true, y_pred) tf$abs(y_true - y_pred))
keras_model_sequential(input_shape = 8) |>
  layer_dense(1, activation = "sigmoid") |>
  compile(metrics = list("accuracy", gap))

## op_expand_dims
op_expand_dims(c("Warm and funny.", "Far too long."), -1)

## layer_add, layer_average, layer_concatenate, layer_m*imum, layer_multiply, layer_subtract
inputs <- keras_input(shape = 8)
NAME(list(inputs, layer_dense(inputs, 8)))

## layer_multi_head_attention
keras_input(shape = c(20, 8)) |> layer_multi_head_attention(num_heads = 2, key_dim = 4)

## layer_activation
keras_input(shape = 8) |> layer_activation("tanh")

## layer_reshape
keras_input(shape = 8) |> layer_reshape(c(4, 2))

## layer_*dropout*, layer_gaussian_noise
keras_input(shape = c(20, 8)) |> NAME(0.2)

## layer_conv_1d, layer_separable_conv_1d
keras_input(shape = c(20, 8)) |>
  NAME(filters = 16, kernel_size = 3, activation = "relu")

## layer_lstm, layer_gru, layer_simple_rnn
keras_input(shape = c(20, 8)) |> NAME(units = 16)

## *bidirectional
keras_input(shape = c(20, 8)) |> layer_bidirectional(layer_lstm(units = 16))

## *time_distributed
keras_input(shape = c(20, 8)) |> layer_time_distributed(layer_dense(units = 4))

## layer_max_pooling_1d, layer_average_pooling_1d
keras_input(shape = c(20, 8)) |> NAME(pool_size = 2)

## layer_*
keras_input(shape = c(20, 8)) |> NAME()

## optimizer_*
keras_model_sequential(input_shape = 8) |>
  layer_dense(1, activation = "sigmoid") |>
  compile(optimizer = NAME(learning_rate = 0.01))

## learning_rate_schedule_cosine_decay
optimizer_adam(learning_rate_schedule_cosine_decay(0.01, decay_steps = 1000))

## learning_rate_schedule_exponential_decay
optimizer_adam(learning_rate_schedule_exponential_decay(0.01, decay_steps = 100, decay_rate = 0.9))

## loss_*
keras_model_sequential(input_shape = 8) |>
  layer_dense(2, activation = "softmax") |>
  compile(loss = NAME())

## metric_*
keras_model_sequential(input_shape = 8) |>
  layer_dense(2, activation = "softmax") |>
  compile(metrics = list(NAME()))

## regularizer_*
keras_input(shape = 8) |> layer_dense(4, kernel_regularizer = NAME(0.001))

## callback_model_checkpoint
callbacks <- list(callback_model_checkpoint(tempfile(fileext = ".keras"), save_best_only = TRUE))

## callback_csv_logger, callback_backup_and_restore
callbacks <- list(NAME(tempfile()))

## callback_learning_rate_scheduler
callbacks <- list(callback_learning_rate_scheduler(function(epoch, learning_rate) 0.01 / epoch))

## callback_lambda
report <- function(epoch, logs) message(epoch, ": ", logs$loss)
callbacks <- list(callback_lambda(on_epoch_end = report))

## callback_early_stopping, callback_reduce_lr_on_plateau
callbacks <- list(NAME(monitor = "val_loss", patience = 2))

## callback_*
callbacks <- list(NAME())

## keras_model_sequential, compile, fit
reviews <- text_dataset_sample()
vectorizer <- layer_text_vectorization(output_mode = "multi_hot") |> adapt(reviews)
model <- keras_model_sequential() |>
  vectorizer() |>
  layer_dense(1, activation = "sigmoid")
model |> compile(optimizer = "adam", metrics = "accuracy")
history <- model |> fit(reviews, epochs = 2, validation_split = 0.2)
history

## set_random_seed
set_random_seed(1)

## use_backend
use_backend(Sys.getenv("KERAS_BACKEND", "tensorflow"))

## text_classifier, evaluate, classification_report, confusion_matrix
c(train, test) %<-% split_dataset(text_dataset_sample(), right_size = 0.2, shuffle = TRUE)
model <- text_classifier()
model |> fit(train)
model |> evaluate(test)
model |> confusion_matrix(test)
model |> classification_report(test)

## predict, classify, explain_text
model <- text_classifier()
model |> fit(text_dataset_sample())
model |> NAME(c("Warm and funny.", "Far too long."))

## text_encoder
encoder <- text_encoder("sentence-transformers/all-MiniLM-L6-v2")
dim(encoder(c("Warm and funny.", "Far too long.")))

## top_features
model <- text_classifier()
model |> fit(text_dataset_sample())
model |> top_features(3)

## cross_validate
cross_validate(text_classifier(), text_dataset_sample(), folds = 3)$scores

## choose_threshold
c(train, held_out) %<-% split_dataset(text_dataset_sample(), right_size = 0.3, shuffle = TRUE)
model <- text_classifier()
model |> fit(train)
model |> choose_threshold(held_out, accuracy = 0.8)

## text_stats
text_stats(text_dataset_sample())

## save_model, load_model
path <- tempfile(fileext = ".keras")
text_classifier() |> fit(text_dataset_sample()) |> save_model(path)
load_model(path) |> classify("Warm and funny.")

## export_savedmodel
reviews <- text_dataset_sample()
vectorizer <- layer_text_vectorization(output_mode = "multi_hot") |> adapt(reviews)
model <- keras_model_sequential() |> vectorizer() |> layer_dense(1, activation = "sigmoid")
model |> compile() |> fit(reviews) |> export_savedmodel(tempfile())
