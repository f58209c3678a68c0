"""JSON Lines and JSON arrays, both read a record at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

from textcat._io import headings
from textcat._io.header import Row
from textcat._io.options import Reading
from textcat._io.paths import flat, follow
from textcat._io.source import MAX_RECORD_CHARACTERS, Source
from textcat._util.limits import MAX_NESTING
from textcat._util.messages import listing, quoted
from textcat.errors import CorpusError

# Not strict: a tab typed inside a string can only mean a tab.
_decode = json.JSONDecoder(strict=False).raw_decode
# Files that were joined end to end have a byte-order mark between their records.
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_BLOCK = 1 << 16


def json_rows(source: Source, reading: Reading) -> tuple[Source, Iterator[Row]]:
    """Return the records of a JSON file, whichever way they are laid out."""
    lines = [line.strip() for line in source.first_lines(100) if line.strip()]
    ends = lines[0][0] + lines[0][-1] if lines else ""
    is_lines = ends == "{}" or (ends == "[]" and len(lines) > 1)
    return source, _records(source, (_line_values if is_lines else _streamed_values)(source), reading)


def _records(source: Source, values: Iterator[tuple[int, Any]], reading: Reading) -> Iterator[Row]:
    head = list(islice(values, 1))
    head += [] if source.is_waiting() else islice(values, 1)
    if reading.options.records is not None:
        values, head = (
            ((line, each) for line, whole in chain(head, values) for each in _at(source, whole, reading)),
            [],
        )
    elif len(head) == 1 and type(head[0][1]) is dict:
        head = [(head[0][0], value) for value in _unwrapped(source, head[0][1], reading)]
    is_grid = None
    for line, value in chain(head, values):
        if type(value) is dict and not is_grid:
            is_grid = False
            yield line, value
        elif type(value) is (list if reading.scores else str) and not is_grid:
            is_grid = False
            yield line, {"scores" if reading.scores else "text": value}
        elif type(value) is list and value and all(type(each) is dict for each in value) and not is_grid:
            is_grid = False
            yield from ((line, each) for each in value)
        elif type(value) is list and is_grid is not False:
            is_grid = True
            yield (
                line,
                ["" if cell is None else cell if type(cell) is str else json.dumps(cell) for cell in value],
            )
        else:
            example = '{"scores": {"corn": 0.9}}' if reading.scores else '{"text": "...", "labels": ["..."]}'
            raise source.error(line, f"found {quoted(value)}, not a record like {example}.")


def _arrays(whole: Any) -> dict[str, list[Any]]:
    """Return the lists in an object and in the objects that it holds, by dotted path."""
    arrays: dict[str, list[Any]] = {}
    for name, each in whole.items() if type(whole) is dict else ():
        arrays.update(
            {name: each}
            if type(each) is list
            else {f"{name}.{path}": inner for path, inner in _arrays(each).items()}
        )
    return arrays


def _at(source: Source, whole: Any, reading: Reading) -> list[Any]:
    """Return the array that --records names."""
    path = str(reading.options.records)
    if (
        type(found := follow(whole, [path] if type(whole) is dict and path in whole else path.split(".")))
        is not list
    ):
        raise source.error(
            None, f"no array at {quoted(path)}. Found: {listing(_arrays(whole)) or 'none'}. Check --records."
        )
    return found


def _indexed(rows: list[dict[str, Any]], index: list[Any]) -> list[dict[str, Any]]:
    """Give rows the ids in a pandas index, unless it only counts them."""
    return (
        rows if "0" in map(str, index) else [{"id": key, **row} for key, row in zip(index, rows, strict=True)]
    )


def _unwrapped(source: Source, whole: dict[str, Any], reading: Reading) -> list[Any]:
    """Return the records in a file of one object: an export's wrapper, a table by columns, or one record."""
    wanted = {name.split(".")[0] for name in reading.options.wanted("text_column")}
    if whole.keys() >= {"columns", "data"} and type(whole["columns"]) is type(whole["data"]) is list:
        with suppress(TypeError, ValueError):  # pandas' "split" layout.
            rows = [dict(zip(map(str, whole["columns"]), row, strict=True)) for row in whole["data"]]
            return _indexed(rows, whole.get("index", [0])) if reading.scores else rows
    first = next(iter(whole.values()), None)
    if (
        type(first) is dict
        and first
        and all(type(each) is dict and each.keys() == first.keys() for each in whole.values())
    ):
        if list(whole) == list(map(str, range(len(whole)))) and "0" not in first:
            return list(whole.values())
        if reading.scores:
            is_table = "0" in first or not set(map(headings.key, whole)) & set(headings.SCORE_FIELDS)
        else:
            is_table = any(name in wanted or headings.text_rank(name) is not None for name in whole)
        if is_table and "." not in "".join(reading.options.text_column):  # pandas' default layout.
            rows = [{name: cells[row] for name, cells in whole.items()} for row in first]
            if reading.scores:
                reading.note(f"{source.name}: read as pandas saves a table, a column under each name.")
            return _indexed(rows, list(first)) if reading.scores else rows
    if any(
        name in wanted or (headings.key(name) == "text" and type(whole[name]) is not list) for name in whole
    ):
        return [whole]
    lists = {
        path: rows
        for path, rows in _arrays(whole).items()
        if rows
        and type(rows[0]) in (dict, list)
        and headings.label_rank(path.rpartition(".")[2]) is None
        and not (
            reading.scores and (headings.score_pair(rows[0]) or (type(rows[0]) is list and "id" in whole))
        )
    }
    lists = {path: rows for path, rows in lists.items() if "." not in path} or lists
    has_text = any(
        headings.text_rank(name.rpartition(".")[2]) is not None and type(value) is str
        for name, value in flat(whole).items()
    )
    if len(lists) > 1 and not has_text:
        raise source.error(
            None,
            f"the records could be under {listing(map(quoted, lists))}. "
            f"Name one, as in --records {next(iter(lists))}.",
        )
    if len(lists) != 1 or (has_text and "data" in whole and type(whole["data"]) is dict):
        return [whole]
    reading.note(f"{source.name}: reading the records under {quoted(next(iter(lists)))}. See --records.")
    return next(iter(lists.values()))


def _check_nesting(source: Source, line: int, value: Any) -> None:
    level = value.values() if type(value) is dict else value if type(value) is list else ()
    for _ in range(MAX_NESTING):
        inner: list[Any] | None = None
        for each in level:
            if type(each) is list or type(each) is dict:
                inner = inner or []
                inner += each.values() if isinstance(each, dict) else each
        if inner is None:
            return
        level = inner
    raise _too_deep(source, line)


def _line_values(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(source.lines(), 1):
        if line[:1] != "{":
            if not (start := _NOT_SPACE.search(line)):
                continue
            line = line[start.start() :]
        try:
            value, end = _decode(line)
            if (rest := line[end:]) != "\n" and rest.strip() not in ("", ","):
                raise json.JSONDecodeError("Text after the record", line, end)
        except (ValueError, RecursionError) as error:
            raise _malformed(source, number, error, line) from None
        if end > 2 * MAX_NESTING:  # A shorter record has no room for the brackets.
            _check_nesting(source, number, value)
        yield number, value


def _streamed_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Yield the items of arrays, and any values that follow one another outside an array."""
    with source.text() as stream:
        scanner = _Scanner(source, stream)
        while mark := scanner.peek():
            if mark != "[":
                yield scanner.value()
                if scanner.peek() == ",":
                    scanner.at += 1
                continue
            scanner.at += 1
            while scanner.peek() not in ("]", ""):
                yield scanner.value()
                if scanner.peek() == ",":
                    scanner.at += 1
                elif scanner.peek() not in ("]", ""):
                    raise source.error(scanner.line, "not valid JSON: a comma is missing between records.")
            if not scanner.peek():
                raise source.error(scanner.line, "the JSON array has no closing ']'. Is the file cut off?")
            scanner.at += 1


class _Scanner:
    """A window on a stream of JSON that holds about one value."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self.source, self.stream = source, stream
        self.buffer, self.at, self.line = "", 0, 1

    def peek(self) -> str:
        """Move to the next character that is not a space and return it; it is empty at the end."""
        while True:
            found = _NOT_SPACE.search(self.buffer, self.at)
            self._move(found.start() if found else len(self.buffer))
            if found or not self._read_more():
                return found[0] if found else ""

    def value(self) -> tuple[int, Any]:
        """Return the line of the next value and the value."""
        while True:
            try:
                value, end = _decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 16
                if is_cut and self._read_more():
                    continue
                line = self.line + self.buffer.count("\n", self.at, error.pos)
                raise _malformed(self.source, line, error, self.buffer) from None
            except (ValueError, RecursionError) as error:
                raise _malformed(self.source, self.line, error, self.buffer) from None
            line = self.line
            _check_nesting(self.source, line, value)
            self._move(end)
            return line, value

    def _move(self, to: int) -> None:
        self.line += self.buffer.count("\n", self.at, to)
        self.at = to

    def _read_more(self) -> bool:
        held = len(self.buffer) - self.at
        if held >= MAX_RECORD_CHARACTERS:
            raise self.source.too_long(self.line)
        # Doubling keeps the work on one long value linear.
        more = self.stream.read(max(_BLOCK, held))
        if more:
            self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)


def _malformed(source: Source, line: int, error: Exception, text: str) -> CorpusError:
    if isinstance(error, RecursionError):
        return _too_deep(source, line)
    if not isinstance(error, json.JSONDecodeError):
        return source.error(line, "a number has too many digits. Put it in quotes.")
    near = text[error.pos : error.pos + 30].split("\n")[0]
    problem = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    where = f"at {quoted(near)}" if near else "at the end"
    return source.error(line, f"not valid JSON: {problem} {where}. Correct the line, or check --format.")


def _too_deep(source: Source, line: int) -> CorpusError:
    return source.error(
        line, f"the JSON is nested deeper than the limit of {MAX_NESTING} levels. Flatten it."
    )
