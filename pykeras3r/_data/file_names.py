"""A lone text that is probably the name of a file. Only its spelling is looked at, never the disk."""

from __future__ import annotations

import re

from pykeras3r._core.checks import describe
from pykeras3r._core.console import warn

_FILE_NAME = re.compile(
    r"(.*[/\\])?(\S+ ){0,3}\S+\.(csv|tsv|tab|txt|jsonl?|ndjson|parquet|xlsx?|xlsm|rds|sav|dta|gz|bz2|xz|zip)",
    re.IGNORECASE,
)
_LONGEST = 300


def warn_if_file_name(x: object) -> bool:
    if not (isinstance(x, str) and len(x) <= _LONGEST and _FILE_NAME.fullmatch(x)):
        return False
    warn(
        f"{describe(x)} was taken as a text, but looks like the name of a file. To read that file, pass "
        "`text_dataset_from_file(path)`, or give classify() its column as `text`."
    )
    return True
