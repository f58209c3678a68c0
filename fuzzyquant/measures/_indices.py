"""Indices of a measure from its table: the route for families with no formula of their own."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import comb

import numpy as np

from fuzzyquant.measures._numbers import Numbers, like, to_floats
from fuzzyquant.measures._transforms import elements_in, halves, subset_sizes, sweep


def _coalition_weights(others: int, model: Numbers, *, padding: int) -> Numbers:
    """Return, by size, the chance that a random ranking puts one given coalition of the others first."""
    chances = [Fraction(1, (others + 1) * comb(others, size)) for size in range(others + 1)]
    return like([0] * padding + chances + [0] * padding, model)


def _member_sums(table: Numbers) -> Numbers:
    """Sum, for each element, the entries of the subsets that hold it. Folding makes it O(2^n) in all."""
    sums = []
    while (half := table.shape[-1] // 2) > 0:
        sums.append(table[..., half:].sum(axis=-1, keepdims=True))
        table = table[..., :half] + table[..., half:]
    return np.concatenate(sums[::-1], axis=-1)


def shapley(table: Numbers) -> Numbers:
    n = elements_in(table.shape[-1])
    sizes, weights = subset_sizes(n), _coalition_weights(n - 1, table, padding=1)
    # A subset counts for its members and against the rest: charge everyone, then repay the members.
    charge = (table * weights[1:][sizes]).sum(axis=-1, keepdims=True)
    return np.asarray(_member_sums(table * (weights[:-1] + weights[1:])[sizes]) - charge)


def banzhaf(table: Numbers) -> Numbers:
    return np.asarray((2 * _member_sums(table) - table.sum(axis=-1, keepdims=True)) / (table.shape[-1] // 2))


def interaction(table: Numbers) -> Numbers:
    n = elements_in(table.shape[-1])
    result = like(np.zeros((*table.shape[:-1], n, n)), table)
    for j in range(1, n):
        # The interaction of i with j is i's Shapley value in the game of what j adds.
        lacking, having = halves(table, j)
        gains = (having - lacking).reshape(*table.shape[:-1], table.shape[-1] // 2)
        result[..., j, :j] = result[..., :j, j] = shapley(gains)[..., :j]
    return result


def orness(table: Numbers) -> Numbers:
    n = elements_in(table.shape[-1])
    weights = like([0, *(Fraction(1, (n - 1) * comb(n, size)) for size in range(1, n)), 0], table)
    return np.asarray((table * weights[subset_sizes(n)]).sum(axis=-1))


def entropy_terms(shares: Numbers) -> Numbers:
    """Return -p ln p, which is 0 at 0."""
    shares = to_floats(shares)
    return np.asarray(0.0 - shares * np.log(np.where(shares > 0, shares, 1.0)))


def mean_over_chains(table: Numbers, term: Callable[[Numbers], Numbers]) -> Numbers:
    """Sum a term for each step of a chain, and average that over all rankings."""
    n = elements_in(table.shape[-1])
    weights = _coalition_weights(n - 1, table, padding=0)[subset_sizes(n - 1)]
    total = like(np.zeros(table.shape[:-1]), table)
    for element in range(n):
        lacking, having = halves(table, element)
        total += term(having - lacking).reshape(*table.shape[:-1], len(weights)) @ weights
    return total


def veto(table: Numbers) -> Numbers:
    n = elements_in(table.shape[-1])
    weights = like([*(Fraction(1, (n - 1) * comb(n - 1, size)) for size in range(n)), 0], table)
    # Reversed, the table is by complement, and the subsets that lack an element are those that hold it.
    return np.asarray(1 - _member_sums((table * weights[subset_sizes(n)])[..., ::-1]))


def interaction_table(terms: Numbers, index: str) -> Numbers:
    """Give each subset its share of the Möbius terms of the subsets that hold it."""
    n = elements_in(terms.shape[-1])
    sizes, total = subset_sizes(n).astype(np.intp), like(np.zeros(terms.shape), terms)
    for size in range(1, n + 1):
        if not (layer := terms * (sizes == size).astype(np.int8)).any():
            continue
        shares = [Fraction(1, extra + 1 if index == "shapley" else 1 << extra) for extra in range(size + 1)]
        above = sweep(layer[..., ::-1], np.add)[..., ::-1]
        total += above * like(shares, terms)[np.maximum(size - sizes, 0)]
    return total
