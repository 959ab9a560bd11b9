"""Questioning a model: scores, thresholds, cross-validation, explanations and reports."""
