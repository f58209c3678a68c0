"""Integrals and transforms, against plain numpy and, where it is installed, pyfmtools."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fuzzyquant as fq
from benchmarks.harness import compare
from fuzzyquant._arrays import FloatArray

try:
    import pyfmtools
except ImportError:
    pyfmtools = None


def plain_chain(x: FloatArray, table: FloatArray) -> tuple[FloatArray, FloatArray]:
    order = np.argsort(-x, axis=1)
    return np.take_along_axis(x, order, axis=1), table[np.cumsum(1 << order, axis=1)]


def plain_sugeno(x: FloatArray, table: FloatArray) -> FloatArray:
    return np.minimum(*plain_chain(x, table)).max(axis=1)


def plain_choquet(x: FloatArray, table: FloatArray) -> FloatArray:
    descending, chain = plain_chain(x, table)
    return np.einsum("ij,ij->i", descending, np.diff(chain, axis=1, prepend=0))


def plain_mobius(table: FloatArray) -> FloatArray:
    terms = table.copy()
    for i in range(len(table).bit_length() - 1):
        halves = terms.reshape(-1, 2, 1 << i)
        halves[:, 1] -= halves[:, 0]
    return terms


def plain_shapley(table: FloatArray) -> FloatArray:
    n = len(table).bit_length() - 1
    chances = np.array([1 / (n * math.comb(n - 1, size)) for size in range(n)])
    weights = chances[np.bitwise_count(np.arange(len(table) // 2))]
    halves = (table.reshape(-1, 2, 1 << i) for i in range(n))
    return np.array([(each[:, 1] - each[:, 0]).ravel() @ weights for each in halves])


def random_measure(n: int, rng: np.random.Generator) -> fq.TableMeasure:
    table = np.sqrt(fq.zeta_transform([0, *rng.random((1 << n) - 1)]))
    return fq.TableMeasure(table / table[-1])


def race(title: str, rivals: dict[str, Callable[[], Any]], repeats: int) -> None:
    """Time the rivals, once they are seen to agree."""
    first, *others = (work() for work in rivals.values())
    for result in others:
        np.testing.assert_allclose(result, first, atol=1e-8)
    compare(title, rivals, repeats=repeats)


def peer(function: str, table: FloatArray, rows: FloatArray | None = None) -> dict[str, Callable[[], Any]]:
    """Return pyfmtools' routes to a result, with its set-up left out of the time."""
    if pyfmtools is None:
        return {}
    env, wrapped = pyfmtools.fm_init(len(table).bit_length() - 1), getattr(pyfmtools, function)
    if rows is None:
        return {"pyfmtools": partial(wrapped, table, env)}
    raw, width = getattr(pyfmtools.fm, f"py_{function}"), rows.shape[1]
    x, values = (pyfmtools.ffi.from_buffer("double[]", array) for array in (rows, table))
    return {
        "pyfmtools": lambda: [wrapped(row, table, env) for row in rows],
        "pyfmtools, its C functions directly": lambda: [
            raw(x + start, values, env) for start in range(0, rows.size, width)
        ],
    }


def integrals(rng: np.random.Generator) -> None:
    m, x = random_measure(8, rng), rng.random((100_000, 8))
    table = m.to_table()
    for name, plain, ours in ("Sugeno", plain_sugeno, fq.sugeno), ("Choquet", plain_choquet, fq.choquet):
        rivals = {"plain numpy, no checks": partial(plain, x, table), "fuzzyquant": partial(ours, x, m)}
        race(f"{name} integral, 100,000 x 8 (target: 2 x)", rivals | peer(name, table, x), 7)


def transforms(rng: np.random.Generator) -> None:
    # pyfmtools' Möbius transform takes seconds at 16 elements, so it runs only at 14.
    for n in (14, 20) if pyfmtools else (20,):
        table = random_measure(n, rng).to_table()
        rivals = {
            "plain numpy": partial(plain_mobius, table),
            "fuzzyquant": partial(fq.mobius_transform, table),
        }
        rivals |= peer("Mobius", table) if n == 14 else {}
        race(f"Möbius transform, n = {n}" + " (target: 1 x)" * (n == 20), rivals, 9 if n == 20 else 3)
    rivals = {"plain numpy": partial(plain_shapley, table), "fuzzyquant": fq.TableMeasure(table).shapley}
    race("Shapley values, n = 20 (target: 1 x)", rivals | peer("Shapley", table), 9)


def a_measure_for_each_row(rng: np.random.Generator) -> None:
    for n in 1250, 5000:
        x, weights = rng.random((2, 1000, n))
        weights *= np.geomspace(0.1 / n, 1, 1000)[:, None]
        builders = {"quantified": partial(fq.QuantifiedMeasure, fq.most), "λ": fq.LambdaMeasure}
        rivals = {"np.argsort alone": partial(np.argsort, x)} | {
            f"build {name}, {integral.__name__}": lambda f=integral, b=build, x=x, w=weights: f(x, b(w))
            for name, build in builders.items()
            for integral in (fq.sugeno, fq.choquet)
        }
        compare(
            f"1,000 x {n:,}, a measure for each row ({2 * x.nbytes / 1e6:.0f} MB of input)", rivals, repeats=3
        )


def run() -> None:
    for part in integrals, transforms, a_measure_for_each_row:
        part(np.random.default_rng(0))
    if pyfmtools is None:
        print("\npyfmtools is not installed, and was left out.")


if __name__ == "__main__":
    run()
