"""Workbooks: xlsx, and the other kinds that calamine reads."""

from __future__ import annotations

import datetime
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any

from textcat._io.header import Row, named_header, take_head
from textcat._io.options import Reading
from textcat._io.source import Source
from textcat._util.messages import listing, quoted
from textcat.errors import CorpusError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# A sheet is unpacked whole into memory.
MAX_WORKBOOK_BYTES = 2 * 2**30


class Typed(str):
    """A number, date or truth value as a spreadsheet shows it, which remembers what it was."""

    value: Any


def workbook_rows(source: Source, reading: Reading) -> tuple[Source, Iterator[Row]]:
    """Return the rows of one sheet."""
    from python_calamine import CalamineWorkbook

    with source.binary() as stream, _as_damage(source):
        _check_size(source, stream)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(source, workbook, reading)
            has_others = len(workbook.sheet_names) > 1
    if sheet is None:
        return source, iter(())
    name = f"{source.name}, sheet {quoted(sheet.name)}" if has_others else source.name
    return replace(source, name=name, unit="row"), _rows(source, sheet)


@contextmanager
def _as_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine's Rust is no Exception, and its class cannot be imported.
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_failure or isinstance(error, CorpusError | MemoryError):
            raise
        if "cell limit" in str(error).lower():
            raise source.error(
                None, f"a sheet spans too many cells ({error}). Delete stray cells, or save it as CSV."
            ) from None
        raise source.error(
            None,
            f"not a workbook, or a damaged or password-protected one ({str(error)[:200]}). "
            "Save it again as xlsx or CSV, or check --format.",
        ) from None


def _check_size(source: Source, stream: IO[bytes]) -> None:
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise source.error(
                None, f"unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 30} GiB. Save it as CSV."
            )


def _choose_sheet(source: Source, workbook: CalamineWorkbook, reading: Reading) -> CalamineSheet | None:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names, wanted = workbook.sheet_names, reading.options.sheet
    if wanted is not None:
        numerals = [str(number + 1) for number in range(len(names))]
        for spellings in ([name.strip().casefold() for name in names], numerals):
            if wanted.strip().casefold() in spellings:
                return workbook.get_sheet_by_index(spellings.index(wanted.strip().casefold()))
        raise source.error(None, f"no sheet {quoted(wanted)}. Found: {listing(names)}. Check --sheet.")
    evidence, chosen = {}, None
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            if head := take_head(_rows(source, sheet), most=50):
                evidence[about.name] = named_header(head, reading.options)[0]
                if evidence[about.name] == max(evidence.values()):
                    chosen = sheet
    if chosen is not None and len(evidence) > 1:
        best = [name for name in evidence if evidence[name] == evidence[chosen.name]]
        if len(best) > 1:
            raise source.error(
                None, f"the documents could be on sheets {listing(map(quoted, best))}. Name one with --sheet."
            )
        others = listing(quoted(name) for name in evidence if name != chosen.name)
        reading.note(f"{source.name}: reading sheet {quoted(chosen.name)}, not {others}. See --sheet.")
    return chosen


def _rows(source: Source, sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    with _as_damage(source):
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [_shown(cell) for cell in cells]


def _shown(value: Any) -> str:
    if type(value) is str:
        return value.replace("\r\n", "\n")
    if isinstance(value, bool):
        cell = Typed(str(value).upper())
    elif isinstance(value, float):
        cell = Typed(int(value) if value.is_integer() and abs(value) < 1e16 else value)
    elif isinstance(value, datetime.datetime):
        cell = Typed(value.isoformat(" "))
    else:
        cell = Typed(value)
    cell.value = value
    return cell
