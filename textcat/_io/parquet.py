"""Parquet, through the optional pyarrow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from textcat._io.header import Row
from textcat._io.options import Reading
from textcat._io.source import Source


def parquet_rows(source: Source, reading: Reading) -> tuple[Source, Iterator[Row]]:
    """Return the records of a Parquet file, which are read a batch at a time."""
    return replace(source, unit="row"), _records(source)


def _records(source: Source) -> Iterator[Row]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise source.error(
            None, 'reading Parquet needs pyarrow. In a clone of the project, run: pip install ".[parquet]"'
        ) from None
    with source.binary() as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(batch_size=1024, use_threads=False)
            yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            reason = str(error).strip().split("\n")[0][:200]
            raise source.error(None, f"not a Parquet file, or a damaged one ({reason}).") from None
