"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from pykeras3r._core.errors import InputError
from pykeras3r._io.source import BLOCK_BYTES, Source
from pykeras3r._io.table import BATCH_BYTES, SAMPLE_ROWS, Table


def read_parquet(source: Source) -> Table:
    with _opened(source) as file:
        schema, metadata = file.schema_arrow.remove_metadata(), file.metadata
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    # Repeated values are stored once, so the stored size only bounds the rows in a batch from above.
    batch_rows = min(max(BATCH_BYTES * metadata.num_rows // max(size, 1), 1), 4 * SAMPLE_ROWS)

    def read(columns: Sequence[int]) -> Iterator[pa.RecordBatch]:
        names = [schema.names[position] for position in columns]
        by_name = len(set(schema.names)) == len(schema)
        with _opened(source) as file:
            for batch in file.iter_batches(batch_rows, columns=names if by_name else None, use_threads=False):
                yield batch.select(names if by_name else list(columns)).replace_schema_metadata()

    return Table(source.name, schema, metadata.num_rows, read)


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    # Arrow gets an open file: given a name, it would take one like "s3://..." for an address.
    with source.binary() as binary:
        try:
            yield pq.ParquetFile(binary, buffer_size=BLOCK_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.name} is damaged or not a Parquet file: {error}") from None
