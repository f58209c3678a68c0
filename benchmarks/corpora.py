"""The real corpora, where they are at hand, and made-up ones of any size."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import textcat

NAMES = ("reuters-10", "reuters-90", "ohsumed", "goemotions", "cooking")
DATA = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
Labelled = tuple[list[str], list[list[str]]]


def at_hand() -> bool:
    if not DATA.is_dir():
        print(f"\nNo real corpora in {DATA}. BENCHMARK_DATA names another folder.")
    return DATA.is_dir()


def real(name: str, split: str) -> Labelled:
    corpus = textcat.read_corpus(DATA / name / f"{split}.jsonl.gz")
    return corpus.texts, [labels or [] for labels in corpus.labels]


def made_up(n: int, categories: int, seed: int = 0) -> Iterator[tuple[str, list[str]]]:
    """Yield texts of 100 words from a Zipfian 50,000, with one to three labels that lend a tenth of them."""
    rng = np.random.default_rng(seed)
    words = np.array([np.base_repr(k + 1300, 36).lower() for k in range(50_000)], dtype=object)
    for start in range(0, n, 10_000):
        size = min(10_000, n - start)
        labels = (categories * rng.random((size, 3)) ** 2).astype(int)
        labels = np.where(rng.random((size, 3)) < 0.7, labels[:, :1], labels)
        picks = (len(words) ** rng.random((size, 100))).astype(int) - 1
        picks[:, :90:10] = (1000 + 9 * labels.repeat(3, axis=1) + rng.integers(0, 20, (size, 9))) % len(words)
        for row, chosen in zip(words[picks].tolist(), labels.tolist(), strict=True):
            yield " ".join(row), [f"c{label}" for label in sorted(set(chosen))]


def subjects(n: int, categories: int, seed: int = 0) -> Labelled:
    """Return texts of 200 words, as a library's catalogue has: five labels each, of Zipfian frequencies.

    Every label is used, as far as there is room. Each has 12 words, and lends a text 6 of them.
    """
    rng = np.random.default_rng(seed)
    words = np.array([np.base_repr(k + 50_000, 36).lower() for k in range(50_000)], dtype=object)
    labels = ((categories + 1) ** rng.random(5 * n)).astype(int) - 1
    labels[:categories] = np.arange(categories)[: len(labels)]
    labels = rng.permutation(labels).reshape(n, 5)
    picks = (len(words) ** rng.random((n, 200))).astype(int) - 1
    own = np.random.default_rng(0).integers(300, len(words), (categories, 12))
    picks[:, :30] = own[labels.repeat(6, axis=1), rng.integers(0, 12, (n, 30))]
    texts = [" ".join(row) for row in words[rng.permuted(picks, axis=1)].tolist()]
    return texts, [[f"c{label}" for label in sorted(set(row))] for row in labels.tolist()]
