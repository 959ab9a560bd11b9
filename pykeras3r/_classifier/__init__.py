"""One call from labelled texts to a model, and the verbs that question any model."""

from pykeras3r._classifier.classifier import text_classifier
from pykeras3r._classifier.cross_validation import cross_validate
from pykeras3r._classifier.explaining import explain_text, top_features
from pykeras3r._classifier.threshold import choose_threshold

__all__ = ["text_classifier", "explain_text", "top_features", "cross_validate", "choose_threshold"]
