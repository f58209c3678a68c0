"""Texts split at ASCII separators only, so that the Unicode work is done once for each distinct piece."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat._text.tokens import MARKS, SIGNS, tokenize
from textcat._util.types import HashArray, IntArray

_SPACE = ord(" ")
#: Lower-cases ASCII and blanks its separators. Other bytes pass, for `tokenize` to judge.
_ASCII_FOLD = bytes(
    ord(character.lower()) if character.isalnum() or character in MARKS | SIGNS else _SPACE
    for character in map(chr, range(128))
) + bytes(range(128, 256))
_LOW_BYTES = np.array([256**count - 1 for count in range(9)], dtype=np.uint64)
# Odd, with well-mixed bits: 2**64 over the golden ratio.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def pieces(text: str) -> list[bytes]:
    return text.encode("utf-8", "surrogatepass").translate(_ASCII_FOLD).split()


def piece_tokens(piece: bytes, version: int) -> list[str]:
    """Return the tokens of one of `pieces`."""
    return [piece.decode()] if piece.isalnum() else tokenize(piece.decode("utf-8", "surrogatepass"), version)


class Split(NamedTuple):
    """Text ``i`` is ``[pieces[j] for j in order[starts[i] : starts[i + 1]]]``."""

    #: Nearly all distinct: long pieces and a few others stand once for each occurrence.
    pieces: list[bytes]
    order: IntArray
    starts: IntArray


def split_all(texts: Sequence[str]) -> Split:
    """Find the `pieces` of many texts with arrays, making no object for a piece that repeats."""
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    # The padding lets eight bytes be read at any piece.
    data = b" ".join([b"", *encoded, b" " * 8]).translate(_ASCII_FOLD)
    inside = np.frombuffer(data, np.uint8) != _SPACE
    begins, ends = np.ascontiguousarray(np.flatnonzero(inside[1:] != inside[:-1]).reshape(-1, 2).T) + 1
    equal = _representatives(*_keys(data, begins, ends - begins))
    kept = np.flatnonzero(equal == np.arange(len(equal)))
    number = np.empty_like(equal)
    number[kept] = np.arange(len(kept))
    return Split(
        [data[begin:end] for begin, end in zip(begins[kept].tolist(), ends[kept].tolist(), strict=True)],
        number[equal],
        begins.searchsorted(np.cumsum([0, *[len(text) + 1 for text in encoded]])),
    )


def _keys(data: bytes, begins: IntArray, lengths: IntArray) -> tuple[HashArray, HashArray]:
    """Return each piece's first and second eight bytes as integers; equal keys mean equal pieces."""
    eight_at = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    heads = eight_at[begins] & _LOW_BYTES[np.minimum(lengths, 8)]
    tails = np.zeros_like(heads)
    long = np.flatnonzero(lengths > 8)
    tails[long] = eight_at[begins[long] + 8] & _LOW_BYTES[np.minimum(lengths[long] - 8, 8)]
    # What does not fit gets a serial number. Its low byte is zero, which no real tail's is.
    longer = long[lengths[long] > 16]
    tails[longer] = (longer + 1) << 8
    return heads, tails


def _representatives(heads: HashArray, tails: HashArray) -> IntArray:
    """Point each key at the equal one that holds its slot of a hash table, or else at itself."""
    bits, own = len(heads).bit_length() + 1, np.arange(len(heads))
    slots = ((heads ^ tails * _MULTIPLIER) * _MULTIPLIER >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(2**bits, np.intp)
    table[slots] = own
    holders = table[slots]
    return np.where((heads[holders] == heads) & (tails[holders] == tails), holders, own)
