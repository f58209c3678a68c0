"""From the cells of a row to its labels, and back."""

from __future__ import annotations

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from textcat._io.options import Options
from textcat._util.messages import quoted

Labels: TypeAlias = tuple[str, ...] | None

PREFIX = "__label__"
_SEPARATORS = ",;|"
# A separator in parentheses is part of a name, as in "Payments (card, cash)".
_ASIDE = r"\([^()]*+\)"
_LOOSE_LIST = re.compile(r"""[\[{]\s*[\[{'"]|c?[\[{(][^\[\]{}(),]*+,[^\[\]{}()]*+[\]})]$""")
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
# JSON, Python and numpy all print lists of quoted names or of numbers; numpy leaves out the commas.
_ITEM = re.compile(rf"{_STRING.pattern}|-?\d++(?:\.\d++)?", re.DOTALL)
_LIST = re.compile(rf"[\[({{]\s*+(?:(?:{_ITEM.pattern})\s*+,?\s*+)*+[\])}}]", re.DOTALL)
_BLANKS = frozenset(("", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"))
_FLAGS: dict[Any, bool | None] = {
    **dict.fromkeys((1, "1", "true", "yes", "y", "x", "✓", "✔"), True),
    **dict.fromkeys((0, "0", "false", "no", "n"), False),
    **dict.fromkeys((None, ""), None),
}
_MOST_CACHED = 50_000
_LONGEST_CELL = 1_000_000


class BadCell(Exception):
    """A cell cannot be read. The reader adds the file and the line."""


def as_flag(cell: Any) -> bool | None:
    """Return what a 0/1 cell says, or None if it is blank; raise KeyError if it is something else."""
    try:
        return _FLAGS[cell]
    except (KeyError, TypeError):
        if cell != cell:
            return None
    word = unicodedata.normalize("NFKC", str(cell)).strip().lower()
    try:
        return _FLAGS[word if word in _FLAGS else float(word.replace(",", "."))]
    except ValueError:
        raise KeyError(word) from None


def format_labels(labels: Sequence[str]) -> str:
    """Return labels as one cell that reads back the same: with commas, or else as a JSON list."""
    if all(map(_is_plain, labels)):
        return ", ".join(labels)
    return json.dumps(list(labels), ensure_ascii=False)


def _is_plain(label: str) -> bool:
    awkward = rf"""[,;|\n]|^(?:c?[\[({{]|['"]|{PREFIX}|set\(\)$)|\((?![^()]*+\))"""
    return label not in _BLANKS and not re.search(awkward, label)


class LabelReader:
    """Reads the label cells of one file. Cells repeat, so each is parsed once."""

    def __init__(self, options: Options) -> None:
        self._names = options.label_names
        self._given = options.label_separator and (options.label_separator.strip() or options.label_separator)
        self._found = ""
        self._cache: dict[Any, Labels] = {}
        self.blank: Labels = () if options.blank_means_no_label else None

    def cell(self, cell: Any) -> Labels:
        """Return the labels in a string, a number, a list, or a dict of 0 and 1."""
        # True is equal to 1, and yet another label.
        key = tuple(cell) if type(cell) is list else str(cell).lower() if type(cell) is bool else cell
        try:
            return self._cache[key]
        except TypeError:
            return self._parse(cell)
        except KeyError:
            if len(self._cache) == _MOST_CACHED:
                self._cache.clear()
            labels = self._cache[key] = self._parse(cell)
            return labels

    def cells(self, cells: Iterable[Any]) -> Labels:
        """Return the labels of several cells together."""
        filled = [labels for labels in map(self.cell, cells) if labels is not None]
        return tuple(dict.fromkeys(label for labels in filled for label in labels)) if filled else None

    def indicators(self, names: Iterable[str], cells: Iterable[Any]) -> Labels:
        """Return the names whose cell is 1. A row of blanks is not yet labelled."""
        labels, filled = [], False
        for name, cell in zip(names, cells, strict=True):
            try:
                flag = as_flag(cell)
            except KeyError:
                raise BadCell(
                    f"column {quoted(name)} holds {quoted(cell)}, not 0 or 1. Correct or remove the row, or "
                    "name the label columns with --indicator-columns."
                ) from None
            filled = filled or flag is not None
            if flag:
                labels.append(tidy(name))
        return tuple(dict.fromkeys(labels)) if filled else self.blank

    def doubt(self, rows: int) -> str | None:
        """Return a remark if, now that all the cells are seen, they seem to be split wrongly."""
        cells = {cell: labels for cell, labels in self._cache.items() if isinstance(cell, str) and labels}
        if self._given is not None or rows < 20:
            return None
        if not self._found:
            whole = {labels[0] for labels in cells.values()}
            for mark, option in ((" ", "space"), ("/", "/"), ("+", "+"), ("#", "'#'")):
                joined = [name for name in whole if mark in name and whole.issuperset(name.split(mark))]
                if joined:
                    return (
                        f"{quoted(min(joined))} is read as one label, though its parts are labels too. "
                        f"To split it, use --label-separator {option}."
                    )
            return None
        sets = set(map(frozenset, cells.values()))
        if sum(map(len, sets)) == len(frozenset().union(*sets)):
            split = next((cell for cell, labels in cells.items() if len(labels) > 1), None)
            if split is not None:
                return (
                    f"{quoted(split)} is read as several labels, which never occur apart. "
                    "To keep it whole, use --label-separator none."
                )
        return None

    def _parse(self, cell: Any) -> Labels:
        if cell is None or cell != cell:
            return self.blank
        if isinstance(cell, dict):
            return self.indicators(cell, cell.values()) if cell else ()
        if isinstance(cell, list):
            return self._listed(cell)
        if not isinstance(cell, str):
            return self._listed([cell])
        cell = cell.strip()
        if len(cell) > _LONGEST_CELL:
            raise BadCell(f"the labels take over {_LONGEST_CELL:,} characters. Check --label-column.")
        if cell in _BLANKS:
            return self.blank
        if cell.startswith(PREFIX):
            return self._listed([name.strip().rstrip(_SEPARATORS) for name in cell.split(PREFIX)])
        if cell == "set()" or _LIST.fullmatch(f"[{cell}]" if cell[0] in "'\"" else cell):
            return self._listed([_literal(item) for item in _ITEM.findall(cell)])
        if cell[0] == "{" and cell[1:].lstrip()[:1] == '"':
            try:
                return self._parse(json.loads(cell))
            except (ValueError, RecursionError):
                pass
        if self._given is None and _LOOSE_LIST.match(cell):
            raise BadCell(
                f'the labels {quoted(cell)} are not a well-formed list. Write ["a", "b"] or a, b, or '
                f"name the characters to split at, as in --label-separator '{cell[0]}{cell[-1]},'."
            )
        return self._listed(self._split(cell)) or self.blank

    def _split(self, cell: str) -> list[str]:
        if self._given is not None:
            return re.split(f"[{re.escape(self._given)}\n]", cell) if self._given else [cell]
        outside = re.sub(_ASIDE, "", cell)
        for mark in _SEPARATORS:
            if mark in outside and mark != self._found:
                if self._found:
                    raise BadCell(
                        f"labels are separated by {self._found!r} and, in {quoted(cell)}, by {mark!r}. "
                        f"Say which with --label-separator '{mark}', or '{self._found}{mark}' for both."
                    )
                self._found = mark
        return re.findall(f"(?:{_ASIDE}|[^{self._found}\n])+", cell)

    def _listed(self, items: Sequence[Any]) -> tuple[str, ...]:
        are_flags = all(type(item) in (int, float, bool) and item in (0, 1) for item in items)
        # [0, 1] may be two label numbers, but these cannot be.
        if are_flags and len(items) == 2 and (items[0] == items[1] or type(items[0]) is bool):
            raise BadCell(
                f"the labels {quoted(items)} are a row of 0 and 1. List the names of the labels instead, "
                "or give each its own 0/1 column."
            )
        if are_flags and len(items) > 2:
            if self._names is None or len(self._names) != len(items):
                raise BadCell(
                    f"the labels {quoted(items)} are a row of 0 and 1. Name its {len(items)} places "
                    "with --label-names FILE."
                )
            items = [place for place, item in enumerate(items) if item]
        labels = filter(None, map(as_label, items))
        return tuple(dict.fromkeys(labels if self._names is None else map(self._named, labels)))

    def _named(self, label: str) -> str:
        names = self._names or ()
        if label.isdecimal() and len(label) < 10 and int(label) < len(names) and names[int(label)].strip():
            return tidy(names[int(label)])
        if label in map(tidy, names):
            return label
        raise BadCell(
            f"the label {quoted(label)} is not among --label-names, which has 0 to {len(names) - 1}."
        )


def as_label(item: Any) -> str:
    """Return the name that a value stands for, whether it comes from a file or from Python."""
    if isinstance(item, str):
        return tidy(item)
    if isinstance(item, bool):
        return str(item).lower()
    if isinstance(item, int) or (isinstance(item, float) and item == item):
        return str(item).removesuffix(".0")
    raise BadCell(
        f"a label must be a name or a number, not {quoted(item)}. Correct it, or check --label-column."
    )


def respeller(known: Iterable[str]) -> Callable[[Iterable[str]], tuple[str, ...]]:
    """Return a function that spells labels as a model does, which may know ``true`` as ``True``."""

    def form(name: str) -> str:
        return name.lower() if name.lower() in ("true", "false") else tidy(name)

    names = set(map(str, known))
    forms = {form(name): name for name in sorted(names)}
    return lambda labels: tuple(
        sorted({each if each in names else forms.get(form(each), each) for each in labels})
    )


def tidy(label: str) -> str:
    """Return a label less the differences that cannot be seen."""
    label = label.replace("\xa0", " ").replace("\ufeff", "").replace("\u200b", "")
    return unicodedata.normalize("NFC", label.strip())


def _literal(item: str) -> Any:
    try:
        if item[0] != "'":
            return json.loads(item, strict=False)
    except ValueError:
        if item[0] != '"':
            return item  # Such as 007.
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(item)
    except (SyntaxError, ValueError):
        raise BadCell(f"the label {quoted(item)} is not a well-formed string. Correct it.") from None
