"""Made-up corpora whose right labels are known by construction."""

import json
import random
import tempfile
from copy import copy
from dataclasses import replace
from pathlib import Path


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
