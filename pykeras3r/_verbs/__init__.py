"""The verbs that tie the layers above together: train, predict, inspect."""
