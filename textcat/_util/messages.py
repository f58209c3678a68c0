"""Phrases that the readers' messages share."""

from __future__ import annotations

from collections.abc import Iterable

from textcat._util.plain import printable


def count(number: int, noun: str) -> str:
    """Return ``1 row`` or ``2,000 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 12) -> str:
    """Return the first few items, and how many more there are."""
    names = [_clip(printable(item), 200) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def quoted(value: object) -> str:
    """Return the start of a value from a file, in quotes."""
    return repr(_clip(value, 60)) if isinstance(value, str) else _clip(repr(value), 60)


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
