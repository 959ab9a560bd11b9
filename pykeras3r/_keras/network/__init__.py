"""The stock Keras network inside a model, and how it is run. Its modules import Keras."""
