"""What a model is: encoders, a predictor and a task. No Keras, no files."""
