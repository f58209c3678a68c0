"""The textbook definitions, by brute force over a table indexed by bitmask, and inputs to try them on."""

import math
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

import numpy as np
from hypothesis import strategies as st

FAMILIES = [
    "table",
    "additive",
    "symmetric",
    "quantified",
    "lambda",
    "possibility",
    "necessity",
    "belief",
    "plausibility",
    "k-additive",
]
PROPERTIES = [
    "additive",
    "subadditive",
    "superadditive",
    "submodular",
    "supermodular",
    "symmetric",
    "self-dual",
]

degrees = st.integers(0, 4).map(lambda k: k / 4) | st.floats(0, 1, allow_subnormal=False)
signed = st.integers(-3, 3).map(float) | st.floats(-100, 100, allow_subnormal=False)
twelfths = st.integers(0, 12).map(lambda k: Fraction(k, 12))


def rows(cell, n):
    return st.lists(cell, min_size=n, max_size=n).map(np.array)


def close(found, expected, tolerance=1e-9):
    found, expected = np.asarray(found, dtype=float), np.asarray(expected, dtype=float)
    assert found.shape == expected.shape
    assert abs(found - expected).max(initial=0) <= tolerance, f"{found} is not {expected}"


def size(table):
    return len(table).bit_length() - 1


def bitmask(elements):
    return sum(1 << int(i) for i in elements)


def members(subset, n):
    return [i for i in range(n) if subset >> i & 1]


def values_of(measure):
    """Ask for each subset alone, so that no faster route is relied on."""
    return [measure.of(members(subset, measure.n)) for subset in range(1 << measure.n)]


def random_table(n, rng):
    """Return a measure's table with no ties and no structure."""
    table = np.zeros(1 << n)
    for subset in range(1, 1 << n):
        table[subset] = max(table[subset ^ 1 << i] for i in members(subset, n)) + rng.random()
    return table / table[-1]


def is_measure(table, slack=1e-12):
    nested = ((a, b) for a, b in product(range(len(table)), repeat=2) if a & b == a)
    ends = abs(table[0]) <= slack and abs(table[-1] - 1) <= slack
    return ends and all(table[a] <= table[b] + slack for a, b in nested)


def reaching(x, level):
    return bitmask(i for i, value in enumerate(x) if value >= level)


def sugeno(x, table):
    return max(min(table[a], *(x[i] for i in members(a, len(x)))) for a in range(1, len(table)))


def shilkret(x, table):
    return max(level * table[reaching(x, level)] for level in x)


def choquet(x, table):
    levels = sorted(set(x))
    return levels[0] + sum((high - low) * table[reaching(x, high)] for low, high in pairwise(levels))


def sipos(x, table):
    return choquet([max(v, 0) for v in x], table) - choquet([max(-v, 0) for v in x], table)


def mobius(table):
    subsets = range(len(table))
    return [sum((-1) ** (a ^ b).bit_count() * table[b] for b in subsets if a & b == b) for a in subsets]


def contributions(table):
    """Yield, for every ranking, what each element adds to those before it."""
    for order in permutations(range(size(table))):
        yield {i: table[bitmask(order[: r + 1])] - table[bitmask(order[:r])] for r, i in enumerate(order)}


def shapley(table):
    gains = list(contributions(table))
    return [sum(gain[i] for gain in gains) / len(gains) for i in range(size(table))]


def banzhaf(table):
    gains = [[table[a | 1 << i] - table[a] for a in range(len(table))] for i in range(size(table))]
    return [sum(each) / (len(table) // 2) for each in gains]


def interaction(table):
    n = size(table)
    result = np.zeros((n, n), dtype=object)
    for (i, j), a in product(permutations(range(n), 2), range(len(table))):
        if not a & bitmask([i, j]):
            k = a.bit_count()
            chance = Fraction(math.factorial(n - k - 2) * math.factorial(k), math.factorial(n - 1))
            both = table[a | 1 << i | 1 << j]
            result[i, j] += chance * (both - table[a | 1 << i] - table[a | 1 << j] + table[a])
    return result


def orness(table):
    """Place the mean Choquet integral of uniform values between their mean minimum and maximum."""
    n = size(table)
    ranks = list(permutations(range(1, n + 1)))
    return (sum(choquet(x, table) for x in ranks) / len(ranks) - 1) / (n - 1) if n > 1 else 0.5


def entropy(table):
    gains = list(contributions(table))
    return sum(-p * math.log(p) for gain in gains for p in gain.values() if p > 0) / len(gains)


def has_property(table, name, slack=0):
    pairs = list(combinations(range(len(table)), 2))
    gaps = [table[a] + table[b] - table[a | b] - table[a & b] for a, b in pairs]
    disjoint = [gap for gap, (a, b) in zip(gaps, pairs, strict=True) if not a & b]
    faults = {
        "additive": [abs(gap) for gap in disjoint],
        "subadditive": [-gap for gap in disjoint],
        "superadditive": disjoint,
        "submodular": [-gap for gap in gaps],
        "supermodular": gaps,
        "symmetric": [abs(table[a] - table[b]) for a, b in pairs if a.bit_count() == b.bit_count()],
        "self-dual": [abs(value + table[-1 - a] - 1) for a, value in enumerate(table)],
    }
    return all(fault <= slack for fault in faults[name])
