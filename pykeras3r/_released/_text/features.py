from pykeras3r._linear.features import NgramFeatures as Features  # noqa: F401
