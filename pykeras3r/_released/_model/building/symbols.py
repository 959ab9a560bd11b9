from pykeras3r._keras.building.symbols import KerasLayer  # noqa: F401
