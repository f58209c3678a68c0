"""The one way in which labelled data is matched: pandas, polars and Arrow tables, and mappings.

Columns are the elements, and go by name. Rows go by a pandas index. Data with no labels goes by position.
"""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from fuzzyquant._arrays import unmasked
from fuzzyquant._notation import abridged

Names: TypeAlias = tuple[str, ...] | None


def _fields_of(data: Any) -> list[Any]:
    """Return the column names of an Arrow table or a record array, which give one column at a time."""
    if isinstance(data, np.ndarray | np.void):
        return list(data.dtype.names or ())
    return list(data.column_names) if hasattr(type(data), "column_names") else []


def labels_of(data: Any) -> list[Any] | None:
    """Return the labels of a mapping, a Series or a data frame's columns, where they are names."""
    if (labels := column_names(data)) is None:
        return None
    return labels if isinstance(data, Mapping) or any(isinstance(label, str) for label in labels) else None


def aligned(data: Any, names: Names, *, name: str) -> Any:
    """Put labelled data in the order of the names. Other data is taken by position."""
    labels = labels_of(data)
    if labels is None:
        return data
    if names is not None:
        _places(labels, names, name=name, entry="column")
    if not isinstance(data, Mapping) and not _fields_of(data):
        return data if names is None else data[list(names)]
    if names is None and not all(isinstance(label, str) for label in labels):
        if set(labels) != set(range(len(labels))):
            raise ValueError(
                f"The keys of {name} must be names, or the indices 0 to {len(labels) - 1}. "
                f"Found: {abridged(labels)}."
            )
        labels = sorted(labels)
    return side_by_side([data[label] for label in names or labels], name=name)


def side_by_side(columns: Sequence[Any], *, name: str) -> Any:
    """Stack numbers, or arrays that broadcast together, along a new last axis."""
    if all(np.isscalar(column) for column in columns):
        return columns
    first = next((column for column in columns if row_labels(column) is not None), None)
    columns = [column if first is None else aligned_rows(column, first, name=name) for column in columns]
    try:
        return np.stack(np.broadcast_arrays(*map(unmasked, columns)), axis=-1)
    except ValueError:
        shapes = sorted({np.shape(column) for column in columns})
        raise ValueError(f"The entries of {name} have different shapes: {abridged(shapes)}.") from None


def _places(labels: Sequence[Any], wanted: Sequence[Any], *, name: str, entry: str) -> list[int]:
    """Return where each wanted label is, or say which are missing or ambiguous."""
    counts = Counter(labels)
    if missing := [label for label in wanted if label not in counts]:
        raise ValueError(f"{name} has nothing for {abridged(missing)}. Found: {abridged(labels)}.")
    if repeated := [label for label in dict.fromkeys(wanted) if counts[label] > 1]:
        raise ValueError(f"{name} has more than one {entry} for {abridged(repeated)}.")
    place = {label: i for i, label in enumerate(labels)}
    return [place[label] for label in wanted]


def _reordering(
    labels: list[Any] | None, wanted: list[Any] | None, name: str, *, keyed: bool = False
) -> list[int] | None:
    """Return the places that put one axis in the order of another, or None to go by position.

    `keyed` says that one of the two is a mapping, whose keys are always meant as labels.
    """
    if labels is None or wanted is None or labels == wanted:
        return None
    # pandas numbers what was never labelled, so 0, 1, 2, … count as labels only beside the same numbers.
    counted = list(range(len(labels)))
    if len(labels) == len(wanted) and counted in (labels, wanted) and set(labels) != set(wanted):
        return None
    # Columns p1, p2 beside their weights w1, w2 can only have been meant in their order.
    if not keyed and len(labels) == len(wanted) and set(labels).isdisjoint(wanted):
        warnings.warn(
            f"{name} is labelled {abridged(labels)}, and none of those is among {abridged(wanted)}, so it is "
            "matched by position. If that is meant, pass it with to_numpy().",
            stacklevel=2,
        )
        return None
    return _places(labels, wanted, name=name, entry="entry")


def column_names(table: Any) -> list[Any] | None:
    """Return the names of a table's columns, of whatever type, or None if it is no table."""
    if hasattr(type(table), "collect"):
        raise TypeError("The table is a lazy query. Call its collect() first.")
    if hasattr(table, "keys"):
        return list(table.keys())
    return _fields_of(table) or (list(table.columns) if hasattr(type(table), "columns") else None)


def row_labels(table: Any) -> list[Any] | None:
    """Return the index of a pandas Series or DataFrame. No other table labels its rows."""
    return table.index.tolist() if hasattr(type(table), "iloc") else None


def aligned_rows(data: Any, table: Any, *, name: str) -> Any:
    """Put what is given for each row (a Series, a DataFrame or a mapping) in the order of a table's rows."""
    wanted = row_labels(table)
    if isinstance(data, Mapping):
        if wanted is None:
            raise ValueError(f"{name} is a mapping, but the rows have no labels. Give a list in their order.")
        values = list(data.values())
        return [values[i] for i in _places(list(data), wanted, name=name, entry="entry")]
    places = _reordering(row_labels(data), wanted, name)
    return data if places is None else data.iloc[places]


def element_labels(data: Any) -> list[Any] | None:
    """Return the labels of the last axis, be they names, numbers or dates."""
    if isinstance(data, Mapping) and set(data) == set(range(len(data))):
        return sorted(data)
    return data.keys().tolist() if hasattr(type(data), "iloc") else labels_of(data)


def _elements_at(data: Any, places: Sequence[int], labels: list[Any], name: str) -> Any:
    if hasattr(type(data), "iloc"):
        return data.take(list(places), axis=data.ndim - 1)
    return side_by_side([data[labels[i]] for i in places], name=name)


def matched(sets: Mapping[str, Any], *, chooser: str | None = None) -> list[Any]:
    """Put several sets over one universe in the order of the first that has labels, rows and all.

    They must have the same elements, except that the set named `chooser` picks its own from the others.
    """
    found = dict(sets)
    if all(type(data) in (np.ndarray, list) and not _fields_of(data) for data in sets.values()):
        return list(found.values())
    labels = {name: each for name, data in sets.items() if (each := element_labels(data)) is not None}
    leader = chooser if chooser in labels else next(iter(labels), "")
    frames = [sets[name] for name in labels if getattr(sets[name], "ndim", 0) == 2]
    for name, own in labels.items():
        data = sets[name]
        if getattr(data, "ndim", 0) == 2 and 1 not in (len(data), len(frames[0])):  # one row broadcasts
            data = aligned_rows(data, frames[0], name=name)
        keyed = isinstance(data, Mapping) or isinstance(sets[leader], Mapping)
        if (places := _reordering(own, labels[leader], name, keyed=keyed)) is None:
            by_column = isinstance(data, Mapping) or _fields_of(data)
            found[name] = _elements_at(data, range(len(own)), own, name) if by_column else data
            continue
        if leader != chooser:
            _places(labels[leader], own, name=leader, entry="entry")
        found[name] = _elements_at(data, places, own, name)
    return list(found.values())
