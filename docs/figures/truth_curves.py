"""Redraw the truth curves of the README and of the pages on thresholding.

Usage: python docs/figures/truth_curves.py
"""

from pathlib import Path

from textcat.plot import truth_curves
from textcat.thresholds import QuantifiedCut

IMAGES = Path(__file__).resolve().parents[1] / "images"
# Invented degrees for one news story.
DEGREES = {
    "grain": 0.95, "wheat": 0.8, "corn": 0.5, "ship": 0.3, "trade": 0.25, "sugar": 0.15, "crude": 0.1,
    "earn": 0.05,
}  # fmt: skip


def main() -> None:
    selection = QuantifiedCut().select(list(DEGREES.values()), classes=list(DEGREES))
    truth_curves(selection).figure.savefig(IMAGES / "truth-curves.png", dpi=110)


if __name__ == "__main__":
    main()
