"""The categories that a model can give."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from textcat._util.limits import MAX_NESTING
from textcat._util.types import Sparse

# An encoder reads "card_arrival" and "card-arrival" worse than "card arrival".
_JOINTS = re.compile(r"[_-]+")


@dataclass(frozen=True, repr=False)
class Categories:
    """Sorted names, whose places are the columns of every matrix of labels and scores."""

    names: list[str]
    descriptions: dict[str, str] = field(default_factory=dict)
    #: A category never comes without its parent.
    parents: dict[str, str] = field(default_factory=dict)
    #: A text gets one category of a group at most.
    groups: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for details in (self.descriptions, self.parents, self.groups):
            if not all(name in self.column and isinstance(value, str) for name, value in details.items()):
                raise ValueError("a detail belongs to no category")
        for name in self.parents:
            groups = [self.groups[each] for each in self.lineage(name) if each in self.groups]
            if len(set(groups)) < len(groups):
                raise ValueError(f"{name!r} could never be given, since it brings two labels of one group")

    def __repr__(self) -> str:
        return f"<{len(self):,} listed categories>"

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
        names = [name if sum(map(str.isalpha, name)) > 1 else "" for name in self.names]
        parts = zip(names, map(self.descriptions.get, self.names), strict=True)
        return [": ".join(filter(None, (_JOINTS.sub(" ", name), about))) for name, about in parts]

    def including(self, names: Iterable[str]) -> Categories:
        return replace(self, names=sorted({*self.names, *names}))

    def lineage(self, name: str) -> list[str]:
        """Return the name, its parent, and so on upwards."""
        found = [name]
        while (parent := self.parents.get(found[-1])) is not None:
            if parent in found:
                raise ValueError(f"{parent!r} is its own ancestor")
            if parent not in self.column or len(found) > MAX_NESTING:
                raise ValueError(f"{name!r} has an unknown ancestor, or more than {MAX_NESTING}")
            found.append(parent)
        return found

    def closed(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """Return sorted labels with their ancestors."""
        if not self.parents:
            return labels
        return tuple(sorted({each for name in labels for each in self.lineage(name)}))

    @cached_property
    def lineages(self) -> Sparse:
        """A row for each category, which holds it and its ancestors."""
        return self.indicator([self.closed((name,)) for name in self.names])

    def indicator(self, labels: Sequence[Sequence[str]]) -> Sparse:
        """Return the Boolean (documents, categories) matrix of label sets that hold only known names."""
        columns = np.fromiter(map(self.column.__getitem__, chain.from_iterable(labels)), dtype=np.int32)
        starts = np.cumsum([0, *map(len, labels)], dtype=np.int32)
        return csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(labels), len(self)))
