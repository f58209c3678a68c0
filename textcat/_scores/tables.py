"""Rows of scores from a table that has a column for each category."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from statistics import median_low
from typing import Any, TypeAlias

from textcat._scores.layout import Layout, find_layout
from textcat._scores.numerals import NumberReader, is_blank, is_number, is_whole
from textcat._scores.rows import Request, Row, ScoreFile
from textcat._util.messages import count
from textcat.corpus import Document, _names
from textcat.corpus._columns import Columns
from textcat.corpus._guard import unguard
from textcat.corpus._header import filled
from textcat.corpus._labels import BadCell, LabelReader, _tidy
from textcat.corpus._options import Reading
from textcat.corpus._source import Source
from textcat.corpus._table import _cell_keys, _fitted, take_head

#: A line number and the cells that start on that line.
Cells: TypeAlias = tuple[int, list[Any]]
#: The columns are told apart by this many rows.
SAMPLE_ROWS = 100


def read_grid(source: Source, rows: Iterator[Cells], request: Request) -> ScoreFile:
    """Read rows of text cells, out of a delimited file or a workbook."""
    options = request.options
    first_line = options.header_line or 0
    head = take_head(dropwhile(lambda row: row[0] < first_line, rows), SAMPLE_ROWS)
    if first_line and (not head or head[0][0] != first_line):
        raise source.error(first_line, "no column names here. Check --header-line.")
    if not head:
        return ScoreFile(source, iter(()))
    position = 0 if first_line else _first_wide_row(head)
    if position:
        request.note(
            f"{source.at(head[position][0])}: taken as the start of the table, and "
            f"{count(position, 'row')} above it as a title. If not, use --header-line N."
        )
    line, header = head[position]
    if options.no_header:
        head, names = head[position:], [f"column {place}" for place in range(1, len(header) + 1)]
    else:
        head, names = head[position + 1 :], header
        if not first_line and _is_data(header):
            raise source.error(
                line,
                "the table starts with scores, not with the categories' names. Add a row of names, or use "
                f"--no-header to number the categories, or --header-line {line} if these are the names.",
            )
    is_guarded = _names.has_predictions(names)

    def body(rows: Iterator[Cells]) -> Iterator[Cells]:
        for line, cells in rows:
            if any(map(str.strip, cells)) and (options.no_header or cells != header):
                if len(cells) != len(names):
                    cells = _fitted(source, line, cells, len(names), 1)
                yield line, list(map(unguard, cells)) if is_guarded else cells

    rest = _less_totals(source, body(chain(head, rows)), request)
    shown = list(map(unguard, names)) if is_guarded else names
    return read_columns(source, line, shown, list(islice(rest, len(head))), rest, request)


def read_columns(
    source: Source, line: int, names: list[str], head: list[Cells], rest: Iterator[Cells], request: Request
) -> ScoreFile:
    """Read rows that have one cell for each name; ``line`` is where the names are."""
    reading = Reading(request.options, "ignored" if request.wanted == "scores" else "required", request.note)
    columns = Columns(names, [cells for _, cells in head], reading, source.at(line))
    layout = find_layout(columns, request)
    if request.options.no_header:
        scores, indicators = (
            _numbered(source, part, request.options.label_names)
            for part in (layout.scores, layout.indicators)
        )
        layout = layout._replace(scores=scores, indicators=indicators)
    if request.wanted != "scores" and not layout.labels and not layout.indicators:
        elsewhere = ", or give their file with --labels" if request.wanted == "both" else ""
        raise source.error(line, f"no column of true labels. Name one with --label-column{elsewhere}.")
    numbers = NumberReader(cell for position in layout.scores for cell in columns.values(position))
    keys = _cell_keys(names)
    rows = _rows(source, chain(head, rest), keys, layout, numbers, request)
    return ScoreFile(source, rows, keys, tuple(layout.scores.values()))


def as_id(cell: Any) -> str | int | None:
    """Return an id as the file gives it, or None if it gives none."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return None if is_blank(cell) else cell if type(cell) is int else str(cell).strip()


def _rows(
    source: Source,
    rows: Iterator[Cells],
    keys: Sequence[str],
    layout: Layout,
    numbers: NumberReader,
    request: Request,
) -> Iterator[Row]:
    names, positions = tuple(layout.scores.values()), list(layout.scores)
    reader, labels = LabelReader(request.options), None
    for number, (line, cells) in enumerate(rows, 1):
        try:
            scores = numbers.row(names, [cells[i] for i in positions])
            if request.wanted != "scores" and layout.labels:
                labels = reader.cells([cells[i] for i in layout.labels])
            elif request.wanted != "scores":
                labels = reader.indicators(layout.indicators.values(), [cells[i] for i in layout.indicators])
        except BadCell as problem:
            raise source.error(line, str(problem)) from None
        given = None if layout.id is None else as_id(cells[layout.id])
        kept = dict(zip(keys, cells, strict=True)) if request.keep_cells else None
        yield Row(
            line,
            Document(number if given is None else given, "", labels, given is not None, kept),
            names,
            scores,
        )


def _less_totals(source: Source, rows: Iterator[Cells], request: Request) -> Iterator[Cells]:
    """Leave out a last row that a spreadsheet's user has summed the columns in."""
    held = None
    for row in rows:
        if held is not None:
            yield held
        held = row if row[1][0].strip(" :").lower() in ("total", "totals", "grand total") else None
        if held is None:
            yield row
    if held is not None:
        request.note(f"{source.at(held[0])}: skipped as a row of totals. If it is a document, rename it.")


def _first_wide_row(head: Sequence[Cells]) -> int:
    """Return the position of the first row that is about as full as those of the table's body."""
    usual = median_low(filled(cells) for _, cells in head[len(head) // 2 :])
    # A header may leave the ids' column unnamed, which puts a blank at its start.
    return next(i for i, (_, cells) in enumerate(head) if filled(cells) + (not cells[0].strip()) >= usual)


def _is_data(header: Sequence[str]) -> bool:
    """Say whether a first row has scores. Whole numbers, or any beside a known name, name categories."""
    if any(_names.id_rank(cell) is not None or _names.label_rank(cell) is not None for cell in header):
        return False
    numbers = [cell.strip() for cell in header if is_number(cell)]
    are_names = all(map(is_whole, numbers)) and len(set(numbers)) == len(numbers)
    return not are_names and 2 * len(numbers) >= filled(header)


def _numbered(source: Source, columns: Mapping[int, str], names: Sequence[str] | None) -> dict[int, str]:
    """Name unnamed columns by --label-names, or else by their numbers from 0."""
    return dict(zip(columns, numbered(source, len(columns), names), strict=True)) if columns else {}


def numbered(source: Source, n: int, names: Sequence[str] | None) -> tuple[str, ...]:
    """Return names for a row of n bare scores."""
    if names is None:
        return tuple(map(str, range(n)))
    if not len(names) == len(set(names)) == n:
        raise source.error(None, f"--label-names needs {n} different names, one for each score of a row.")
    return tuple(map(_tidy, names))
