"""Datasets: reading, transforming and splitting texts with their labels, without Keras."""

__path__.append(f"{__path__[0].removesuffix('_data')}_released/_data")  # for old pickles
