"""Tables and lines in files: readers that stream, and writers.

A file goes from `source` (bytes, text) through `formats` to a `table`, and from there to `datasets`.
"""

from pykeras3r._data.files.datasets import text_dataset_from_file
from pykeras3r._data.files.lines import text_line_dataset

__all__ = ["text_dataset_from_file", "text_line_dataset"]
