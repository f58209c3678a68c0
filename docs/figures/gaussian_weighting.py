"""Redraw the pictures of docs/mathematics/gaussian-weighting.md, and print its table of tokenizations.

Usage: python docs/figures/gaussian_weighting.py [REUTERS_FOLDER_OR_ARCHIVE]
"""

import sys
from pathlib import Path

import numpy as np

from textcat._experiments.figures import paper_figures
from textcat._experiments.reproduction import NEWSWIRE_WORDS, STOP_WORDS, TOKEN, reproduce
from textcat._text.stop_words import ENGLISH
from textcat.evaluation.reuters import read_reuters

DOCS = Path(__file__).resolve().parents[1]
TOKENIZATIONS = {
    "as in the command": (TOKEN, STOP_WORDS),
    "textcat's own stop list": (TOKEN, ENGLISH | NEWSWIRE_WORDS),
    "U.S. as a token": (rf"(?:[a-z]\.){{2,}}|{TOKEN}", STOP_WORDS),
}


def main(data: Path) -> None:
    stories = read_reuters(data)
    reports = {
        name: reproduce(stories, token=token, stop_words=stop_words).report()
        for name, (token, stop_words) in TOKENIZATIONS.items()
    }
    figures = paper_figures(reports["as in the command"])
    for number in (1, 3):
        figures[number - 1].savefig(DOCS / "images" / f"gaussian-weighting-{number}.png", dpi=85)
    for name, report in reports.items():
        exact = sum(np.equal(row["measured"], row["paper"]).sum() for row in report["table_3"].values())
        table = report["table_5"]
        print(f"{name}: {exact} cells of Table 3 exact")
        for normalize in ("sum", "cosine"):
            f1 = np.array(table["single_label"][normalize]["micro_f1"])
            gap = np.abs(f1 - table["paper"]["micro_f1"]).max()
            print(f"  {normalize}: micro-F1 {f1[1]:.3f} at ThresP 0.1; largest gap to Table 5 {gap:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS.parents[1] / "shared" / "data" / "reuters21578")
