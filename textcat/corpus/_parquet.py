"""Parquet, through the optional pyarrow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from textcat.corpus._document import Document
from textcat.corpus._options import Reading
from textcat.corpus._records import Record, read_records
from textcat.corpus._source import Source


def read_parquet(source: Source, reading: Reading) -> Iterator[Document]:
    """Yield the documents of a Parquet file, a batch of rows at a time."""
    source = replace(source, unit="row")
    return read_records(source, lambda: _records(source), reading)


def _records(source: Source) -> Iterator[Record]:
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
