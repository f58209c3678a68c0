"""Evaluating "most" against its bare formula, Glöckner's models, proofs, and summaries of a large table."""

from __future__ import annotations

from functools import partial

import numpy as np
import sympy

import fuzzyquant as fq
from benchmarks.harness import compare


def five_deep() -> fq.Quantifier:
    """Return a quantifier that never falls, though it has parts that do."""
    hump = fq.somewhat(fq.about(0.7, spread=0.3) & fq.many**1.5)
    return (
        fq.very((hump | fq.somewhat(fq.Quantifier(fq.ramp(0.5, 0.7)) ** 0.7)) & fq.most**0.3)
        | fq.almost_all**2.5
    )


def run() -> None:
    rng = np.random.default_rng(0)
    x = rng.random(1_000_000)
    compare(
        "'most' at 1,000,000 points",
        {"np.clip": lambda: np.clip(2 * x - 0.6, 0, 1), "fq.most": partial(fq.most, x)},
        repeats=21,
    )
    rows = x[:10_000].reshape(-1, 10)
    compare(
        "'most' at 10 points, 1,000 times (read ms as µs a call)",
        {
            "np.clip": lambda: [np.clip(2 * row - 0.6, 0, 1) for row in rows],
            "fq.most": lambda: [fq.most(row) for row in rows],
        },
        memory=False,
    )

    p, b = rng.random((2, 10_000))
    half = fq.about(0.5, spread=0.3)
    more = fq.SemiFuzzyQuantifier(lambda lead: lead > 0, count=lambda a, b, p: 1 * (a & p) - (b & p))
    sentences = {"choquet, 'most'": partial(fq.truth, fq.most, p, method="choquet")}
    for method in "glockner-owa", "glockner-cx":
        sentences[f"{method}, 'about half'"] = partial(fq.truth, half, p, method=method)
        sentences[f"{method}, with a fuzzy B"] = partial(fq.truth, half, p, given=b, method=method)
    sentences["more A than B are P, by its count"] = partial(more, p, b, p[::-1])
    compare("One sentence over 10,000 elements", sentences, repeats=3)

    q = five_deep()
    proofs = {
        "is_regular": q.is_regular,
        "implies": partial(q.implies, fq.somewhat(fq.many)),
        "equals": partial(fq.very(~(q & fq.many)).equals, fq.very(~q) | fq.very(~fq.many)),
    }
    compare("Proofs about a quantifier five deep", proofs, memory=False)
    for name, prove in proofs.items():
        print(f"  {name}: holds = {prove().holds}")

    ramp = fq.Quantifier(fq.ramp(*sympy.symbols("a b")))
    trapezoid = fq.Quantifier(fq.trapezoid(*sympy.symbols("a b c d")))
    families = {
        "ramp(a, b) implies most": partial(ramp.implies, fq.most),
        "trapezoid(a, b, c, d) is regular": trapezoid.is_regular,
        "the orness of ramp(a, b)": ramp.orness,
    }
    compare("Questions about a family", families, memory=False)

    common = rng.standard_normal(100_000)
    table = {f"v{i}": common + rng.standard_normal(len(common)) * (i + 1) / 4 for i in range(8)}
    compare(
        "Summaries of 100,000 rows, with 8 variables of 3 terms",
        {f"max_qualifiers={k}": partial(fq.summarize, table, max_qualifiers=k) for k in (1, 2, 3)},
        repeats=3,
    )

    runs = 100
    tables = (dict(enumerate(rng.random((8, 60)))) for _ in range(runs))
    fooled = sum(
        bool(fq.summarize(noise, quantifiers=["few", "most"], significance=0.05)) for noise in tables
    )
    print(f"Of {runs} tables of 60 x 8 random numbers, {fooled} have a summary at significance=0.05")
