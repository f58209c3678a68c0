"""The minilm encoder with a memory, so that many trainings encode each text only once."""

from __future__ import annotations

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np

from textcat._text.encoder import Encoder


class Remembering:
    """``BENCHMARK_VECTORS`` may name an .npz file that keeps the vectors from one run to the next."""

    def __init__(self) -> None:
        self._encoder, self._known = Encoder.of("minilm"), {}
        self._encoder.threads = os.cpu_count() or 1
        self._path = os.environ.get("BENCHMARK_VECTORS")
        if self._path and Path(self._path).exists():
            stored = np.load(self._path)
            self._known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def encode(self, texts: list[str]) -> np.ndarray:
        keys = [hashlib.sha1(text.encode()).hexdigest() for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            self._known.update(zip(new, self._encoder(list(new.values())), strict=True))
        return np.array([self._known[key] for key in keys])

    def keep(self) -> None:
        if self._path:
            np.savez(self._path, keys=list(self._known), vectors=list(self._known.values()))


minilm = cache(Remembering)
