"""From records with named fields, out of JSON or Parquet, to documents."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeAlias

from textcat._util.limits import MAX_DOCUMENT_CHARACTERS
from textcat._util.messages import quoted
from textcat.corpus import _names
from textcat.corpus._columns import SAMPLE_CHARACTERS, SAMPLE_ROWS, Columns, Layout
from textcat.corpus._document import Document
from textcat.corpus._labels import BadCell, LabelReader
from textcat.corpus._options import Reading
from textcat.corpus._source import Source
from textcat.errors import CorpusError

#: A line number and the record that starts on that line.
Record: TypeAlias = tuple[int, dict[str, Any]]


def read_records(
    source: Source, open_records: Callable[[], Iterator[Record]], reading: Reading
) -> Iterator[Document]:
    """Yield a document for each record. A record may leave out any field but the text."""
    options = reading.options
    wanted = options.text_column + options.label_column + options.indicator_columns + options.id_column

    def opened() -> Iterator[Record]:
        records = open_records()
        return ((line, _flat(record)) for line, record in records) if "." in "".join(wanted) else records

    records = opened()
    head = _take_head(records)
    if not head:
        return iter(())
    try:
        names, layout = _layout(source, head, head, reading)
    except CorpusError:
        # The first record with labels may come later than the sample.
        names, layout = _layout(source, head, chain(head, records), reading)
        records = opened()
        head = _take_head(records)
    return _documents(source, chain(head, records), names, layout, reading)


def _take_head(records: Iterator[Record]) -> list[Record]:
    head, size = [], 0
    for record in records:
        head.append(record)
        size += sum(len(value) for value in record[1].values() if isinstance(value, str))
        if len(head) == SAMPLE_ROWS or size > SAMPLE_CHARACTERS:
            break
    return head


def _layout(
    source: Source, head: Sequence[Record], records: Iterable[Record], reading: Reading
) -> tuple[list[str], Layout]:
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(name for _, record in records for name in record):
        spellings.setdefault(_folded(name), name)
    names = list(spellings.values())
    sample = [[record.get(name) for name in names] for _, record in head[: 1 + 100_000 // (len(names) + 1)]]
    return names, Columns(names, sample, reading, source.at(head[0][0])).layout()


def _documents(
    source: Source, records: Iterator[Record], names: Sequence[str], layout: Layout, reading: Reading
) -> Iterator[Document]:
    text_keys, label_keys = [names[i] for i in layout.text], [names[i] for i in layout.labels]
    indicators = [names[i] for i in layout.indicators]
    if reading.labels == "optional" and not label_keys and not indicators and "labels" not in names:
        label_keys = ["labels"]
    id_key = None if layout.id is None else names[layout.id]
    needed = {*text_keys, *label_keys, *indicators, *([] if id_key is None else [id_key])}
    spellings = {_folded(name): name for name in needed}
    if id_key is None and "id" not in names:
        id_key = "id"  # Ids may begin later than the sample.
    text_key = text_keys[0] if len(text_keys) == 1 else None
    label_key = label_keys[0] if len(label_keys) == 1 else None
    reader = LabelReader(reading.options)
    number, labels = 0, None
    for line, record in records:
        number += 1
        try:
            if not record.keys() >= needed:
                record = {spellings.get(_folded(name), name): value for name, value in record.items()}
            text = None if text_key is None else record.get(text_key)
            if type(text) is not str:
                text = _text(record, text_keys)
            if label_key is not None:
                labels = reader.cell(record.get(label_key))
            elif label_keys:
                labels = reader.cells(map(record.get, label_keys))
            elif indicators:
                labels = reader.indicators(indicators, map(record.get, indicators))
        except BadCell as problem:
            raise source.error(line, str(problem)) from None
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise source.too_long(line)
        given = None if id_key is None else record.get(id_key)
        if type(given) is str:
            given = given.strip() or None
        elif given is not None and type(given) is not int:
            given = _id(given)
        kept = record if reading.keep_cells else None
        yield Document(number if given is None else given, text, labels, given is not None, kept)
    if doubt := reader.doubt(number):
        reading.note(f"{source.name}: {doubt}")


def _text(record: dict[str, Any], keys: Sequence[str]) -> str:
    if not any(key in record for key in keys):
        raise BadCell(
            f"the record has no {quoted(keys[0])}. Add it, or name another field with --text-column."
        )
    parts = []
    for key in keys:
        value = record.get(key)
        if isinstance(value, list | dict | bytes):
            raise BadCell(
                f"{quoted(key)} holds {quoted(value)}, not a text. Write one record for each document, "
                "or name another field with --text-column."
            )
        if value is not None and value == value and value != "":
            parts.append(str(value))
    return "\n".join(parts)


def _id(value: Any) -> str | int | None:
    if isinstance(value, float) and value.is_integer():
        return int(value)  # pandas turns whole numbers into floats where some are missing.
    return str(value) if value == value else None


def _folded(name: str) -> str:
    return name.strip().casefold()


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return a record with its nested fields under dotted names."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict) and _names.label_rank(name) is None:
            flat.update(_flat(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat
