"""Reports, which are data frames, and their plots."""

from pykeras3r._report.performance import classification_report, confusion_matrix
from pykeras3r._report.plotting import plot
from pykeras3r._report.statistics import text_stats

__all__ = ["plot", "confusion_matrix", "classification_report", "text_stats"]
