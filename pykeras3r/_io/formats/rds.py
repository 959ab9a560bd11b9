"""R data frames saved with saveRDS().

R reads them in a process of its own. Loading R into this one can fail once Arrow has loaded the C++ library.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

import pyarrow as pa

from pykeras3r._core.errors import InputError, MissingFileError
from pykeras3r._io.source import Source
from pykeras3r._io.table import BATCH_ROWS, Table

# Writes vectors as strings that end in a zero byte: the length, then "=" and each value, or "" for NA.
SCRIPT = """
frame <- readRDS(Sys.getenv("RDS_INPUT"))
stopifnot(is.data.frame(frame), vapply(frame, function(column) is.null(dim(column)), TRUE))
output <- file(Sys.getenv("RDS_OUTPUT"), "wb")
put <- function(values) {
  cells <- if (is.double(values)) sprintf("%.17g", values) else as.character(values)
  if (!all(validUTF8(cells)) || l10n_info()[["UTF-8"]]) cells <- enc2utf8(cells)
  cells <- ifelse(is.na(values), "", paste0("=", cells))
  writeBin(c(sprintf("%d", length(values)), cells), output, useBytes = TRUE)
}
put(names(frame))
for (column in frame) {
  values <- if (is.list(column)) unlist(lapply(column, as.character)) else column
  if (is.object(values) || !(is.numeric(values) || is.logical(values))) values <- as.character(values)
  put(typeof(values))
  put(values)
  put(if (is.list(column)) lengths(column))
}
close(output)
"""
TYPES = {"character": pa.string(), "integer": pa.int64(), "double": pa.float64(), "logical": pa.bool_()}


def read_rds(source: Source) -> Table:
    vectors = _vectors(_run_r(source))
    names, arrays = next(vectors), []
    for _ in names:
        (kind,), values, lengths = islice(vectors, 3)
        array = pa.array(values, pa.string()).cast(TYPES[str(kind)])
        offsets = pa.array([0, *accumulate(int(str(length)) for length in lengths)], pa.int32())
        arrays.append(pa.ListArray.from_arrays(offsets, array) if lengths else array)
    frame = pa.table(arrays, names=names)
    return Table(
        source.name,
        frame.schema,
        len(frame),
        lambda chosen: iter(frame.select(chosen).to_batches(BATCH_ROWS)),
    )


def _run_r(source: Source) -> bytes:
    home = os.environ.get("R_HOME")
    program = (home and shutil.which("Rscript", path=Path(home, "bin"))) or shutil.which("Rscript")
    if not program:
        raise MissingFileError(f"Reading {source.name} needs R. Put Rscript on the PATH, or save it as CSV.")
    with tempfile.TemporaryDirectory() as folder:
        script, output = Path(folder, "read.R"), Path(folder, "columns")
        script.write_text(SCRIPT, "ascii")
        settings = os.environ | {"RDS_INPUT": str(source.path), "RDS_OUTPUT": str(output), "R_TESTS": ""}
        if subprocess.run([program, "--vanilla", script], env=settings, capture_output=True).returncode:
            raise InputError(f"{source.name} is damaged, or holds no data frame of plain columns.")
        return output.read_bytes()


def _vectors(written: bytes) -> Iterator[list[str | None]]:
    cells = iter(written.decode(errors="replace").split("\0")[:-1])
    for length in cells:
        yield [cell[1:] if cell else None for cell in islice(cells, int(length))]
