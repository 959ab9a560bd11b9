from pykeras3r._model.history import History  # noqa: F401
