"""A table: named columns, from rows of text cells or from records."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, dropwhile, islice
from typing import Any, TypeAlias

from textcat._io import headings
from textcat._io.guard import unguard
from textcat._io.header import SAMPLE_ROWS, Row, filled, take_head
from textcat._io.labels import tidy
from textcat._io.options import Options, Reading
from textcat._io.paths import flat, follow, parsed, paths_in
from textcat._io.source import Source
from textcat._util.messages import count, listing, quoted
from textcat.errors import CorpusError

#: Given the first rows, says where the table starts, whether that row is a header, and whether that is sure.
FindHeader: TypeAlias = Callable[[Sequence[Row], Options], tuple[int, bool, bool]]


class Table:
    """The columns of a file, and its rows, which can be read once. A cell is ``row[table.key(position)]``."""

    has_header = True
    #: What else might be wrong if a column is missing.
    advice = ""
    #: The first rows, with a cell for each name.
    sample: list[list[Any]]
    #: Opens the file anew.
    reopen: Callable[[], Table | None]
    #: How many rows --where has left out so far.
    dropped = 0

    def __init__(self, source: Source, reading: Reading, line: int, names: list[str]) -> None:
        self.source, self.reading, self.line, self.names = source, reading, line, names
        self.where = source.at(line)
        #: The columns that are paths into another: for each position, that column's and the rest of the path.
        self.paths: dict[int, tuple[int, tuple[str, ...]]] = {}

    def key(self, position: int) -> Any:
        """Return what a row is indexed with, for a column."""
        raise NotImplementedError

    def rows(self, needed: Iterable[int], required: Sequence[int] = ()) -> Iterator[Row]:
        """Yield the rows, with a blank for a needed cell that one leaves out; it must have a required one."""
        tests = self._tests()
        wanted = sorted({*needed, *tests})
        paths = [i for i in wanted if i in self.paths]
        rows = self._rows(*([self.paths.get(i, (i,))[0] for i in each] for each in (wanted, required)))
        if paths:
            rows = (
                (line, self._with(row, {i: self._at(i, row[self.key(self.paths[i][0])]) for i in paths}))
                for line, row in rows
            )
        return self._passing(rows, tests) if tests else rows

    def _rows(self, needed: Sequence[int], required: Sequence[int]) -> Iterator[Row]:
        raise NotImplementedError

    def _with(self, row: Any, more: dict[int, Any]) -> Any:
        """Return a copy of a row, with more cells."""
        raise NotImplementedError

    def columns(self) -> list[str]:
        """Return the keys of `cells`."""
        return self.names

    def cells(self, row: Any) -> dict[str, Any]:
        """Return a row by column name, to be written out again."""
        return flat(row) if self.paths else dict(row)

    def widen(self) -> bool:
        """Look through the whole file for columns that the first rows lack, and say if there were any."""
        return False

    def expect(self, name: str) -> list[int]:
        """Return the position of a column that later rows may yet bring, if there can be one."""
        return []

    def named(self, wanted: Iterable[str], *, namesakes: bool = False) -> list[int]:
        """Return the positions of the columns that an option gives; ``namesakes`` may share a name."""
        return list(dict.fromkeys(position for name in wanted for position in self._find(name, namesakes)))

    @cached_property
    def nested(self) -> dict[str, tuple[int, tuple[str, ...]]]:
        """The dotted paths that the first rows have, with the column that each starts from."""
        columns = [i for i in range(len(self.names)) if i not in self.paths]
        paths = ((i, path) for i in columns for cell in self.values(i) for path in paths_in(cell))
        return {".".join((self.names[i].strip(), *path)): (i, path) for i, path in dict.fromkeys(paths)}

    def path(self, name: str) -> int:
        """Make a column of one of `nested`, and return its position."""
        if name not in self.names:
            self.paths[len(self.names)] = self.nested[name]
            self.names.append(name)
        return self.names.index(name)

    def named_labels(self) -> tuple[list[int], list[int]]:
        """Return the label and the 0/1 columns that the options give; only training needs them to exist."""
        options = self.reading.options
        try:
            return self.named(options.label_column, namesakes=True), self.named(options.indicator_columns)
        except CorpusError:
            if self.reading.labels == "ignored":
                return [], []
            raise

    def values(self, position: int) -> list[Any]:
        """Return the sampled cells of a column that are not blank."""
        if position in self.paths:
            cells = [self._at(position, cell) for cell in self.values(self.paths[position][0])]
        else:
            cells = [row[position] for row in self.sample if position < len(row)]
        return [cell for cell in cells if cell is not None and (not isinstance(cell, str) or cell.strip())]

    def listed(self, positions: Iterable[int]) -> str:
        """Return the names of some columns, for a message."""
        return listing(quoted(self.names[i].strip()) for i in positions)

    def missing(self, problem: str, remedy: str) -> CorpusError:
        """Return the error for a column that is not there."""
        names = dict.fromkeys(name.strip()[:60] for name in (*self.names, *self.nested) if name.strip())
        found = listing(names, most=30) or "none"
        return CorpusError(f"{self.where}: {problem}. Found: {found}. {remedy}{self.advice}")

    def _at(self, position: int, cell: Any) -> Any:
        """Return what a path's column holds, given the cell that the path starts from."""
        start, path = self.paths[position]
        if not isinstance(cell := parsed(cell), list | dict) and cell != "[]":
            return cell  # Some programs write a lone value bare, and several as an object.
        # An empty list of labels says that none applies; an empty list of annotations says nothing.
        return (
            []
            if cell in ([], "[]") and headings.label_rank(self.names[start]) is not None
            else follow(cell, path)
        )

    def _tests(self) -> dict[int, list[tuple[bool, str]]]:
        tests = defaultdict(list)
        for name, holds, value in self.reading.options.where:
            for position in self.named([name]):
                tests[position].append((holds, _compared(value)))
        return tests

    def _passing(self, rows: Iterator[Row], tests: dict[int, list[tuple[bool, str]]]) -> Iterator[Row]:
        """Yield the rows whose columns each hold one of the values asked for, and none of those refused."""

        def passes(cell: Any, conditions: list[tuple[bool, str]]) -> bool:
            held = set(map(_compared, cell if type(cell) is list else [cell]))
            asked = [value in held for holds, value in conditions if holds] or [True]
            return any(asked) and not any(value in held for holds, value in conditions if not holds)

        has_any = False
        for line, row in rows:
            if all(passes(row[self.key(i)], conditions) for i, conditions in tests.items()):
                has_any = True
                yield line, row
            else:
                self.dropped += 1
        if self.dropped and not has_any:
            found = listing(dict.fromkeys(quoted(cell) for i in tests for cell in self.values(i)), most=8)
            self.reading.note(
                f"{self.source.name}: no row meets --where. {self.listed(tests)} holds {found}."
            )

    def _find(self, wanted: str, namesakes: bool = False) -> list[int]:
        found = [i for i, name in enumerate(self.names) if name.strip() == wanted.strip()]
        is_number = wanted.strip().isdecimal() and len(wanted) < 9
        if not found and is_number and 0 < int(wanted) <= len(self.names):
            return [int(wanted) - 1]
        if not found and "," in wanted:
            return self.named(filter(str.strip, wanted.split(",")), namesakes=namesakes)
        if not found and ".." in wanted.strip("."):
            first, last = (self._find(end)[0] for end in wanted.split("..", 1))
            return list(range(min(first, last), max(first, last) + 1))
        if not found and (key := headings.key(wanted)):
            found = [i for i, name in enumerate(self.names) if headings.key(name) == key]
        if not found and "." in wanted:
            start, *path = wanted.strip().split(".")
            if (
                start in self.names
                and len(self.sample) >= SAMPLE_ROWS // 2
                and not self.values(self.names.index(start))
            ):
                self.nested[wanted] = self.names.index(start), tuple(path)  # It may be filled in later rows.
            alike = [name for name in self.nested if headings.key(name) == headings.key(wanted)]
            found = [self.path(wanted if wanted in alike else alike[0])] if alike else []
        if not found:
            raise self.missing(f"no column {quoted(wanted)}", "Give a name, or a number from 1.")
        if len(found) > 1 and not namesakes:
            raise CorpusError(
                f"{self.where}: columns {listing(i + 1 for i in found)} are all named {quoted(wanted)}. "
                "Give the one you mean by its number."
            )
        return found


class Grid(Table):
    """Rows of text cells, as a delimited file or a workbook holds them."""

    def __init__(
        self, source: Source, reading: Reading, head: list[Row], rest: Iterator[Row], find_header: FindHeader
    ) -> None:
        start, self.has_header, self._is_sure = find_header(head, reading.options)
        (line, self._header), self._titles = head[start], start
        head, skip = head[start + self.has_header :], reading.options.skip_rows
        if self.has_header and not skip and (skip := _more_header_rows(self._header, head)):
            reading.note(f"{source.at(head[0][0])}: taken as more of the header, as by --skip-rows {skip}.")
        if skip:
            rest = islice((row for row in chain(head, rest) if filled(row[1])), skip, None)
            head = take_head(rest, source=source)
        self._usual = Counter(len(cells) for _, cells in head).most_common(1)[0][0] if head else 0
        names = self._header if self.has_header else [f"column {i + 1}" for i in range(self._usual)]
        # A workbook of predictions needs no guard against formulas.
        self._is_guarded = source.unit == "line" and headings.has_predictions(names)
        super().__init__(source, reading, line, list(map(unguard, names) if self._is_guarded else names))
        self.sample = [cells for _, cells in head if not self._is_header(cells)]
        self._width = len(names)
        self._body, self._keys = chain(head, rest), list[str]()
        if not self._is_sure:
            self.advice = " If that is no header, use --no-header or --header-line N."
        if len(names) == 1 and source.unit == "line":
            self.advice += " If there are several columns, use --delimiter."

    def key(self, position: int) -> int:
        return position

    def _with(self, row: Any, more: dict[int, Any]) -> Any:
        return [*row, *map(more.get, range(self._width, len(self.names)))]

    def _rows(self, needed: Sequence[int], required: Sequence[int]) -> Iterator[Row]:
        note, width, repeats = self.reading.note, self._width, 0
        if self._titles or (self.has_header and not self._is_sure):
            above = f", and {count(self._titles, 'row')} above it as a title" if self._titles else ""
            what = "header" if self.has_header else "first row"
            note(f"{self.where}: taken as the {what}{above}. If not, use --no-header or --header-line N.")
        last_name, named = (
            self._header[-1],
            max(i for i, name in enumerate(self.names[:width], 1) if name.strip()),
        )
        may_spill = self.has_header and self.source.unit == "line"
        for line, cells in self._body:
            if not (cells and cells[0].strip()) and not filled(cells):
                continue
            if cells[-1] == last_name and self._is_header(cells):
                repeats += 1
                continue
            size = len(cells)
            if size != width:
                cells = self._fitted(line, cells, width, min(required, default=0))
            if size > named and may_spill and (filled(cells[named:]) or size > max(self._usual, width)):
                may_spill = False
                note(
                    f"{self.source.at(line)}: more cells than the header has names. If a cell holds the "
                    "delimiter, put quotes around it."
                )
            yield line, list(map(unguard, cells)) if self._is_guarded else cells
        if repeats:
            note(f"{self.source.name}: skipped {count(repeats, 'repeat')} of the header.")

    def columns(self) -> list[str]:
        # Names are made distinct by NULs at their ends, which the writers take off again.
        if not self._keys:
            seen: Counter[str] = Counter()
            for name in map(str.strip, self.names[: self._width]):
                self._keys.append(name + "\0" * seen[name])
                seen[name] += 1
        return self._keys

    def cells(self, row: Any) -> dict[str, Any]:
        return (Untyped if self.source.unit == "line" else dict)(zip(self.columns(), row, strict=False))

    def _is_header(self, cells: list[str]) -> bool:
        """Say whether a row repeats the header, as where files were joined end to end."""
        first, *others = self._header
        is_alike = self.has_header and len(cells) > 1 and cells[1:] == others
        return is_alike and headings.key(cells[0]) == headings.key(first)

    def _fitted(self, line: int, cells: list[str], width: int, required: int) -> list[str]:
        """Pad a row that leaves out blank cells at its end, or trim one that has too many of them."""
        if len(cells) <= required:
            raise self.source.error(
                line,
                f"{count(len(cells), 'cell')} where the table has {width}: {quoted(cells[0])}. "
                "Remove the line if it is no row, or put quotes around a text that runs over several lines.",
            )
        if filled(cells[width:]):
            raise self.source.error(
                line,
                f"{len(cells)} cells where the table has {width}, the last being {quoted(cells[-1])}. "
                "Put quotes around a cell that holds the delimiter, or check --delimiter and --header-line."
                + " If cells are quoted with ', use --quote-char \"'\"."
                * any(cell[:1] == "'" for cell in cells),
            )
        return cells[:width] + [""] * (width - len(cells))


class Records(Table):
    """Records with named fields, as JSON and Parquet hold them. A record may leave fields out."""

    def __init__(self, source: Source, reading: Reading, head: list[Row], rest: Iterator[Row]) -> None:
        super().__init__(source, reading, head[0][0], [])
        self._head, self._rest = head, rest
        self._add(name for _, record in head for name in record)

    def key(self, position: int) -> str:
        return self.names[position]

    def _with(self, row: Any, more: dict[int, Any]) -> Any:
        return _Sparse(row, **{self.names[i]: cell for i, cell in more.items()})

    def _rows(self, needed: Sequence[int], required: Sequence[int]) -> Iterator[Row]:
        blanks, known = dict.fromkeys(map(self.key, needed)), set(self.names)
        musts = [self.names[i] for i in required]
        keys, spellings = blanks.keys(), {self._folded(name): name for name in blanks}
        for line, record in chain(self._head, self._rest):
            if not record.keys() >= keys:
                if not known.issuperset(record):
                    record = {spellings.get(self._folded(name), name): cell for name, cell in record.items()}
                if required and record.keys().isdisjoint(musts):
                    name = quoted(self.names[required[0]])
                    raise self.source.error(
                        line, f"the record has no {name}. Add it, or name another field with --text-column."
                    )
                record = _Sparse(record)
            yield line, record

    def widen(self) -> bool:
        before, again = len(self.names), self.reopen()
        self._add(name for _, record in (again._rows((), ()) if again else ()) for name in record)
        return len(self.names) > before

    def expect(self, name: str) -> list[int]:
        if name in map(self._folded, self.names):
            return []
        self.names.append(name)
        return [len(self.names) - 1]

    def _add(self, names: Iterable[str]) -> None:
        spellings: dict[str, str] = {}
        for name in dict.fromkeys(chain(self.names, names)):
            spellings.setdefault(self._folded(name), name)
        self.names = list(spellings.values())
        head = self._head[: 1 + 100_000 // (len(self.names) + 1)]
        self.sample = [list(map(record.get, self.names)) for _, record in head]

    def _folded(self, name: str) -> str:
        # Scores named "US" and "us" are two.
        return name if self.reading.scores else name.strip().casefold()


class Untyped(dict[str, Any]):
    """A row of a delimited file, in which a number can be told only by its looks."""


class _Sparse(dict[str, Any]):
    def __missing__(self, name: str) -> None:
        return None


def as_table(
    open_rows: Callable[[], tuple[Source, Iterator[Row]]], reading: Reading, find_header: FindHeader
) -> Table | None:
    """Return the table of a format's rows, or None if there are none."""
    source, rows = open_rows()
    if (first := next(rows, None)) is None:
        return None
    rows = chain([first], rows)
    if source.partition:
        rows = _partitioned(source, rows, has_header=not reading.options.no_header)
    table: Table | None
    if isinstance(first[1], dict):
        rows = islice(rows, reading.options.skip_rows, None)
        head = take_head(rows, source=source)
        table = Records(source, reading, head, rows) if head else None
    else:
        line = reading.options.header_line or 0
        head = take_head(dropwhile(lambda row: row[0] < line, rows), source=source)
        if line and (not head or head[0][0] != line):
            raise source.error(line, "no column names here. Check --header-line.")
        table = Grid(source, reading, head, rows, find_header) if head else None
    if table is not None:
        table.reopen = lambda: as_table(open_rows, reading, find_header)
    return table


def _partitioned(source: Source, rows: Iterator[Row], *, has_header: bool) -> Iterator[Row]:
    columns = dict(source.partition)
    for number, (line, row) in enumerate(rows):
        if isinstance(row, dict):
            yield line, row | {name: cell for name, cell in columns.items() if name not in row}
        elif filled(row):
            if has_header and not number:
                columns = {name: cell for name, cell in columns.items() if name not in row}
            yield line, [*row, *(columns if has_header and not number else columns.values())]


def _more_header_rows(names: Sequence[str], head: Sequence[Row]) -> int:
    """Return how many rows under a header describe the columns, as in a survey's export."""

    def describes(cells: list[str]) -> bool:
        alike = [
            cell
            for name, cell in zip(names, cells, strict=False)
            if headings.key(cell) == headings.key(name) != ""
        ]
        are_objects = all(cell.startswith('{"') for cell in cells if cell)
        return (len(alike) > 1 and cells != names) or (are_objects and filled(cells) > 1)

    found = [describes(cells) for _, cells in head[:3]]
    return 0 if found[2:] != [False] else 2 if found[1] else int(found[0])


def _compared(cell: Any) -> str:
    """Return a value as --where compares it, so that True, TRUE and true are one, and 1 and 1.0."""
    return re.sub(r"(?<=\d)\.0+$", "", "" if cell is None else tidy(str(cell))).casefold()


def as_id(cell: Any) -> str | int | None:
    """Return an id as the file gives it, or None if it gives none."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)  # pandas turns whole numbers into floats where some are missing.
    return cell if cell is None or type(cell) is int else (cell == cell and str(cell).strip()) or None
