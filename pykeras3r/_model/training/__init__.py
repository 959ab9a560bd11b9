"""Compiling, fitting and evaluating."""
