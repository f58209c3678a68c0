"""Which columns hold the text, the labels and the id."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from textcat._io import headings
from textcat._io.header import SAMPLE_ROWS, are_numbers
from textcat._io.labels import as_flag
from textcat._io.table import Table
from textcat._util.messages import listing
from textcat.errors import CorpusError

_ENOUGH_ROWS = 20
# A column with a few mistyped cells is still taken for 0/1, so that they are reported and not overlooked.
_FLAG_SHARE = 0.6


class Layout(NamedTuple):
    """Positions of the columns that play each role."""

    text: Sequence[int]
    labels: Sequence[int]
    indicators: Sequence[int]
    id: Sequence[int]


def find_layout(table: Table) -> Layout:
    """Return the columns that the options name, and otherwise those with the usual names."""
    try:
        layout = _named(table) if table.has_header else _guessed(table)
    except CorpusError:
        # The first record with labels may come later than the sample.
        if not table.widen():
            raise
        layout = _named(table)
    if table.reading.labels == "ignored":
        layout = layout._replace(labels=(), indicators=())
    elif not layout.labels and not layout.indicators:
        layout = layout._replace(labels=table.expect("labels"))
    return layout._replace(id=layout.id or table.expect("id"))


def _named(table: Table) -> Layout:
    reading, options = table.reading, table.reading.options
    text, ids = table.named(options.text_column), table.named(options.id_column)
    labels, indicators = table.named_labels()
    taken = {*text, *ids, *labels, *indicators}
    free = [i for i, name in enumerate(table.names) if i not in taken and not headings.is_prediction(name)]
    ids = ids or _best(table, free, headings.id_rank)[:1]
    free = [i for i in free if i not in ids]
    text = text or _text(table, free, header_is_sure=bool(taken or ids))
    if table.sample and not any(map(table.values, text)):
        reading.note(f"{table.where}: {table.listed(text)} is blank in the first rows. Check --text-column.")
    if not labels and not indicators and reading.labels != "ignored":
        try:
            labels, indicators = _labels(table, [i for i in free if i not in text])
        except CorpusError:
            if reading.labels == "required":
                raise
    return Layout(text, labels, indicators, ids[:1])


def _guessed(table: Table) -> Layout:
    """Return the roles of unnamed columns, from the options and from what the columns hold."""
    reading, options = table.reading, table.reading.options
    text, ids = table.named(options.text_column), table.named(options.id_column)
    labels, indicators = table.named_labels()
    given = bool(text and options.no_header and (labels or indicators or reading.labels == "ignored"))
    taken = {*text, *ids, *labels, *indicators}
    free = {i: cells for i in range(len(table.names)) if i not in taken and (cells := table.values(i))}
    if not text:
        prose = [i for i, cells in free.items() if len(free) == 1 or _are_wordy(cells)]
        if not prose:
            raise CorpusError(
                f"{table.source.name}: cannot tell which column is the text. Use --text-column N."
            )
        text = [max(prose, key=lambda i: sum(map(len, set(free[i]))))]
        del free[text[0]]
    keys = [i for i, cells in free.items() if _are_ids(cells)]
    if not ids and len(keys) == 1 and not given:
        ids = keys
    if not labels and not indicators:
        labels = [i for i, cells in free.items() if i not in keys and not _are_unique(cells)]
        if len(labels) != 1:
            if reading.labels == "required":
                could = f" It could be {listing(i + 1 for i in labels)}." if labels else ""
                raise CorpusError(
                    f"{table.source.name}: no header, and no telling which column has the labels.{could} "
                    "Give its number with --label-column N."
                )
            labels = []
    if not given:
        roles = {"text": text, "labels": labels or indicators, "id": ids}
        found = ", ".join(
            f"{role} in column {listing(i + 1 for i in at)}" for role, at in roles.items() if at
        )
        reading.note(
            f"{table.source.name}: no header; reading {found}. To change that, use --text-column N, "
            "--label-column N, --id-column N or --header-line N."
        )
    # With these names, a table of predictions can be read again with no options.
    for name, at in (("text", text), ("labels", labels), ("id", ids[:1])):
        if len(at) == 1:
            table.names[at[0]] = name
    return Layout(text, labels, indicators, ids[:1])


def _text(table: Table, free: Sequence[int], *, header_is_sure: bool) -> list[int]:
    # A 0/1 column may well be named "question" or "review".
    prose = [
        i for i in free if headings.text_rank(table.names[i]) == headings.FIRST or not _is_flags(table, i)
    ]
    best = _best(table, prose, headings.text_rank)
    if len(best) > 1:
        raise CorpusError(
            f"{table.where}: the text could be in {table.listed(best)}. "
            "Name one with --text-column, or repeat the option to join several."
        )
    others = [i for i in prose if i not in best and headings.text_rank(table.names[i]) is not None]
    if not best:
        best = [i for i in prose if headings.label_rank(table.names[i]) is None and _is_prose(table, i)]
        header_is_sure = header_is_sure or bool(_best(table, free, headings.label_rank))
        if len(best) != 1 or not header_is_sure:
            raise table.missing("no text column", "Name one with --text-column.")
    if others or headings.text_rank(table.names[best[0]]) in (None, headings.HINT):
        _say_chosen(table, "the text is", best, others, "To change or join columns, use --text-column.")
    return best


def _labels(table: Table, free: Sequence[int]) -> tuple[list[int], list[int]]:
    predicted = [i for i, name in enumerate(table.names) if headings.key(name) == "predictedlabels"]
    flags = [i for i in free if table.names[i].strip() and _is_flags(table, i)]
    likely = free
    if len(flags) > 1:
        likely = [i for i in free if i not in flags or headings.label_rank(table.names[i]) == headings.FIRST]
    numbered = [i for i in likely if headings.is_numbered_label(table.names[i])]
    best = _best(table, likely, headings.label_rank)
    if len(best) > 1:
        raise CorpusError(
            f"{table.where}: the labels could be in {table.listed(best)}. "
            "Name one with --label-column, or repeat the option to take several."
        )
    if chosen := best or numbered:
        rivals = [i for i in likely if headings.label_rank(table.names[i]) is not None] + numbered + predicted
        others = [i for i in rivals if i not in chosen]
        if others or headings.label_rank(table.names[chosen[0]]) in (None, headings.HINT):
            _say_chosen(table, "labels are", chosen, others, "To change that, use --label-column.")
        return chosen, []
    if len(flags) > 1 or (flags and len(free) == 1):
        if len(table.sample) >= SAMPLE_ROWS // 2:
            # In a file sorted by label, a column of marks can be blank for longer than the sample.
            flags = [i for i in free if i in flags or (table.names[i].strip() and not table.values(i))]
        _say_chosen(table, "labels are", flags, [], "To change these 0/1 columns, use --indicator-columns.")
        return [], flags
    if predicted:
        raise table.missing(
            "no column of true labels",
            "If you have checked and corrected the predictions, use --label-column predicted_labels.",
        )
    raise table.missing("no label column", "Name one with --label-column.")


def _best(table: Table, positions: Iterable[int], rank: Callable[[str], int | None]) -> list[int]:
    ranks = {i: found for i in positions if (found := rank(table.names[i])) is not None}
    return [i for i in ranks if ranks[i] == min(ranks.values())]


def _is_flags(table: Table, position: int) -> bool:
    values = table.values(position)
    return sum(map(_is_flag, values)) > _FLAG_SHARE * len(values)


def _is_prose(table: Table, position: int) -> bool:
    texts = [cell for cell in table.values(position) if isinstance(cell, str)]
    return sum(text.count(" ") for text in texts) > 2 * len(texts) and 2 * len(set(texts)) > len(texts)


def _say_chosen(table: Table, what: str, chosen: Sequence[int], others: Sequence[int], remedy: str) -> None:
    passed_over = f", not from {table.listed(others)}" if others else ""
    table.reading.note(f"{table.where}: {what} read from {table.listed(chosen)}{passed_over}. {remedy}")


def _are_wordy(cells: Sequence[str]) -> bool:
    wordy = sum(1 for cell in cells if " " in cell.strip() or not cell.isascii())
    return 2 * wordy >= len(cells) and not are_numbers(cells)


def _are_unique(cells: Sequence[str]) -> bool:
    return len(cells) >= _ENOUGH_ROWS and len(set(cells)) > 0.98 * len(cells)


def _are_ids(cells: Sequence[str]) -> bool:
    if any(re.search(r"[\s,;|]", cell.strip()) for cell in cells):
        return False
    return _are_unique(cells) or (len(set(cells)) == len(cells) and all(re.search(r"\d", c) for c in cells))


def _is_flag(cell: Any) -> bool:
    if isinstance(cell, str) and len(cell) > 20:
        return False
    try:
        as_flag(cell)
    except KeyError:
        return False
    return True
