"""Compiling and training a Keras network."""
