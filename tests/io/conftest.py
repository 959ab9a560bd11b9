import pytest

from pykeras3r._io.reading import open_table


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

    def read(path, **options):
        table = open_table(path, **options)
        rows = [
            row
            for batch in table.batches()
            for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)
        ]
        assert table.row_count == len(rows)
        return table.schema.names, rows, "; ".join(table.notes + table.warnings)

    return read
