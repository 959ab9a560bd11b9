"""What `pykeras3r explain` prints."""

import os
import sys
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

import pykeras3r as k
from pykeras3r._cli.messages import Notes
from pykeras3r._core.console import printable
from pykeras3r._io.files import write_table
from pykeras3r._io.lines import arriving_lines

STRONGEST_WORDS = 10


def show(model: k.TextModel, texts: list[str] | Path | None, label: str | None, top: int | None) -> None:
    result: Any
    if top:
        result = k.top_features(model, top)
    else:
        stream: Any = sys.stdin.buffer
        texts = texts or list(chain.from_iterable(arriving_lines(stream, None)))
        with redirect_stdout(Notes()):
            result = k.explain_text(model, texts, label=label)
    table = result.round(4).astype({"label": str})
    if not sys.stdout.isatty():
        write_table([pa.RecordBatch.from_pandas(table, preserve_index=False)], sys.stdout.buffer)
        return
    if not top:
        if not os.environ.get("NO_COLOR"):
            print(result.highlighted(), end="\n\n")
        table = (
            table.sort_values("weight", key=abs, ascending=False)
            .groupby(["row", "label"])
            .head(STRONGEST_WORDS)
        )
        table = table.sort_values(["row", "label"], kind="stable")
    print(*map(printable, table.to_string(index=False).split("\n")), sep="\n")
