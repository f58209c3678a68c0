"""Redraw the pictures of docs/guides/truth-curves.md.

Usage: python docs/figures/curves.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import fuzzyquant as fq

IMAGES = Path(__file__).resolve().parents[1] / "images"
DEGREES = {"corn": 0.5, "grain": 0.95, "wheat": 0.8, "ship": 0.3, "trade": 0.25, "sugar": 0.15}
PAIRS = {
    "most": ("most", "most"),
    "strict coverage": ("almost all", "many"),
    "strict purity": ("many", "almost all"),
}


def main():
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3), layout="constrained")
    fq.plot.truth_curves(fq.truth_curves(DEGREES), ax=left)
    fq.plot.truth_curves({name: fq.truth_curves(DEGREES, *pair) for name, pair in PAIRS.items()}, ax=right)
    figure.savefig(IMAGES / "curves-compared.png", dpi=110)

    ax = fq.plot.rank_by_parameter(DEGREES, fq.power_quantifier, np.linspace(0.2, 6, 59))
    ax.set_xlabel("exponent")
    ax.figure.savefig(IMAGES / "curves-parameter.png", dpi=85)


if __name__ == "__main__":
    main()
