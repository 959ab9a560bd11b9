"""Classifying and counting on a Spark cluster, with the code that one machine runs."""
