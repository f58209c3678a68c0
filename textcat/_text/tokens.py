"""What counts as a token, in any script."""

from __future__ import annotations

import unicodedata
from itertools import pairwise

import regex

#: Kept as tokens because they carry tone, though they do not make a text "known".
MARKS = frozenset("!?")

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTER = r"[\p{L}\p{N}]"
_TOKEN = regex.compile(
    rf"((?:[{_LETTER}&&{_UNSPACED}]\p{{M}}*)+)"
    rf"|((?:[{_LETTER}--{_UNSPACED}]\p{{M}}*)+|[!?\p{{Extended_Pictographic}}])",
    regex.V1,
)
_CHARACTER = regex.compile(r"\P{M}\p{M}*")
# Soft hyphens, joiners and variation selectors are invisible; a zero-width space does part words.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200b]", regex.V1)


def tokenize(text: str) -> list[str]:
    """Return the text's case-folded words, numbers, emoji, "!" and "?".

    Scripts written without spaces give their characters and character pairs.

    >>> tokenize("ПРИВЕТ—мир! 東京")
    ['привет', 'мир', '!', '東', '京', '東京']
    """
    folded = unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)).casefold()
    # Folding the Turkish İ leaves a dot that a typed "i" does not have.
    folded = unicodedata.normalize("NFKC", folded).replace("i\u0307", "i")
    tokens: list[str] = []
    for run, word in _TOKEN.findall(folded):
        if word:
            tokens.append(word)
        else:
            characters = _CHARACTER.findall(run)
            tokens += characters
            tokens += map("".join, pairwise(characters))
    return tokens
