"""What a model is: encoders, a predictor and a task. No Keras, no files."""

__path__.append(f"{__path__[0].removesuffix('_model')}_released/_model")  # for old pickles
