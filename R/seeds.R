# Python's random numbers follow R's, so that set.seed() makes a run repeatable.

# These leave both streams alone.
draw_nothing <- c(
  "classify", "count_params", "decode_tokens", "evaluate", "get_vocabulary", "op_expand_dims",
  "pad_sequences", "predict", "save_model", "set_random_seed", "summary", "to_pandas", "use_backend"
)

follow_seed <- function() {
  state <- globalenv()$.Random.seed
  if (!is.null(state) && !identical(state, session$random_state) && !isTRUE(session$busy)) {
    call_python(bridge()$follow_seed, list(draw_and_remember()))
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
