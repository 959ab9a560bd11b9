"""The limits of docs/limits.md."""

from pykeras3r._core.errors import InputError

TEXT_BYTES = 256 * 2**20
ENCODED_CHARACTERS = 1_000_000
CLASSES = 20_000
VOCABULARY = 50_000_000
NGRAM_WIDTH = 16
SEQUENCE_LENGTH = 1_000_000
BATCH_IDS = 2**23
DENSE_BYTES = 8 * 2**30
MODEL_FILE_BYTES = 4 * 2**30


def check_dense(rows: int, columns: int, item_bytes: int, fix: str) -> None:
    """Refuse a dense result that would not fit in memory, before it is allocated."""
    size = rows * columns * item_bytes
    if size > DENSE_BYTES:
        raise InputError(
            f"A dense result of {rows:,} rows and {columns:,} columns takes {size / 2**30:,.0f} GiB, "
            f"past the limit of {DENSE_BYTES // 2**30} GiB. {fix}"
        )
