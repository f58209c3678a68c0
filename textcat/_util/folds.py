"""Folds from a seeded hash of each row, so that copies share one and the order of rows does not matter."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from textcat._util.types import HashArray, IntArray, Sparse


def _mix(values: HashArray, seed: int) -> HashArray:
    """Scramble 64-bit values with the SplitMix64 finaliser."""
    mixed = values + np.uint64((0x9E3779B97F4A7C15 * (seed + 1)) % 2**64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


def _row_sums(X: Sparse, entries: HashArray) -> HashArray:
    totals = np.zeros(len(entries) + 1, dtype=np.uint64)
    np.cumsum(entries, out=totals[1:])
    return np.asarray(np.diff(totals[X.indptr]))


def document_keys(X: Sparse, terms: Sequence[str], seed: int) -> HashArray:
    """Hash each document's set of terms by their spelling, which every machine agrees on."""
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, terms)), dtype=np.uint64, count=len(terms))
    return _mix(_row_sums(X, _mix(hashes, seed)[X.indices]), seed)


def folds_of(keys: HashArray, n_folds: int) -> IntArray:
    """Deal the distinct keys out in turn, so that even a handful of documents fills every fold."""
    return np.unique(keys, return_inverse=True)[1] % n_folds


def row_folds(X: Any, n_folds: int, seed: int) -> IntArray:
    """Return a fold for each row of a dense or sparse numeric matrix."""
    rows = csr_array(X, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    entries = _mix(_mix(rows.indices.astype(np.uint64), seed) ^ rows.data.view(np.uint64), seed)
    return folds_of(_row_sums(rows, entries), n_folds)
