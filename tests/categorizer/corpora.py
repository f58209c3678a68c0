"""Made-up corpora whose right labels are known by construction."""

import json
import random
import re
import tempfile
import zlib
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np


def topics(n, *, categories=4, labels=(1, 2), own=4, common=6, seed=0, first=0):
    """Return texts with ``own`` words from each of their categories, and some that all texts share."""
    rng = random.Random(seed)
    texts, sets = [], []
    for _ in range(n):
        chosen = sorted(rng.sample(range(first, first + categories), rng.randint(*labels)))
        words = [f"w{category}x{rng.randrange(12)}" for category in chosen for _ in range(own)]
        words += [f"common{rng.randrange(60)}" for _ in range(common)]
        rng.shuffle(words)
        texts.append(" ".join(words))
        sets.append([f"c{category}" for category in chosen])
    return texts, sets


def write_jsonl(path, texts, labels, ids=None):
    rows = [{"text": text, "labels": names} for text, names in zip(texts, labels, strict=True)]
    for row, key in zip(rows, ids or (), strict=False):
        row["id"] = key
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def saved(model):
    """Return the bytes of a model's file, less the names of the columns that it read."""
    model = copy(model)
    model._model = replace(model._model, reading={})
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model"))
        return path.read_bytes()


class Thesaurus:
    """A made-up encoder, to which every word "w3…" and the name "topic3" mean the same."""

    def __init__(self, seed=0):
        self.seed, self.seen = seed, []

    def __sklearn_clone__(self):
        return self

    def encode(self, texts):
        self.seen += texts
        return np.array([sum(map(self._vector, text.split()), np.zeros(32)) for text in texts])

    def _vector(self, word):
        meaning = re.match(r"(?:w|topic)(\d+)", word)
        rng = np.random.default_rng([self.seed, zlib.crc32((meaning[1] if meaning else word).encode())])
        return rng.normal(size=32) * (1 if meaning else 0.3)


def synonyms(n, *, categories=6, seed=0):
    """Return texts of one label each, whose telling words never come twice."""
    rng = random.Random(seed)
    labels = [place % categories for place in range(n)]
    texts = [
        f"w{label}x{rng.getrandbits(40):x} " + " ".join(f"common{rng.randrange(60)}" for _ in range(3))
        for label in labels
    ]
    return texts, [[f"topic{label}"] for label in labels]
