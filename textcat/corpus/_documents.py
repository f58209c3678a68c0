"""From a file to its documents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from textcat._io.document import Document
from textcat._io.formats import format_of, open_table
from textcat._io.header import find_header
from textcat._io.labels import BadCell, LabelReader
from textcat._io.options import Reading
from textcat._io.source import Source
from textcat._io.table import Table, as_id
from textcat._util.limits import MAX_DOCUMENT_CHARACTERS
from textcat._util.messages import quoted
from textcat.corpus._layout import Layout, find_layout
from textcat.corpus._lines import read_fasttext, read_folder, read_lines, read_text

_NOT_TABLES = {"fasttext": read_fasttext, "lines": read_lines, "text": read_text, "folder": read_folder}


def read_documents(source: Source, reading: Reading) -> Iterator[Document]:
    """Yield the documents of a file or of a folder of documents."""
    if (format := format_of(source, reading)) in _NOT_TABLES:
        return _NOT_TABLES[format](source, reading)
    table = open_table(source, reading, format, find_header)
    return iter(()) if table is None else _documents(table, find_layout(table))


def _documents(table: Table, layout: Layout) -> Iterator[Document]:
    source, reading = table.source, table.reading
    text_keys, label_keys, flag_keys, id_keys = ([table.key(i) for i in role] for role in layout)
    text_key, label_key = (keys[0] if len(keys) == 1 else None for keys in (text_keys, label_keys))
    flag_names, reader = [table.names[i] for i in layout.indicators], LabelReader(reading.options)
    # Spaces around a cell are a table's layout, but JSON's quotes say where a text ends.
    is_padded = isinstance(text_keys[0], int)
    number, labels, given = 0, None, None
    for number, (line, row) in enumerate(table.rows([i for role in layout for i in role], layout.text), 1):
        try:
            if text_key is None or type(text := row[text_key]) is not str:
                text = _text(table, row, layout.text, is_padded)
            elif is_padded:
                text = text.strip()
            if label_key is not None:
                labels = reader.cell(row[label_key])
            elif label_keys:
                labels = reader.cells([row[key] for key in label_keys])
            elif flag_keys:
                labels = reader.indicators(flag_names, [row[key] for key in flag_keys])
        except BadCell as problem:
            raise source.error(line, str(problem)) from None
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise source.too_long(line)
        if id_keys:
            given = (given.strip() or None) if type(given := row[id_keys[0]]) is str else as_id(given)
        kept = table.cells(row) if reading.keep_cells else None
        yield Document(number if given is None else given, text, labels, given is not None, kept)
    if doubt := reader.doubt(number):
        reading.note(f"{source.name}: {doubt}")


def _text(table: Table, row: Any, positions: Sequence[int], is_padded: bool) -> str:
    parts = []
    for position in positions:
        if isinstance(value := row[table.key(position)], list | dict | bytes):
            raise BadCell(
                f"{table.listed([position])} holds {quoted(value)}, not a text. Write one record for each "
                "document, or name another field with --text-column."
            )
        if value is not None and value == value:
            parts.append(str(value).strip() if is_padded else str(value))
    return "\n".join(filter(None, parts))
