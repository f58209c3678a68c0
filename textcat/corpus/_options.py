"""How to read a corpus: the user's options, and what one pass over it is for."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from textcat.errors import CorpusError

FORMATS = ("csv", "tsv", "jsonl", "json", "xlsx", "parquet", "fasttext", "lines", "text", "folder")
#: A column's name, or its number from 1.
Column: TypeAlias = str | int
Columns: TypeAlias = Column | Iterable[Column] | None
PathLike: TypeAlias = str | os.PathLike[str]

_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "none": ""}


@dataclass(frozen=True)
class Options:
    """The keywords of `read_corpus`, checked."""

    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    indicator_columns: tuple[str, ...] = ()
    id_column: tuple[str, ...] = ()
    ignore_ids: bool = False
    label_separator: str | None = None
    label_names: tuple[str, ...] | None = None
    blank_means_no_label: bool = False
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    no_quotes: bool = False
    no_header: bool = False
    header_line: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise CorpusError(f"Unknown format {self.format!r}. Choose from: {', '.join(FORMATS)}.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise CorpusError(f"--delimiter takes one character or 'tab', not {self.delimiter!r}.")
        if self.label_column and self.indicator_columns:
            raise CorpusError("Give --label-column or --indicator-columns, not both.")
        if self.header_line is not None and self.header_line < 1:
            raise CorpusError(f"--header-line counts from 1, so it cannot be {self.header_line}.")
        if self.no_header and self.header_line:
            raise CorpusError("Give --no-header or --header-line, not both.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise CorpusError(
                f"Unknown --encoding {self.encoding!r}. Usual ones are utf-8, cp1252, latin-1 and utf-16."
            ) from None


@dataclass(frozen=True)
class Reading:
    """One pass over a corpus."""

    options: Options
    #: Prediction ignores labels, so that no fault in them can stop it.
    labels: Literal["required", "optional", "ignored"]
    note: Callable[[str], None]
    keep_cells: bool = False


def as_columns(columns: Columns) -> tuple[str, ...]:
    """Return none, one or several columns as a tuple of names and numerals."""
    if columns is None:
        return ()
    return (str(columns),) if isinstance(columns, str | int) else tuple(map(str, columns))


def as_characters(option: str | None) -> str | None:
    """Return the characters that an option gives or spells out, such as ``tab``."""
    return None if option is None else _SPELLED.get(option.lower(), option)
