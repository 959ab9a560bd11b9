"""Quicker ways to the same numbers, for TensorFlow on a CPU."""
