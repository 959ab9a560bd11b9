"""The recipes that `text_classifier` looks up, a file for each."""
