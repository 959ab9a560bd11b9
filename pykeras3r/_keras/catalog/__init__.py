"""The table of stock Keras layers, optimizers, losses, metrics, regularizers and callbacks."""
