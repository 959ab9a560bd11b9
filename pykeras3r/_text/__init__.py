"""From raw text to ids or sparse rows, without Keras."""
