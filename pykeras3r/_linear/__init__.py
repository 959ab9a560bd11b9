"""The default classifier: its n-gram features, its solver and its calibration. No Keras."""
