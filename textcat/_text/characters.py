"""Classes of characters, and their folding, the same under every version of Python and of any library."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from unicodedata import combining, normalize

_INVISIBLE_OR_RECENT = re.compile("[iA-Z]")
_RECENT_OR_NOT = re.compile("[A-Z]+|[a-z]+")
_MANY_MARKS = re.compile("m{32,}")
_SHORT = 512


@cache
def _table() -> bytes:
    lines = files(__package__).joinpath("characters.txt").read_text("ascii").splitlines()
    runs = [run.split(":") for line in lines if not line.startswith("#") for run in line.split()]
    starts = [*(int(start, 16) for start, _ in runs), 0x110000]
    return b"".join(kind.encode() * (starts[at + 1] - starts[at]) for at, (_, kind) in enumerate(runs))


def classes(text: str) -> str:
    """Return a letter for each character's class, as ``characters.txt`` defines them.

    >>> classes("Né, 東!")
    'llssup'
    """
    return text.translate(_table())


def fold(text: str) -> tuple[str, str]:
    """Return the visible text in lower case and compatibility form (NFKC), and its classes."""
    kinds = classes(text)
    if not _INVISIBLE_OR_RECENT.search(kinds):
        folded = _fold(text)
        return folded, kinds if folded == text else classes(folded)
    text = "".join(character for character, kind in zip(text, kinds, strict=True) if kind != "i")
    # Unicode never changes how a character folds once it is assigned. So every Python agrees on those of
    # version 14, and later ones are left as they are.
    folded = "".join(
        _fold(text[run.start() : run.end()]) if run[0].islower() else text[run.start() : run.end()]
        for run in _RECENT_OR_NOT.finditer(kinds.replace("i", ""))
    )
    return folded, classes(folded).lower()


def _fold(text: str) -> str:
    decomposed = normalize("NFKD", text if len(text) <= _SHORT else _marks_in_order(text))
    # Folding the Turkish İ leaves a dot that a typed "i" does not have.
    return normalize("NFKC", decomposed.casefold()).replace("i\u0307", "i")


def _marks_in_order(text: str) -> str:
    """Return an equivalent text with its long runs of marks sorted; `normalize` takes quadratic time."""
    text = "".join(normalize("NFKD", text[at : at + _SHORT]) for at in range(0, len(text), _SHORT))
    characters = list(text)
    for run in _MANY_MARKS.finditer(classes(text)):
        # No mark moves past one of combining class 0.
        barriers, keys = 0, {}
        for at in range(*run.span()):
            rank = combining(text[at])
            barriers += rank == 0
            keys[at] = barriers, rank
        characters[run.start() : run.end()] = [text[at] for at in sorted(keys, key=keys.__getitem__)]
    return "".join(characters)
