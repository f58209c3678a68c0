"""How to read a corpus: the user's options, and what one pass over it is for."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from textcat._io.label_names import read_label_names
from textcat._io.source import PathLike, Source
from textcat.errors import CorpusError

#: A column's name, or its number from 1.
Column: TypeAlias = str | int
Columns: TypeAlias = Column | Iterable[Column] | None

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

    @classmethod
    def of(cls, label_names: PathLike | Sequence[str] | None = None, **given: Any) -> Options:
        """Return the options for keywords as a user gives them."""
        for name, convert in _CONVERTERS.items():
            if (value := given.pop(name, None)) is not None:
                given[name] = convert(value)
        options = cls(**given)
        if isinstance(label_names, str | os.PathLike):
            label_names = read_label_names(Source.of(label_names, options.encoding))
        return options if label_names is None else replace(options, label_names=tuple(map(str, label_names)))

    def __post_init__(self) -> None:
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
    #: Whether the rows hold scores, and not texts.
    scores: bool = False


def _as_columns(columns: Column | Iterable[Column]) -> tuple[str, ...]:
    return (str(columns),) if isinstance(columns, str | int) else tuple(map(str, columns))


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("text_column", "label_column", "indicator_columns", "id_column"), _as_columns),
    **dict.fromkeys(("label_separator", "delimiter"), lambda text: _SPELLED.get(text.lower(), text)),
    "sheet": str,
}
