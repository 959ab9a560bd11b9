"""The files of R, SPSS and Stata, with their value labels in place of the codes. No R code runs."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._core.r_objects import list_column, with_attributes, with_value_labels
from pykeras3r._io.decoding import decode
from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import BATCH_ROWS, ReadOptions, Remarks, Table, table_of_batches

LATIN1 = 4  # The flag of a string that R has marked so.


def read_spss_or_stata(file: InputFile, options: ReadOptions) -> Table:
    import pyreadstat

    with file.binary() as binary:
        is_spss = binary.read(3) == b"$FL"  # It declares which codes are missing. Stata's come as None.
        binary.seek(0)
        try:
            cells, about = (pyreadstat.read_sav if is_spss else pyreadstat.read_dta)(
                binary, user_missing=is_spss, encoding=file.given_encoding, output_format="dict"
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise InputError(f"{file.name} is damaged, or not a file of SPSS or Stata: {error}.") from None
    columns = []
    for name, values in cells.items():
        missing = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, ())]
        labels = about.variable_value_labels.get(name, {})
        columns.append((name, with_value_labels(pa.array(values, from_pandas=True), labels, missing)))
    return _table(file, columns)


def read_rds(file: InputFile, options: ReadOptions) -> Table:
    from rdata.parser import parse_data

    with file.binary() as binary:
        data = binary.read()
    fix = "Save a data frame with saveRDS(), without raw vectors or functions."
    if data[1:2] != b"\n":
        raise InputError(f"{file.name} is damaged, or is a whole workspace. {fix}")
    try:
        frame = parse_data(data, extension=".rds").object
    except Exception as error:  # The library has no error of its own.
        raise InputError(f"{file.name} is damaged, or cannot be read ({error}). {fix}") from None
    attributes = _attributes(frame, file)
    if "data.frame" not in attributes.get("class", pa.nulls(0)).to_pylist():
        raise InputError(f"{file.name} holds no data frame. {fix}")
    named = zip(attributes["names"].to_pylist(), (_vector(item, file) for item in frame.value), strict=True)
    return _table(file, [(name, column) for name, column in named if column is not None])


def _table(file: InputFile, columns: list[tuple[str, pa.Array]]) -> Table:
    whole = pa.table([column for _, column in columns], [name for name, _ in columns])
    table = table_of_batches(file, whole.schema, lambda: whole.to_batches(BATCH_ROWS), Remarks())
    return replace(table, has_types=True)


def _vector(item: Any, file: InputFile) -> pa.Array | None:
    """None for what is no column, such as a matrix, and must not stand in the way."""
    kind, attributes = item.info.type.name, _attributes(item, file)
    is_matrix = "dim" in attributes and attributes["dim"].to_pylist()[1:] not in ([], [1])
    is_record = kind == "VEC" and "names" in attributes and "class" in attributes
    if kind not in ("STR", "LGL", "INT", "REAL", "VEC") or is_matrix or is_record:
        return None
    if kind == "VEC":
        cells = [_vector(cell, file) for cell in item.value]
        return list_column([[] if cell is None else cell.to_pylist() for cell in cells])
    if kind == "STR":
        return with_attributes(pa.array([_string(cell, file) for cell in item.value], pa.utf8()), attributes)
    values = np.ma.getdata(item.value).astype(item.value.dtype.newbyteorder("="))
    missing = np.isnan(values) if kind == "REAL" else np.ma.getmaskarray(item.value)
    return with_attributes(pa.array(values, mask=missing), attributes)


def _string(item: Any, file: InputFile) -> str | bytes | None:
    encoding = "cp1252" if item.info.gp & LATIN1 else file.given_encoding
    return decode(item.value, encoding, file.name) if item.value and not item.value.isascii() else item.value


def _attributes(item: Any, file: InputFile) -> dict[str, pa.Array]:
    """An object's attributes, and theirs under names such as "labels.names"."""
    found, pair = dict[str, pa.Array](), item.attributes
    while pair is not None and pair.tag is not None:
        name, (value, pair) = (pair.tag.referenced_object or pair.tag).value.value.decode(), pair.value
        if (vector := _vector(value, file)) is not None:
            found[name] = vector
            found |= {f"{name}.{key}": inner for key, inner in _attributes(value, file).items()}
    return found
