"""Write predictions, one row for each document, as they arrive."""

from __future__ import annotations

import csv
import datetime
import gzip
import io
import json
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Protocol, TypeAlias, cast

from textcat._io import headings
from textcat._io.document import Document
from textcat._io.guard import guard
from textcat._io.labels import format_labels
from textcat._io.source import PathLike
from textcat._io.workbook import Typed
from textcat._util.atomic import atomic_write
from textcat._util.messages import quoted
from textcat._util.plain import printable
from textcat.errors import TextcatError

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

OUTPUT_FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx")
#: The formats that keep the input's columns.
TABLE_FORMATS = ("csv", "tsv", "xlsx")

_LINES_AT_ONCE = 256
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Valid in JSON as they are, but a terminal obeys them, or a reader of lines splits at them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


class Predicted(Protocol):
    """What the writers need of a prediction."""

    @property
    def labels(self) -> Sequence[str]: ...
    @property
    def scores(self) -> Mapping[str, float]: ...
    @property
    def confidence(self) -> float: ...
    @property
    def probability(self) -> float: ...
    @property
    def needs_review(self) -> bool: ...


Results: TypeAlias = Iterable[tuple[Document, Predicted]]


def output_format(path: PathLike) -> str:
    """Return the format that a file's name asks for; JSON Lines where it asks for none."""
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    if suffix in ("xls", "xlsm", "xlsb", "ods", "parquet"):
        raise TextcatError(f"{path}: cannot write .{suffix}. Use one of: .{', .'.join(OUTPUT_FORMATS)}.")
    return suffix if suffix in OUTPUT_FORMATS else "jsonl"


@contextmanager
def open_output(path: PathLike) -> Iterator[IO[bytes]]:
    """Yield a file that replaces ``path`` only if all goes well, gzipped if its name says so."""
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(atomic_write(path))
        if str(path).lower().endswith(".gz"):
            packed = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
            stream = cast(IO[bytes], stack.enter_context(packed))
        yield stream


def write_predictions(results: Results, stream: IO[bytes], format: str, columns: Sequence[str] = ()) -> None:
    """Write the results. A table needs ``corpus._columns()``, and documents that keep their cells."""
    if format == "xlsx":
        _write_workbook(_table(results, columns), stream)
        return
    if format in TABLE_FORMATS:
        lines = _delimited_lines(_table(results, columns), "\t" if format == "tsv" else ",", stream.isatty())
    else:
        lines = _json_array(results) if format == "json" else (_json(*result) + "\n" for result in results)
    remaining = iter(lines)
    while block := "".join(islice(remaining, _LINES_AT_ONCE)):
        stream.write(block.encode("utf-8", "backslashreplace"))


def _json(document: Document, prediction: Predicted) -> str:
    line = _encode(
        {
            "id": document.id,
            "labels": prediction.labels,
            "scores": prediction.scores,
            "confidence": prediction.confidence,
            "probability": prediction.probability,
            "needs_review": bool(prediction.needs_review),
        }
    )
    if line.isascii() and "\x7f" not in line:
        return line
    return _UNSAFE_IN_JSON.sub(lambda code: f"\\u{ord(code[0]):04x}", line)


def _json_array(results: Results) -> Iterator[str]:
    yield "["
    for number, result in enumerate(results):
        yield (",\n" if number else "\n") + _json(*result)
    yield "\n]\n"


def _table(results: Results, columns: Sequence[str]) -> Iterator[list[Any]]:
    """Yield the header and the rows. Earlier predictions give way; the user's own columns never do."""
    if headings.has_predictions(columns):
        columns = [name for name in columns if not headings.is_prediction(name)]
    names = (name.rstrip("\0") for name in columns)
    yield [f"input_{name}" if headings.is_prediction(name) else name for name in names] + [
        *headings.PREDICTION_COLUMNS
    ]
    for document, prediction in results:
        yield [
            *map((document._cells or {}).get, columns),
            format_labels(prediction.labels),
            round(prediction.confidence, 6),
            round(prediction.probability, 6),
            bool(prediction.needs_review),
        ]


def _as_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple):
        return format_labels(value) or "[]"
    return _encode(value) if isinstance(value, list | dict) else str(value)


def _delimited_lines(rows: Iterable[list[Any]], delimiter: str, on_terminal: bool) -> Iterator[str]:
    class Echo:
        write = str  # `writerow` returns what `write` does: here, the line.

    # The writer quotes a cell for the characters of its line end, so that has to hold both.
    as_line = csv.writer(Echo(), delimiter=delimiter, lineterminator="\r\n").writerow
    for row in rows:
        cells = [
            guard(cell) if type(cell) is str else cell if type(cell) is float and cell == cell
            else guard(_as_text(cell))
            for cell in row
        ]  # fmt: skip
        yield as_line(map(printable, cells) if on_terminal else cells)[:-2] + "\n"


def _write_workbook(rows: Iterator[list[Any]], stream: IO[bytes]) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix="textcat-", ignore_cleanup_errors=True) as scratch:
        # Zipped in memory, where it is small: a failed write then raises once, and from here.
        packed = io.BytesIO()
        settings = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True, "use_zip64": True}
        workbook = xlsxwriter.Workbook(packed, settings)
        sheet = workbook.add_worksheet("predictions")
        dates = {
            datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            datetime.time: workbook.add_format({"num_format": "hh:mm:ss"}),
        }
        try:
            header = next(rows)
            if len(header) > _SHEET_COLUMNS:
                raise TextcatError(f"A sheet holds at most {_SHEET_COLUMNS:,} columns. Write CSV instead.")
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, workbook.add_format({"bold": True}))
            for column, name in enumerate(header):
                sheet.set_column(column, column, 20 if headings.text_rank(name) is None else 70)
                _write_cell(sheet, 0, column, name, dates)
            for number, row in enumerate(rows, 1):
                if number == _SHEET_ROWS:
                    raise TextcatError(f"A sheet holds at most {_SHEET_ROWS:,} rows. Write CSV instead.")
                for column, value in enumerate(row):
                    _write_cell(sheet, number, column, value, dates)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()
        stream.write(packed.getbuffer())


def _write_cell(sheet: Worksheet, row: int, column: int, value: Any, dates: Mapping[type, Any]) -> None:
    value = value.value if isinstance(value, Typed) else value
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    # A spreadsheet keeps 15 digits, so a longer id stays text.
    elif (type(value) is int and abs(value) < 10**15) or (isinstance(value, float) and math.isfinite(value)):
        sheet.write_number(row, column, value)
    elif type(value) in dates and getattr(value, "year", 1900) >= 1900:
        sheet.write_datetime(row, column, value, dates[type(value)])
    elif text := _as_text(value).encode("utf-8", "backslashreplace").decode():
        if len(text) > _CELL_CHARACTERS:
            raise TextcatError(
                f"Row {row:,} has {len(text):,} characters in one cell ({quoted(text)}), and a workbook "
                f"holds at most {_CELL_CHARACTERS:,}. Write CSV or JSON Lines instead."
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy such a string into the file as XML; in pieces it is escaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)
