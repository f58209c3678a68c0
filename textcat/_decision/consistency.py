"""Keep label sets possible: a child with its parent, and one label of a group at most."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textcat._cuts.selection import Selection, with_mask
from textcat._io.categories import Categories
from textcat._util.types import BoolArray, FloatArray, IntArray, Sparse, State


@dataclass(frozen=True, eq=False)
class Consistency:
    """The categories' own rules, and two that every training document obeyed."""

    categories: Categories
    #: The groups that always had a label.
    required: list[str]
    #: Where a document always had one category and its ancestors: the categories that it can be.
    ends: list[str]

    @classmethod
    def learn(cls, categories: Categories, label_sets: Iterable[tuple[str, ...]]) -> Self | None:
        if not categories.parents and not categories.groups:
            return None
        sets, parents, groups = set(label_sets), categories.parents, categories.groups
        always = {group for name, group in groups.items() if sets or name not in parents}
        for labels in sets:
            always &= set(map(groups.get, labels))
        deepest = [set(labels) - set(map(parents.get, labels)) for labels in sets]
        ends = set(categories.names).difference(parents.values()).union(*deepest)
        single = bool(parents) and (max(map(len, deepest)) <= 1 if sets else len(always) <= 1)
        return cls(categories, sorted(always), sorted(ends) if single else [])

    @cached_property
    def _members(self) -> dict[str, IntArray]:
        members: dict[str, list[int]] = {}
        for name, group in self.categories.groups.items():
            members.setdefault(group, []).append(self.categories.column[name])
        return {group: np.sort(columns) for group, columns in members.items()}

    def apply(self, selection: Selection, degrees: FloatArray) -> Selection:
        return with_mask(selection, self._mask(selection.mask, degrees), degrees)

    def _mask(self, chosen: BoolArray, degrees: FloatArray) -> BoolArray:
        """Return the nearest possible label sets. A text that got no label keeps none."""
        some, lineages = np.asarray(chosen.any(axis=1)), self.categories.lineages
        if self.ends:
            return np.asarray(lineages[self._best_end(degrees)].toarray() & some[:, None])
        mask: BoolArray = chosen @ lineages
        wrong = np.zeros(len(mask), dtype=bool)
        for group, members in self._members.items():
            given = mask[:, members].sum(axis=1)
            wrong |= (given > 1) | ((given == 0) & some & (group in self.required))
        for row in np.flatnonzero(wrong):
            mask[row] = self._mended(chosen[row], degrees[row], lineages)
        return mask

    def _best_end(self, degrees: FloatArray) -> IntArray:
        """A parent is the end only so far as it applies and its best child does not."""
        column, best_child = self.categories.column, np.zeros_like(degrees)
        for child, parent in self.categories.parents.items():
            at = column[parent]
            best_child[:, at] = np.maximum(best_child[:, at], degrees[:, column[child]])
        ends = np.array([column[name] for name in self.ends])
        return np.asarray(ends[(degrees - best_child)[:, ends].argmax(axis=1)])

    def _mended(self, chosen: BoolArray, degrees: FloatArray, lineages: Sparse) -> BoolArray:
        """Take the chosen labels best first, each with its ancestors, unless a group already has another."""
        names, groups = self.categories.names, self.categories.groups
        mask, taken = np.zeros_like(chosen), dict[str, int]()
        for columns in (np.flatnonzero(chosen), *map(self._members.__getitem__, self.required)):
            for column in columns[np.argsort(-degrees[columns], kind="stable")]:
                lineage = lineages.indices[lineages.indptr[column] : lineages.indptr[column + 1]]
                claims = {groups[names[at]]: at for at in lineage if names[at] in groups}
                if all(taken.get(group, at) == at for group, at in claims.items()):
                    mask[lineage] = True
                    taken |= claims
        return mask

    def to_state(self) -> State:
        return {"required": self.required, "ends": self.ends}

    @classmethod
    def from_state(cls, state: State | None, categories: Categories) -> Self | None:
        if state is None:
            return None
        required, ends = list(state["required"]), list(state["ends"])
        if not set(required) <= set(categories.groups.values()) or not set(ends) <= set(categories.names):
            raise ValueError("the rules name a group or a category that there is not")
        return cls(categories, required, ends)
