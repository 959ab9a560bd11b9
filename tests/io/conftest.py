import pytest

from pykeras3r._data.cells import python_values
from pykeras3r._io.files import open_table
from pykeras3r._io.table import ReadOptions


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read():
    """Return a file's column names, its rows as tuples, and its notes as one string."""

    def read(path, encoding=None, **options):
        table = open_table(path, ReadOptions(**options), encoding)
        remarks = "; ".join(table.remarks.messages())
        rows = [
            row
            for batch in table.batches(range(len(table.names)))
            for row in zip(*map(python_values, batch.columns), strict=True)
        ]
        assert table.row_count == len(rows)
        return table.schema.names, rows, remarks

    return read
