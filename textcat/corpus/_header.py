"""Find the row of column names, or work out the columns of a table that has none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeAlias

from textcat._util.messages import listing
from textcat.corpus import _names
from textcat.corpus._columns import Columns, Layout
from textcat.corpus._options import Options
from textcat.errors import CorpusError

#: A line number and the cells that start on that line.
Row: TypeAlias = tuple[int, list[str]]

_MOST_TITLE_ROWS = 30
_ENOUGH_ROWS = 20
_NUMBERS = re.compile(r"\s*-?\d[\d\s.,;|]*")


def filled(cells: Sequence[str]) -> int:
    """Return how many cells are not blank."""
    return sum(1 for cell in cells if cell.strip())


def named_header(head: Sequence[Row], options: Options) -> tuple[float, int]:
    """Return the evidence for the likeliest header among rows that are not blank, and its position.

    The evidence is 1 for each role that has a known name in the row, and 0.5 for a hint of one.
    """
    widths = [filled(cells) for _, cells in head]
    is_wide = sum(width > 1 for width in widths[1:]) > 0.8 * len(widths[1:])
    best = (0.0, 0)
    for position, (line, cells) in enumerate(head[:_MOST_TITLE_ROWS]):
        evidence = _evidence(cells, options)
        is_indexed = len(cells) == 2 and not cells[0].strip()  # pandas leaves its index with no name.
        if evidence <= best[0] or (widths[position] == 1 and is_wide and not is_indexed):
            continue
        if evidence < 2:
            # One known word may be chance: a label can be "question", and a text can be "No comment".
            set_apart = position == 0 or head[position - 1][0] < line - 1
            under_titles = all(
                width < widths[position] or row[0].startswith("#")
                for width, (_, row) in zip(widths, head[:position], strict=False)
            )
            if not (under_titles or (set_apart and position < 3)) or _is_like_rest(
                cells, head[position + 1 :]
            ):
                continue
        best = (evidence, position)
    return best


def find_header(head: Sequence[Row], options: Options) -> tuple[int | None, bool]:
    """Return the position of the header, None if the table has none, and whether that is beyond doubt."""
    if options.no_header:
        return None, True
    if options.header_line:
        return 0, True
    evidence, position = named_header(head, options)
    if evidence:
        return position, True
    position = next((i for i, (_, cells) in enumerate(head[:_MOST_TITLE_ROWS]) if filled(cells) > 1), 0)
    cells, rest = head[position][1], head[position + 1 :]
    return None if _is_like_rest(cells, rest) or _is_sentence_row(cells, rest) else position, False


def guess_layout(columns: Columns) -> Layout:
    """Return the roles of unnamed columns, from the options and from what the columns hold."""
    reading, options = columns.reading, columns.reading.options
    text, ids = columns.named(options.text_column), columns.named(options.id_column)
    labels, indicators = columns.named_labels()
    given = bool(text and options.no_header and (labels or indicators or reading.labels == "ignored"))
    taken = {*text, *ids, *labels, *indicators}
    free = {i: cells for i in range(len(columns.names)) if i not in taken and (cells := columns.values(i))}
    if not text:
        prose = [i for i, cells in free.items() if len(free) == 1 or _is_prose(cells)]
        if not prose:
            raise CorpusError(f"{columns.where}: cannot tell which column is the text. Use --text-column N.")
        text = [max(prose, key=lambda i: sum(map(len, set(free[i]))))]
        del free[text[0]]
    keys = [i for i, cells in free.items() if _are_ids(cells)]
    if not ids and len(keys) == 1 and not given:
        ids = keys
    if not labels and not indicators:
        labels = [i for i, cells in free.items() if i not in keys and not _are_unique(cells)]
        if len(labels) != 1:
            if reading.labels == "required":
                could = f" It could be {listing(i + 1 for i in labels)}." if labels else ""
                raise CorpusError(
                    f"{columns.where}: no header, and no telling which column has the labels.{could} "
                    "Give its number with --label-column N."
                )
            labels = []
    if not given:
        roles = {"text": text, "labels": labels or indicators, "id": ids}
        found = ", ".join(
            f"{role} in column {listing(i + 1 for i in at)}" for role, at in roles.items() if at
        )
        reading.note(
            f"{columns.where}: no header; reading {found}. To change that, use --text-column N, "
            "--label-column N, --id-column N or --header-line N."
        )
    return Layout(text, labels, indicators, next(iter(ids), None))


def _evidence(cells: Sequence[str], options: Options) -> float:
    keys = set(map(_names.key, cells))
    roles = (
        (options.text_column, _names.text_rank),
        (options.label_column + options.indicator_columns, _names.label_rank),
        (options.id_column, _names.id_rank),
    )
    total = 0.0
    for wanted, rank in roles:
        names = [name for each in wanted for name in (each, *re.split(r",|\.\.", each))]
        ranks = [found for found in map(rank, cells) if found is not None]
        if any(key in keys for key in map(_names.key, names) if key and not key.isdecimal()):
            total += 1
        elif ranks:
            total += 0.5 if min(ranks) == _names.HINT else 1
    return total


def _below(rest: Sequence[Row], position: int, header: Sequence[str]) -> list[str]:
    cells = (row[position].strip() for _, row in rest if position < len(row) and row != header)
    return list(filter(None, cells))


def _are_numbers(cells: Sequence[str]) -> bool:
    return sum(1 for cell in cells if _NUMBERS.fullmatch(cell)) > 0.9 * len(cells)


def _is_like_rest(cells: Sequence[str], rest: Sequence[Row]) -> bool:
    """Say whether a row is data: a cell comes again below it, or is a number above numbers."""
    names = [cell.strip() for cell in cells if cell.strip()]
    if names == [str(number) for number in range(len(names))]:
        return False  # What pandas writes for columns that have no names.
    if any(_names.text_rank(name) == _names.FIRST for name in names):
        return False
    for position, cell in enumerate(cells):
        below = _below(rest, position, cells)
        if cell.strip() in below or (_NUMBERS.fullmatch(cell) and _are_numbers(below)):
            return True
    return False


def _is_sentence_row(cells: Sequence[str], rest: Sequence[Row]) -> bool:
    """Say whether a row has a sentence in it, and no cell that stands out from its column as a name would."""
    for position, cell in enumerate(cells):
        below = _below(rest, position, cells)
        labels = {label.strip() for each in below for label in re.split("[,;|]", each)}
        is_new = not any(label.strip() in labels for label in re.split("[,;|]", cell))
        if cell.strip() and is_new and (_are_numbers(below) or 2 * len(set(below)) < len(below)):
            return False
    return any(len(cell.split()) >= 4 for cell in cells)


def _is_prose(cells: Sequence[str]) -> bool:
    wordy = sum(1 for cell in cells if " " in cell.strip() or not cell.isascii())
    return 2 * wordy >= len(cells) and not _are_numbers(cells)


def _are_unique(cells: Sequence[str]) -> bool:
    return len(cells) >= _ENOUGH_ROWS and len(set(cells)) > 0.98 * len(cells)


def _are_ids(cells: Sequence[str]) -> bool:
    if any(re.search(r"[\s,;|]", cell.strip()) for cell in cells):
        return False
    return _are_unique(cells) or (len(set(cells)) == len(cells) and all(re.search(r"\d", c) for c in cells))
