"""A model for TensorFlow Serving. All but `savedmodel` import TensorFlow, and mirror `_text` in its ops."""

from pykeras3r._model.export.savedmodel import export_savedmodel

__all__ = ["export_savedmodel"]
