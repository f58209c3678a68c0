"""The trained sources that read an encoder's vectors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textcat._sources.documents import Documents, Features
from textcat._sources.protocol import Account
from textcat._util.archive import check_range, shaped
from textcat._util.checks import number, whole
from textcat._util.types import FloatArray, State, Vectors
from textcat.errors import TextcatError

_BLOCK_ROWS = 256
# A product's last bits vary with the size of the batch, and must not reach a prediction.
_DECIMALS = 8
_MOST_WORDS_EXPLAINED = 32


@dataclass(frozen=True, eq=False)
class VectorSource(ABC):
    """Scores a text by its cosines with some stored vectors."""

    anchors: NDArray[Any]

    @cached_property
    def _columns(self) -> FloatArray:
        return self.anchors.T.astype(np.float64)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    @abstractmethod
    def _from_cosines(self, cosines: FloatArray) -> FloatArray: ...

    def cosines(self, vectors: Vectors, n_anchors: int | None = None) -> Any:
        """Yield the cosines of successive blocks of rows with the leading anchors."""
        if not len(vectors):
            yield np.zeros((0, len(self.anchors[:n_anchors])))
        elif vectors.shape[1] != self.anchors.shape[1]:
            raise TextcatError(
                f"The encoder gives {vectors.shape[1]} numbers for a text, but gave {self.anchors.shape[1]} "
                "in training."
            )
        for start in range(0, len(vectors), _BLOCK_ROWS):
            yield vectors[start : start + _BLOCK_ROWS] @ self._columns[:, :n_anchors]

    def scores(self, documents: Features) -> FloatArray:
        blocks = [self._from_cosines(block) for block in self.cosines(documents.vectors)]
        return np.asarray(np.concatenate(blocks).round(_DECIMALS))

    def accounts(self, document: Documents, columns: Sequence[int]) -> list[Account]:
        """Credit each word with what the score loses when it is left out; the intercept is the rest."""
        words = document.texts[0].split()
        names = [word.strip(".,;:!?\"'()").lower() or word for word in words]
        shown = list(dict.fromkeys(names))[:_MOST_WORDS_EXPLAINED]
        shorter = [
            " ".join(word for word, name in zip(words, names, strict=True) if name != each) for each in shown
        ]
        whole_text = self.scores(document)[0]
        losses = whole_text - self.scores(replace(document, texts=shorter))
        return [
            Account(
                float(whole_text[at] - losses[:, at].sum()),
                list(zip(shown, losses[:, at].tolist(), strict=True)),
            )
            for at in columns
        ]


@dataclass(frozen=True, eq=False)
class Directions(VectorSource):
    """The cosine with a vector for each category."""

    def _from_cosines(self, cosines: FloatArray) -> FloatArray:
        return cosines

    def to_state(self) -> State:
        return {"kind": "directions", "anchors": self.anchors}

    @classmethod
    def from_state(cls, state: State, shape: tuple[int, int]) -> Self:
        return cls(_anchors(state, shape[0]))


@dataclass(frozen=True, eq=False)
class KernelWeights(VectorSource):
    """A weighted sum of the kernel exp(sharpness · (cosine - 1)) over the training texts' vectors."""

    sharpness: float
    #: Of shape (anchors, categories).
    weights: NDArray[np.float32]
    intercepts: FloatArray
    #: How many of the anchors, which come first, are names and labelled texts.
    labelled: int

    @cached_property
    def _wide(self) -> FloatArray:
        return self.weights.astype(np.float64)

    def _from_cosines(self, cosines: FloatArray) -> FloatArray:
        return np.asarray(kernel(cosines, self.sharpness) @ self._wide + self.intercepts)

    def to_state(self) -> State:
        return {"kind": "kernel", **self.__getstate__()}

    @classmethod
    def from_state(cls, state: State, shape: tuple[int, int]) -> Self:
        n = len(state["anchors"])
        weights = shaped(state, "weights", (n, shape[0]), np.float32)
        intercepts = shaped(state, "intercepts", shape[:1], np.float64)
        check_range(weights, intercepts)
        sharpness = number("sharpness", state["sharpness"], 0, 1e6)
        return cls(
            _anchors(state, n), sharpness, weights, intercepts, whole("labelled", state["labelled"], 1, n)
        )


def kernel(cosines: NDArray[Any], sharpness: float) -> Any:
    """Turn cosines into the kernel, in place."""
    cosines -= 1
    # Rounding can put a cosine above 1.
    np.minimum(cosines, 0, out=cosines)
    cosines *= sharpness
    return np.exp(cosines, out=cosines)


def _anchors(state: State, n: int) -> NDArray[Any]:
    anchors = shaped(state, "anchors", (n, state["anchors"].shape[-1]), state["anchors"].dtype.type)
    if anchors.dtype.kind != "f" or np.abs(anchors).max() > 1:
        raise ValueError("a stored vector is not of unit length")
    return anchors
