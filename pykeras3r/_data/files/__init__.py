"""Tables and lines in files: readers that stream, and writers."""

__all__: list[str] = []
