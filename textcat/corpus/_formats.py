"""Tell a file's format, and hand it to that format's reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from textcat._util.messages import listing
from textcat.corpus._delimited import guess_delimiter, read_delimited
from textcat.corpus._document import Document
from textcat.corpus._folder import file_in, files_in, read_folder
from textcat.corpus._json import read_json
from textcat.corpus._labels import PREFIX
from textcat.corpus._lines import read_fasttext, read_lines, read_text
from textcat.corpus._options import Options, Reading
from textcat.corpus._parquet import read_parquet
from textcat.corpus._source import Source
from textcat.corpus._workbook import read_workbook

_READERS: dict[str, Callable[[Source, Reading], Iterator[Document]]] = {
    "csv": read_delimited,
    "tsv": partial(read_delimited, usual="\t"),
    "jsonl": read_json,
    "json": read_json,
    "xlsx": read_workbook,
    "parquet": read_parquet,
    "fasttext": read_fasttext,
    "lines": read_lines,
    "text": read_text,
    "folder": read_folder,
}
_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
}
_PROSE_SUFFIXES = (".md", ".rst", ".eml", ".html", ".htm")
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"PAR1\x15": "parquet"}
_FASTTEXT_START = re.compile(rf'"?(?:{PREFIX}[^\s,;"]++\s++)++\S')
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|\]\s*$))')


def read(source: Source, reading: Reading) -> Iterator[Document]:
    """Yield the documents of a file or of a folder of documents."""
    return _READERS[format_of(source, reading)](source, reading)


def format_of(source: Source, reading: Reading) -> str:
    """Return the format that the options give, or else the one that the content and the name show."""
    options = reading.options
    if source.path.is_dir():
        return "folder"
    if options.format:
        return options.format
    source.refuse_unreadable()
    with source.binary() as stream:
        start = stream.read(8)
    for signature, name in _SIGNATURES.items():
        if start.startswith(signature):
            return name
    if name := _SUFFIXES.get(source.suffix, ""):
        # Data for fastText is often saved from a table, under a table's name.
        is_fasttext = name in ("csv", "tsv") and _FASTTEXT_START.match("".join(source.first_lines(1)))
        return "fasttext" if is_fasttext and not (options.delimiter or options.text_column) else name
    if source.suffix in _PROSE_SUFFIXES:
        return "text"
    lines = source.first_lines(200)
    if _JSON_START.match("".join(lines)):
        return "jsonl"
    if _is_fasttext(lines) and guess_delimiter(source, options, "\t").evidence < 2:
        return "fasttext"
    return "tsv" if _is_table(source, lines, reading) else "lines"


def expand(source: Source, options: Options) -> tuple[list[Source], list[Source]]:
    """Return a folder's corpus files and its other files, or the source alone if it is anything else."""
    if not source.path.is_dir() or options.format in ("folder", "text"):
        return [source], []
    paths = files_in(source)
    if not paths:
        raise source.error(None, "the folder has no files.")
    if options.format:
        return [file_in(source, path) for path in paths], []
    corpora = {path for path in paths if _is_corpus_file(source, path)}
    others = [path for path in paths if path not in corpora]
    if not corpora:
        return [source], []
    if any("/" in path for path in others):
        raise source.error(
            None,
            f"holds both folders of documents and corpus files ({listing(sorted(corpora), most=3)}). "
            "Name the files to read, or use --format folder to take every file for a document.",
        )
    return [file_in(source, path) for path in sorted(corpora)], [file_in(source, path) for path in others]


def _is_corpus_file(folder: Source, path: str) -> bool:
    file = file_in(folder, path)
    if file.suffix in _SUFFIXES:
        return True
    if "/" in path:
        return False
    with file.binary() as stream:
        return stream.read(16).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(PREFIX.encode())


def _is_fasttext(lines: list[str]) -> bool:
    return any(line.lstrip().startswith(PREFIX) for line in lines) or (
        2 * sum(PREFIX in line for line in lines) > sum(1 for line in lines if line.strip())
    )


def _is_table(source: Source, lines: list[str], reading: Reading) -> bool:
    options = reading.options
    if options.text_column or options.delimiter or options.header_line or options.no_header:
        return True
    if lines and lines[0].strip().strip('"').lower() == "text":
        return True
    evidence, regularity, delimiter = guess_delimiter(source, options, "\t")
    if evidence >= 2:
        return True
    # Lines of prose often have a comma each, so regular rows alone do not make a table of them.
    is_tabbed = delimiter == "\t" and sum("\t" in line.strip() for line in lines) > 1
    return regularity > 0 and (evidence >= 1 or is_tabbed or reading.labels == "required")
