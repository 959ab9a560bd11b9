"""Models: building them from layers, training and running them, and their file."""
