# Python's random numbers follow R's, so that set.seed() makes a run repeatable.

# Only these draw from R's stream. A layer draws the seed of its weights.
is_random <- function(name) {
  others <- c("bidirectional", "clone_model", "cross_validate", "dataset_shuffle", "fit", "split_dataset")
  startsWith(name, "layer_") || name %in% others
}

follow_seed <- function(name) {
  state <- globalenv()$.Random.seed
  if (is.null(state) || identical(state, session$random_state) || isTRUE(session$busy)) {
    return()
  }
  if (is_random(name)) {
    call_python(bridge()$follow_seed, list(draw_and_remember()))
  } else if (name == "load_model") {
    # Its dropout needs a seed, which whoever only classifies must not notice.
    number <- sample.int(.Machine$integer.max, 1)
    list2env(list(.Random.seed = state), globalenv())
    call_python(bridge()$follow_seed, list(number))
  }
}

seed_r_too <- function(seed) {
  set.seed(seed %% .Machine$integer.max)
  draw_and_remember()
  invisible()
}

# The draw moves R's stream on, so that setting the same seed again is noticed.
draw_and_remember <- function() {
  number <- sample.int(.Machine$integer.max, 1)
  session$random_state <- globalenv()$.Random.seed
  number
}

# reticulate starts R's stream if it has not started, which the future package reports as a draw.
unstart_stream <- function() {
  rm(list = intersect(".Random.seed", names(globalenv())), envir = globalenv())
}
