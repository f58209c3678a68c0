"""Keep a spreadsheet from taking a CSV cell for a formula, in a way that can be undone."""

from __future__ import annotations

import re

# Cells that already start with apostrophes get one more, so that taking one off always restores them.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def guard(cell: str) -> str:
    """Put an apostrophe before a cell that starts like a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    """Undo `guard`."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
