"""Datasets: reading, transforming and splitting texts with their labels, without Keras."""
