"""A model for TensorFlow Serving. All but `savedmodel` import TensorFlow, and mirror `_text` in its ops."""
