"""Ready corpora: the bundled sample, and IMDB as texts or as ids."""
