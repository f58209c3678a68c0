"""Which columns of a table hold the scores, the id and the true labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from textcat._scores.numerals import are_scores, is_number, is_whole
from textcat._scores.rows import Request
from textcat._util.messages import count, listing, quoted
from textcat.corpus import _names
from textcat.corpus._columns import Columns
from textcat.corpus._labels import _tidy, as_flag
from textcat.errors import CorpusError

_SCORE = "score|scores|prob|proba|probability|logit"
_TRUTH = "true|label|gold|actual"
_TRUTH_NAMES = ("true", "truth", "ytrue", "gold", "actual", "groundtruth", "relevant", "expected")
_COUNTER_NAMES = ("", "index", "idx", "row", "no", "nr", "number", "unnamed0", "qid")
_GUESS_NAMES = ("pred", "predicted", "prediction", "ypred")


class Layout(NamedTuple):
    """Positions of the columns; those of scores and of 0/1 labels come with their categories' names."""

    scores: Mapping[int, str]
    id: int | None
    labels: Sequence[int]
    indicators: Mapping[int, str]


def find_layout(columns: Columns, request: Request) -> Layout:
    """Return the columns that the options name, and tell the others by their names and first cells."""
    options, names = request.options, columns.names
    scores: list[int] = []
    ids: list[int] = []
    # A file of labels alone need not have the columns that were named for the scores.
    with suppress(CorpusError) if request.wanted == "labels" else nullcontext():
        ids = columns.named(options.id_column)
    if request.wanted != "labels":
        scores = columns.named(request.score_columns)
    labels, flags = columns.named_labels()
    is_output = _names.has_predictions(names)
    taken = {*scores, *ids, *labels, *flags}
    free = [
        i for i, name in enumerate(names) if i not in taken and not (is_output and _names.is_prediction(name))
    ]
    ids = ids or [i for i in free if _names.id_rank(names[i]) is not None][:1]
    free = [i for i in free if i not in ids]
    numeric = [i for i in free if _holds_scores(columns, i)]
    others = [i for i in free if i not in numeric]
    if not labels and not flags:
        labels = label_columns(columns, others, strict=request.wanted != "scores")
    if not ids and 0 in others and 0 not in labels and _can_be_ids(columns):
        ids = [0]

    indicators = _categories(columns, flags, _TRUTH)
    if request.wanted == "labels":
        if not labels and not flags:
            indicators = _categories(
                columns, [i for i in free if i not in ids and _are_flags(columns, i)], _TRUTH
            )
        return Layout({}, next(iter(ids), None), labels, indicators)

    truths = {i: name for i, name in _marked(names, free, _TRUTH).items() if _are_flags(columns, i)}
    unmarked = [i for i in numeric if i not in truths]
    marked = _marked(names, unmarked, _SCORE)
    # Without scores beside them, columns such as LABEL_0 are the scores themselves.
    found = scores or (list(marked) if len(marked) > 1 else unmarked if len(unmarked) > 1 else numeric)
    categories = _categories(columns, found, _SCORE)
    if not labels and not flags:
        twins = {i: truths.get(i, _tidy(names[i])) for i in free if i not in found}
        indicators = {i: name for i, name in twins.items() if name in categories.values()}
    _check(columns, categories, is_named=bool(scores))
    unused = [i for i in free if i not in {*found, *ids, *labels, *indicators} and columns.values(i)]
    if not scores and (
        unused := [i for i in unused if names[i].strip() and _names.text_rank(names[i]) is None]
    ):
        request.note(
            f"{columns.where}: scores are read from {count(len(found), 'column')}, and not from "
            f"{listing(quoted(names[i]) for i in unused)}. To change that, use --score-columns."
        )
    return Layout(categories, next(iter(ids), None), labels, indicators)


def _holds_scores(columns: Columns, position: int) -> bool:
    name, cells = columns.names[position], columns.values(position)
    key, is_label = _names.key(name), _label_rank(name) is not None
    if not cells:
        return bool(name.strip()) and not is_label and _names.text_rank(name) is None
    if (
        _names.label_rank(name) == _names.FIRST
        or (position == 0 and not name.strip())
        or not are_scores(cells)
    ):
        return False
    if _names.text_rank(name) is not None and not all(map(is_number, cells)):
        return False
    # A category may well be called "class" or "index", but then its scores are not whole numbers.
    is_key = is_label or key in _COUNTER_NAMES + _GUESS_NAMES or _names.words(name)[-1:] == ("id",)
    return not (is_key and all(map(is_whole, filter(is_number, cells))))


def _label_rank(name: str) -> int | None:
    return _names.USUAL if _names.key(name) in _TRUTH_NAMES else _names.label_rank(name)


def label_columns(columns: Columns, free: Sequence[int], *, strict: bool) -> list[int]:
    """Return the columns whose names best suit true labels; if ``strict``, there must not be several."""
    ranks = {i: rank for i in free if (rank := _label_rank(columns.names[i])) is not None}
    best = [i for i in ranks if ranks[i] == min(ranks.values())]
    if len(best) > 1 and strict:
        raise CorpusError(
            f"{columns.where}: the true labels could be in "
            f"{listing(quoted(columns.names[i]) for i in best)}. Name one with --label-column."
        )
    return best


def _can_be_ids(columns: Columns) -> bool:
    cells = columns.values(0)
    return _names.text_rank(columns.names[0]) is None and 2 * len(set(map(str, cells))) > len(cells)


def _are_flags(columns: Columns, position: int) -> bool:
    try:
        return bool([as_flag(cell) for cell in columns.values(position)])
    except KeyError:
        return False


def _marked(names: Sequence[str], positions: Iterable[int], words: str) -> dict[int, str]:
    """Return the columns named like ``score_corn`` or ``corn score``, with the name less that word."""
    pattern = re.compile(rf"(?:{words})[\s_.:]+(.+)|(.*[^\s_.:])[\s_.:]+(?:{words})", re.IGNORECASE)
    matches = {i: pattern.fullmatch(_tidy(names[i])) for i in positions if len(names[i]) < 1000}
    return {i: match[1] or match[2] for i, match in matches.items() if match}


def _categories(columns: Columns, positions: Sequence[int], words: str) -> dict[int, str]:
    marked = _marked(columns.names, positions, words)
    return marked if len(marked) == len(positions) else {i: _tidy(columns.names[i]) for i in positions}


def _check(columns: Columns, categories: Mapping[int, str], *, is_named: bool) -> None:
    names = list(categories.values())
    if not names or (not is_named and columns.sample and not any(map(columns.values, categories))):
        raise CorpusError(
            f"{columns.where}: no column of scores. Found: {listing(filter(None, columns.names))}. "
            "Give each category a column of numbers, or check --delimiter and --header-line."
        )
    if "" in names:
        raise CorpusError(
            f"{columns.where}: column {list(categories)[names.index('')] + 1} has numbers but no name. "
            "Name it, or check --score-columns and --header-line."
        )
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise CorpusError(f"{columns.where}: {times} columns are named {quoted(name)}. Rename or remove one.")
    if (
        not is_named
        and (lone := [name for name in names if re.fullmatch(_SCORE, name.lower())])
        and len(names) < 4
    ):
        raise CorpusError(
            f"{columns.where}: with a column {quoted(lone[0])}, this looks like a row for each single score. "
            "Pivot it to a row for each document and a column for each category, or use --score-columns."
        )
