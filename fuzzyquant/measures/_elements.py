"""The elements of a universe: their names, their subsets, and data labelled with them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from fuzzyquant._arrays import BoolArray
from fuzzyquant._notation import abridged
from fuzzyquant._tables import Names as Names
from fuzzyquant._tables import aligned, labels_of

Element: TypeAlias = int | str
Subset: TypeAlias = frozenset[Element]


def read_names(names: Iterable[str] | None, n: int | None = None) -> Names:
    if names is None:
        return None
    if isinstance(names, str | set | frozenset):
        raise ValueError(f"names must be a list of strings, one for each element in order, not {names!r}.")
    listed = tuple(names)
    for name in listed:
        if not isinstance(name, str):
            raise ValueError(f"names must be strings, since a number stands for an index; found {name!r}.")
    if n is not None and len(listed) != n:
        raise ValueError(f"There are {len(listed)} names for {n} elements.")
    if repeated := [name for name, count in Counter(listed).items() if count > 1]:
        raise ValueError(f"names must differ, but {repeated[0]!r} is repeated.")
    if "" in listed:
        raise ValueError(f"names[{listed.index('')}] is empty.")
    return tuple(map(str, listed))


def read_universe(n: int | None, names: Iterable[str] | None) -> tuple[int, Names]:
    """Return the size and names of a universe that is given by either."""
    listed = read_names(names, n)
    if n is None:
        if listed is None:
            raise ValueError(
                "Say what the elements are, with n= (how many) or names= (what they are called)."
            )
        n = len(listed)
    if not _is_index(n) or n < 1:
        raise ValueError(f"n is {n!r}, but a measure needs a whole number of elements, at least 1.")
    return int(n), listed


def _is_index(element: object) -> bool:
    return isinstance(element, Integral) and not isinstance(element, bool)


def members(subset: Any) -> list[Any]:
    """List a subset's elements. A lone name or index is a subset of one, never a row of letters."""
    if isinstance(subset, str):
        return [subset] if subset else []
    if not isinstance(subset, Iterable):
        return [subset]
    return sorted(subset, key=str) if isinstance(subset, Set) else list(subset)


def indices_of(subset: Any, n: int, names: Names) -> tuple[int, ...]:
    found = set()
    for element in members(subset):
        if _is_index(element) and 0 <= element < n:
            found.add(int(element))
        elif isinstance(element, str) and names and element in names:
            found.add(names.index(element))
        elif isinstance(element, bool | np.bool_):
            raise ValueError(
                "A subset holds indices or names. For a Boolean mask, call the measure: m(mask)."
            )
        else:
            known = f" or the names {abridged(names)}" if names else ""
            raise ValueError(f"There is no element {element!r}: use the indices 0 to {n - 1}{known}.")
    return tuple(sorted(found))


def bits(bitmask: int) -> tuple[int, ...]:
    bitmask = int(bitmask)
    return tuple(i for i in range(bitmask.bit_length()) if bitmask >> i & 1)


def masks_of(bitmasks: Any, n: int) -> BoolArray:
    return np.asarray(np.asarray(bitmasks)[..., None] >> np.arange(n) & 1, dtype=bool)


def as_subset(indices: Iterable[int], names: Names) -> Subset:
    return frozenset(names[i] if names else int(i) for i in indices)


def show_subset(indices: Iterable[int], names: Names) -> str:
    listed = [names[i] if names else int(i) for i in indices]
    return f"{{{abridged(listed)}}}" if listed else "∅"


def read_subsets(
    mapping: Mapping[Any, Any], n: int | None, names: Iterable[str] | None
) -> tuple[dict[tuple[int, ...], Any], int, Names]:
    """Key a mapping by sorted indices, and find the universe where it is not given."""
    if not isinstance(mapping, Mapping):
        raise ValueError(
            f"Expected a mapping from subsets to numbers, such as {{('a', 'b'): 0.5}}, "
            f"not a {type(mapping).__name__}."
        )
    if names is None:
        keys = [members(key) for key in mapping]
        seen = list(dict.fromkeys(element for key in keys for element in key))
        if not seen and n is None:
            raise ValueError("The mapping names no element.")
        if seen and all(isinstance(element, str) for element in seen):
            singletons = list(dict.fromkeys(key[0] for key in keys if len(key) == 1))
            names = singletons if len(singletons) == len(seen) else seen
        elif not all(map(_is_index, seen)):
            raise ValueError(f"Subsets must hold only names or only indices; found {abridged(seen)}.")
        elif n is None:
            n = max(max(seen) + 1, 1)
    n, listed = read_universe(n, names)
    keyed: dict[tuple[int, ...], Any] = {}
    for key, value in mapping.items():
        if (subset := indices_of(key, n, listed)) in keyed:
            raise ValueError(f"The subset {show_subset(subset, listed)} is given twice.")
        keyed[subset] = value
    return keyed, n, listed


def per_element(
    data: Any, names: Iterable[str] | None, *, name: str, select: bool = False
) -> tuple[Any, Names]:
    """Return one parameter for each element, with the names that are given or that label it."""
    labels = labels_of(data)
    if names is None and labels is not None and all(isinstance(label, str) for label in labels):
        names = labels
    listed = read_names(names)
    ordered = aligned(data, listed, name=name)
    if labels and listed and not select and len(labels) > len(listed):
        extra = [label for label in labels if label not in listed]
        raise ValueError(f"{name} has entries for {abridged(extra)}, which are not among the names.")
    return ordered, listed
