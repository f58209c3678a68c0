"""The options that say how to read a corpus, shared by every command that reads one."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from textcat._io.formats import FORMATS

# Each key is a keyword of `read_corpus`.
_OPTIONS: dict[str, dict[str, Any]] = {
    "text_column": {
        "metavar": "COLUMN",
        "multiple": True,
        "help": "Column of the text, by name or by number from 1. Repeat it to join several.",
    },
    "label_column": {
        "metavar": "COLUMN",
        "multiple": True,
        "help": "Column of the labels. Repeat it if they are spread over several.",
    },
    "indicator_columns": {
        "metavar": "COLUMNS",
        "multiple": True,
        "help": "One 0/1 column for each label, as A,B,C or FIRST..LAST.",
    },
    "id_column": {"metavar": "COLUMN", "help": "Column of the ids."},
    "ignore_ids": {"is_flag": True, "help": "Keep every row, even where ids repeat."},
    "label_separator": {
        "metavar": "CHARS",
        "help": "Characters between the labels of a cell, or 'space' or 'none'. Default: one of , ; |",
    },
    "label_names": {"metavar": "FILE", "help": "Names for label numbers, one a line, counted from 0."},
    "blank_means_no_label": {
        "is_flag": True,
        "help": "Take a blank label cell for a text with no label, not for one yet to be labelled.",
    },
    "format": {
        "type": click.Choice(list(FORMATS), case_sensitive=False),
        "metavar": "NAME",
        "help": f"Input format: {', '.join(FORMATS)}. Default: by name and content.",
    },
    "encoding": {"metavar": "NAME", "help": "Text encoding, such as cp1252 or utf-16. Default: UTF-8."},
    "delimiter": {"metavar": "CHAR", "help": "Character between columns, or 'tab'."},
    "no_quotes": {"is_flag": True, "help": "Read quotation marks in CSV or TSV as ordinary text."},
    "no_header": {"is_flag": True, "help": "The table has no row of column names."},
    "header_line": {"metavar": "N", "type": click.IntRange(min=1), "help": "Line of the column names."},
    "sheet": {"metavar": "NAME", "help": "Sheet of a workbook, by name or by number from 1."},
}


def corpus_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the readers' options to a command, which gets those that were given as one dict, ``reading``."""

    @wraps(command)
    def with_reading(*args: Any, **kwargs: Any) -> Any:
        given = {name: kwargs.pop(name) for name in _OPTIONS}
        return command(*args, reading={name: value for name, value in given.items() if value}, **kwargs)

    for name, settings in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", name, **settings)(with_reading)
    return with_reading
