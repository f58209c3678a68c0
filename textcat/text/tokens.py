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

#: Lower-cases ASCII and blanks its separators. Other bytes pass, for `tokenize` to judge.
_ASCII_FOLD = bytes(
    ord(character.lower()) if character.isalnum() or character in MARKS else 32
    for character in map(chr, range(128))
) + bytes(range(128, 256))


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


def pieces(text: str) -> list[bytes]:
    """Split at ASCII separators only, so that the Unicode work is done once for each distinct piece."""
    return text.encode("utf-8", "surrogatepass").translate(_ASCII_FOLD).split()


def piece_tokens(piece: bytes) -> list[str]:
    """Return the tokens of one of `pieces`."""
    return [piece.decode()] if piece.isalnum() else tokenize(piece.decode("utf-8", "surrogatepass"))
