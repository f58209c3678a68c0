"""The categories that a model can give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from textcat._util.types import Sparse


@dataclass(frozen=True)
class Categories:
    """Sorted names, whose places are the columns of every matrix of labels and scores."""

    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def array(self) -> NDArray[Any]:
        return np.array(self.names, dtype=object)

    @cached_property
    def column(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @property
    def texts(self) -> list[str]:
        """What each category says of itself. A name such as "C04" or "7" is a code, which says nothing."""
        return [name if sum(map(str.isalpha, name)) > 1 else "" for name in self.names]

    def indicator(self, labels: Sequence[Sequence[str]]) -> Sparse:
        """Return the Boolean (documents, categories) matrix of label sets that hold only known names."""
        columns = np.fromiter(map(self.column.__getitem__, chain.from_iterable(labels)), dtype=np.int32)
        starts = np.cumsum([0, *map(len, labels)], dtype=np.int32)
        return csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(labels), len(self)))
