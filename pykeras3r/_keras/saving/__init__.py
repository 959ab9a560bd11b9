"""A Keras network's members of the model file, and files of stock Keras."""
