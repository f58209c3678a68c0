"""What the encoder gains, from no labels to many, as the tables of docs/results/meaning.md."""

from __future__ import annotations

import warnings

import numpy as np

from benchmarks import corpora
from benchmarks.encoding import minilm
from benchmarks.harness import print_rows
from textcat import TextCategorizer, TextcatWarning

_BANKING = corpora.DATA / "banking77" / "categories.txt"


def run() -> None:
    if corpora.at_hand():
        with warnings.catch_warnings(action="ignore", category=TextcatWarning):
            few_labels()
            no_examples()
            many_labels()
        minilm().keep()


def _row(title: str, training: tuple, test: corpora.Labelled, *, plain: bool = True, **settings) -> list[str]:
    words = TextCategorizer(**settings).fit(*training).score(*test) if plain else None
    model = TextCategorizer(encoder=minilm(), **settings).fit(*training)
    figures = model.evaluate(*test)
    shares = ", ".join(f"{name} {share:.2f}" for name, share in model.report_.sources.items())
    row = [
        title,
        "" if words is None else f"{words:.3f}",
        f"{figures.micro_f1:.4f}",
        f"{figures.macro_f1:.3f}",
        shares,
    ]
    print(*row, sep=" | ", flush=True)
    return row


def _print(title: str, rows: list[list[str]]) -> None:
    print_rows(title, ["", "no encoder", "minilm", "its macro-F1", "Shapley values"], rows)


def few_labels() -> None:
    everything, test = corpora.real("banking77", "train"), corpora.real("banking77", "test")
    five, texts = corpora.real("banking77", "train-5"), everything[0]
    nlupp = corpora.real("nlupp-banking", "train"), corpora.real("nlupp-banking", "test")
    rows = [
        _row("banking77, names alone", ([], None), test, categories=_BANKING),
        _row("banking77, names and unlabelled texts", (texts, None), test, categories=_BANKING),
        _row("banking77, 5 each", five, test),
        _row(
            "banking77, 5 each and unlabelled texts",
            (five[0] + texts, five[1] + [None] * len(texts)),
            test,
            plain=False,
        ),
        _row("banking77, 10 each", corpora.real("banking77", "train-10"), test),
        _row("banking77, all", everything, test),
        _row("nlupp-banking", *nlupp),
        _row(
            "nlupp-banking, with descriptions",
            *nlupp,
            categories=corpora.DATA / "nlupp-banking" / "categories.csv",
        ),
    ]
    _print("Micro-F1 with few labels", rows)


def no_examples() -> None:
    """Ten listed categories have no training text."""
    (texts, labels), (new, true) = corpora.real("banking77", "train-10"), corpora.real("banking77", "test")
    absent = set(np.random.default_rng(0).choice(sorted({name for (name,) in labels}), 10, replace=False))
    kept = [row for row in zip(texts, labels, strict=True) if row[1][0] not in absent]
    model = TextCategorizer(encoder=minilm(), categories=_BANKING).fit(*zip(*kept, strict=True))
    right = np.array([ours == theirs for ours, theirs in zip(model.predict(new), true, strict=True)])
    unseen = np.array([name in absent for (name,) in true])
    print(f"\nRight, of ten categories with no example: {right[unseen].mean():.3f}")
    print(f"Right, of the others: {right[~unseen].mean():.3f}")


def many_labels() -> None:
    splits = ((name, corpora.real(name, "train"), corpora.real(name, "test")) for name in corpora.NAMES)
    _print("Micro-F1 with many labels", [_row(*each, plain=False) for each in splits])
