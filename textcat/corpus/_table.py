"""From rows of text cells, out of a delimited file or a workbook, to documents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile

from textcat._util.limits import MAX_DOCUMENT_CHARACTERS
from textcat._util.messages import count, quoted
from textcat.corpus import _names
from textcat.corpus._columns import SAMPLE_CHARACTERS, SAMPLE_ROWS, Columns, Layout
from textcat.corpus._document import Document
from textcat.corpus._guard import unguard
from textcat.corpus._header import Row, filled, find_header, guess_layout
from textcat.corpus._labels import BadCell, LabelReader
from textcat.corpus._options import Reading
from textcat.corpus._source import Source


def take_head(rows: Iterator[Row], most: int = SAMPLE_ROWS) -> list[Row]:
    """Take the first rows that are not blank."""
    head, size = [], 0
    for row in rows:
        if filled(row[1]):
            head.append(row)
            size += sum(map(len, row[1]))
            if len(head) == most or (size > SAMPLE_CHARACTERS and len(head) > 5):
                break
    return head


def read_table(source: Source, rows: Iterator[Row], reading: Reading) -> Iterator[Document]:
    """Yield a document for each row below the header that is not blank."""
    options = reading.options
    first_line = options.header_line or 0
    head = take_head(dropwhile(lambda row: row[0] < first_line, rows))
    if first_line and (not head or head[0][0] != first_line):
        raise source.error(first_line, "no column names here. Check --header-line.")
    if not head:
        return iter(())
    position, is_sure = find_header(head, options)
    if position is None:
        names = [f"column {number + 1}" for number in range(_usual_width(head))]
        layout = guess_layout(Columns(names, [cells for _, cells in head], reading, source.name))
        # With these names, a table of predictions can be read again with no options.
        for name, at in (("text", layout.text), ("labels", layout.labels), ("id", [layout.id])):
            if len(at) == 1 and at[0] is not None:
                names[at[0]] = name
        return _documents(source, chain(head, rows), names, layout, reading, has_header=False)

    (line, names), titles, head = head[position], head[:position], head[position + 1 :]
    advice = "" if is_sure else " If that is no header, use --no-header or --header-line N."
    if len(names) == 1 and source.unit == "line":
        advice += " If there are several columns, use --delimiter."
    names = [unguard(name) for name in names] if _is_guarded(source, names) else names
    layout = Columns(names, [cells for _, cells in head], reading, source.at(line), advice).layout()
    if titles or not is_sure:
        above = f", and {count(len(titles), 'row')} above it as a title" if titles else ""
        reading.note(
            f"{source.at(line)}: taken as the header{above}. If not, use --no-header or --header-line N."
        )
    body: Iterator[Row] = chain(head, rows)
    if head and source.unit == "line":
        body = _noting_spills(source, body, names, _usual_width(head), reading)
    return _documents(source, body, names, layout, reading, has_header=True)


def _is_guarded(source: Source, names: Sequence[str]) -> bool:
    """Say whether this is a CSV or TSV of predictions; a workbook needs no guard against formulas."""
    return source.unit == "line" and _names.has_predictions(names)


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0]


def _noting_spills(
    source: Source, rows: Iterator[Row], names: Sequence[str], usual: int, reading: Reading
) -> Iterator[Row]:
    """Note the first row whose cells a stray delimiter may have pushed into blank columns."""
    named, longest = max(i for i, name in enumerate(names, 1) if name.strip()), max(usual, len(names))
    for row in rows:
        yield row
        cells = row[1]
        if len(cells) > named and (filled(cells[named:]) or (len(cells) > longest and filled(cells))):
            reading.note(
                f"{source.at(row[0])}: more cells than the header has names. If a cell holds the delimiter, "
                "put quotes around it."
            )
            break
    yield from rows


def _documents(
    source: Source,
    rows: Iterator[Row],
    names: list[str],
    layout: Layout,
    reading: Reading,
    *,
    has_header: bool,
) -> Iterator[Document]:
    width, keys, is_guarded = len(names), _cell_keys(names), _is_guarded(source, names)
    text_at, id_at, joined = layout.text[0], layout.id, len(layout.text) > 1
    labelled = reading.labels != "ignored" and bool(layout.labels or layout.indicators)
    label_at = layout.labels[0] if len(layout.labels) == 1 else None
    indicator_names = [names[i] for i in layout.indicators]
    reader = LabelReader(reading.options)
    text_name = names[text_at] if has_header and width > 1 else None
    number = repeated_headers = 0
    labels = None
    for line, cells in rows:
        if len(cells) != width:
            if not filled(cells):
                continue
            cells = _fitted(source, line, cells, width, min(layout.text))
        if is_guarded:
            cells = [unguard(cell) for cell in cells]
        if joined:
            text = "\n".join(filter(None, (cells[i].strip() for i in layout.text)))
        else:
            text = cells[text_at].strip()
        if not text and not filled(cells):
            continue
        if cells[text_at] == text_name and cells == names:
            repeated_headers += 1
            continue
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise source.too_long(line)
        if labelled:
            try:
                if label_at is not None:
                    labels = reader.cell(cells[label_at])
                elif layout.labels:
                    labels = reader.cells([cells[i] for i in layout.labels])
                else:
                    labels = reader.indicators(indicator_names, [cells[i] for i in layout.indicators])
            except BadCell as problem:
                raise source.error(line, str(problem)) from None
        number += 1
        given_id = "" if id_at is None else cells[id_at].strip()
        kept = dict(zip(keys, cells, strict=True)) if reading.keep_cells else None
        yield Document(given_id or number, text, labels, given_id != "", kept)
    if repeated_headers:
        reading.note(f"{source.name}: skipped {count(repeated_headers, 'repeat')} of the header.")
    if doubt := reader.doubt(number):
        reading.note(f"{source.name}: {doubt}")


def _fitted(source: Source, line: int, cells: list[str], width: int, text_at: int) -> list[str]:
    """Pad a row that leaves out blank cells at its end, or trim one that has too many of them."""
    if len(cells) <= text_at:
        raise source.error(
            line,
            f"{count(len(cells), 'cell')} where the table has {width}: {quoted(cells[0])}. "
            "Remove the line if it is no row, or put quotes around a text that runs over several lines.",
        )
    if filled(cells[width:]):
        raise source.error(
            line,
            f"{len(cells)} cells where the table has {width}, the last being {quoted(cells[-1])}. "
            "Put quotes around a cell that holds the delimiter, or check --delimiter and --header-line.",
        )
    return cells[:width] + [""] * (width - len(cells))


def _cell_keys(names: Sequence[str]) -> list[str]:
    """Return the names, made distinct by NULs at their ends, which the writers take off again."""
    seen: Counter[str] = Counter()
    keys = []
    for name in map(str.strip, names):
        keys.append(name + "\0" * seen[name])
        seen[name] += 1
    return keys
