from pykeras3r._core.lazy import load_name as __getattr__  # noqa: F401
