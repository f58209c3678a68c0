"""Open a file of scores, in any format that holds a table or records."""

from __future__ import annotations

from dataclasses import replace

from textcat._scores.records import as_records, read_records
from textcat._scores.rows import Request, ScoreFile
from textcat._scores.tables import read_grid
from textcat.corpus import _delimited, _json, _parquet, _workbook
from textcat.corpus._formats import format_of
from textcat.corpus._options import Reading
from textcat.corpus._source import Source


def read_scores(path: str, request: Request) -> ScoreFile:
    """Open a path, or ``-`` for standard input."""
    options = request.options
    source = Source.of(path, options.encoding)
    if source.path.is_dir():
        raise source.error(None, "this is a folder. Name a file.")
    if source.suffix in (".npy", ".npz", ".pkl", ".pt"):
        raise source.error(None, f"cannot read {source.suffix} files. Save the scores as CSV or JSON Lines.")
    reading = Reading(options, "required", request.note)
    format = format_of(source, reading)
    if format == "xlsx":
        return _read_workbook(source, reading, request)
    if format == "parquet":
        source = replace(source, unit="row")
        return read_records(source, lambda: _parquet._records(source), request)
    if format in ("json", "jsonl"):
        lines = [line.strip() for line in source.first_lines(100) if line.strip()]
        is_lines = bool(lines) and lines[0][0] + lines[0][-1] in ("{}", "[]" if len(lines) > 1 else "{}")
        parse = _json._line_values if is_lines else _json._streamed_values
        return read_records(source, lambda: as_records(source, parse(source)), request)
    usual = "," if format == "csv" else "\t"
    delimiter = options.delimiter or _delimited.guess_delimiter(source, options, usual).delimiter
    return read_grid(source, _delimited._rows(source, source.lines(), delimiter, options), request)


def _read_workbook(source: Source, reading: Reading, request: Request) -> ScoreFile:
    from python_calamine import CalamineWorkbook

    with source.binary() as stream, _workbook._as_damage(source):
        _workbook._check_size(source, stream)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _workbook._choose_sheet(source, workbook, reading)
    rows = iter(()) if sheet is None else _workbook._rows(source, sheet)
    return read_grid(replace(source, unit="row"), rows, request)
