"""Test-set figures of each scorer and each peer, as the tables of docs/results/accuracy.md."""

from __future__ import annotations

import sys
from collections import Counter

from benchmarks import corpora, peers
from benchmarks.harness import print_rows
from textcat import TextCategorizer
from textcat.evaluation import Metrics, score_labels
from textcat.evaluation.reuters import read_reuters

_OURS = {
    "`gaussian`": {"scorer": "gaussian"},
    "`product`": {"scorer": "product"},
    "`correlation`": {"scorer": "correlation"},
    "`linear`": {"scorer": "linear"},
    "`auto` (default)": {},
    "`auto`, `--optimize macro`": {"optimize": "macro"},
}


def run() -> None:
    if not corpora.at_hand():
        return
    cells: dict[str, list[str]] = {}
    for name in corpora.NAMES:
        training, (texts, true) = corpora.real(name, "train"), corpora.real(name, "test")
        classes = {label for labels in training[1] for label in labels}
        for title, peer in peers.installed().items():
            predicted = peer(*training).predict(texts)
            cells.setdefault(title, []).append(_cell(score_labels(true, predicted, classes=classes)))
        print(f"{name}: the peers are done", file=sys.stderr)
        for title, settings in _OURS.items():
            model = TextCategorizer(**settings).fit(*training)
            figures = model.evaluate(texts, true)
            cells.setdefault(title, []).append(_cell(figures))
            print(name, title, _cell(figures), model.report_.scorer, model.report_.cut, file=sys.stderr)
    print_rows(
        "Micro / macro / example F1", ["", *corpora.NAMES], [[title, *row] for title, row in cells.items()]
    )
    _whole_split()


def _cell(figures: Metrics) -> str:
    return " / ".join(
        f"{value:.3f}"[1:] for value in (figures.micro_f1, figures.macro_f1, figures.example_f1)
    )


def _whole_split() -> None:
    stories = list(read_reuters(corpora.DATA / "reuters21578"))
    training, test = ([story for story in stories if story.split == split] for split in ("train", "test"))
    top = {name for name, _ in Counter(name for story in training for name in story.topics).most_common(10)}
    sets = [
        ([story.text for story in part], [top & set(story.topics) for story in part])
        for part in (training, test)
    ]
    figures = TextCategorizer().fit(*sets[0]).evaluate(*sets[1])
    print(
        f"\nTop ten topics, all {len(training):,} and {len(test):,} ModApte stories, auto: {_cell(figures)}"
    )
