"""What counts as a token, in any script. A model keeps the version of the tokenizer that trained it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

from textcat._text.characters import classes, fold

#: Kept as tokens because they carry tone, though they do not make a text "known".
MARKS = frozenset("!?")
#: The signs that can end a word, as in C++ and C#.
SIGNS = frozenset("+#")

# The patterns match the classes of a text's characters, which `characters.txt` defines.
_VERSIONS = (
    # Model format 1 took its emoji from the regex package, which counted ★ and ♪ until Unicode 17,
    re.compile("u[um]*|l[lm]*|[pq]"),
    # and not after.
    re.compile("u[um]*|l[lm]*|p"),
    # Only one letter takes a "#", since "order#" is still "order"; a row of three "+" is an ornament.
    re.compile("u[um]*|lh|l[lm]*(?:xx(?!x))?|[pq]"),
)
NEWEST = len(_VERSIONS) - 1
_CHARACTER = re.compile("um*")
_ASCII_TOKEN = re.compile(r"[a-z0-9]#|[a-z0-9]+(?:\+\+(?!\+))?|[!?]")
_FORMAT_1_ASCII_TOKEN = re.compile("[a-z0-9]+|[!?]")


def tokenize(text: str, version: int = NEWEST) -> list[str]:
    """Return the text's case-folded words, numbers, emoji, "!" and "?".

    Scripts written without spaces give their characters and character pairs.

    >>> tokenize("ПРИВЕТ—мир! 東京 C++")
    ['привет', 'мир', '!', '東', '京', '東京', 'c++']
    """
    if text.isascii():
        return (_FORMAT_1_ASCII_TOKEN if version < 2 else _ASCII_TOKEN).findall(text.lower())
    folded, kinds = fold(text)
    tokens: list[str] = []
    for found in _VERSIONS[version].finditer(kinds):
        start, end = found.span()
        if kinds[start] != "u":
            tokens.append(folded[start:end])
            continue
        if "m" in found[0]:
            characters = [folded[one.start() : one.end()] for one in _CHARACTER.finditer(kinds, start, end)]
        else:
            characters = list(folded[start:end])
        tokens += characters
        tokens += map("".join, pairwise(characters))
    return tokens


def format_1_version(terms: Iterable[str]) -> int:
    """Return the tokenizer of a model of format 1, whose file does not name it, but whose terms show it."""
    return 0 if "q" in classes("".join(term for term in terms if len(term) == 1)).lower() else 1
