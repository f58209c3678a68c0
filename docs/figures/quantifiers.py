"""Redraw the pictures of docs/guides/quantifiers.md and docs/mathematics/quantifiers.md.

Usage: python docs/figures/quantifiers.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import fuzzyquant as fq

IMAGES = Path(__file__).resolve().parents[1] / "images"
SHAPES = {
    "ramp": fq.ramp(2, 8),
    "step": fq.step(5),
    "triangle": fq.triangle(2, 5, 8),
    "trapezoid": fq.trapezoid(1, 4, 6, 8),
    "piecewise-linear": fq.piecewise_linear([(1, 0), (4, 0.3), (4, 0.7), (7, 1), (9, 0.5)]),
    "s-curve": fq.s_curve(2, 8),
    "gaussian": fq.gaussian(5, 1.5),
    "bell": fq.bell(5, 2, 3),
    "sigmoid": fq.sigmoid(5, 1.5),
}
NORMS = ["minimum", "product", "lukasiewicz", "hamacher", "einstein", "yager", "drastic", "nilpotent"]
NORMS += ["harmonic", "geometric"]


def save(ax, name):
    ax.figure.savefig(IMAGES / f"{name}.png", dpi=85)
    plt.close(ax.figure)


def main():
    for name, shape in SHAPES.items():
        _, ax = plt.subplots(figsize=(3, 1.5), layout="constrained")
        fq.plot.memberships(shape, within=(0, 10), ax=ax).get_legend().remove()
        ax.set(xlabel="", ylabel="")
        save(ax, f"shape-{name}")

    hedged = [hedge(fq.most) for hedge in (fq.very, fq.extremely, fq.somewhat, fq.intensify)]
    save(fq.plot.quantifiers(fq.most, hedged), "quantifiers-hedges")
    save(fq.plot.quantifiers(fq.few, fq.many, fq.most, fq.almost_all, fq.at_least(0.5)), "quantifiers-named")
    save(
        fq.plot.quantifiers(fq.most, fq.almost_all, fq.very(fq.most) & ~fq.almost_all), "quantifiers-composed"
    )
    save(fq.plot.proposition(fq.most, [1, 0.8, 0.7, 0.5, 0]), "quantifiers-proposition")

    figure, axes = plt.subplots(2, 5, figsize=(10, 4.2), layout="constrained", sharex=True, sharey=True)
    a = np.linspace(0, 1, 101)
    for ax, name in zip(axes.flat, NORMS, strict=True):
        filled = ax.contourf(a, a, fq.conjunction(name)(a[:, None], a), np.linspace(0, 1, 11))
        ax.set(title=str(fq.conjunction(name)), aspect="equal", xticks=[0, 1], yticks=[0, 1])
    figure.colorbar(filled, ax=axes, label="T(a, b)")
    save(ax, "quantifiers-norms")


if __name__ == "__main__":
    main()
