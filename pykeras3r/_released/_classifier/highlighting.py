from pykeras3r._assess.highlighting import Explanation, Passage  # noqa: F401
