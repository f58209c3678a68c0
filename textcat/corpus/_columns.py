"""Which columns hold the text, the labels and the id."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from textcat._util.messages import listing, quoted
from textcat.corpus import _names
from textcat.corpus._labels import as_flag
from textcat.corpus._options import Reading
from textcat.errors import CorpusError

#: Layouts are worked out from the first rows of a file, up to these bounds.
SAMPLE_ROWS, SAMPLE_CHARACTERS = 1000, 2_000_000
# A column with a few mistyped cells is still taken for 0/1, so that they are reported and not overlooked.
_FLAG_SHARE = 0.6


@dataclass(frozen=True)
class Layout:
    """Positions of the columns that play each role."""

    text: Sequence[int]
    labels: Sequence[int] = ()
    indicators: Sequence[int] = ()
    id: int | None = None


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns and their first values."""

    names: Sequence[str]
    sample: Sequence[Sequence[Any]]
    reading: Reading
    #: The file and the line of the names, for messages.
    where: str
    #: What else might be wrong if a column is missing.
    advice: str = ""

    def layout(self) -> Layout:
        """Return the columns that the options name, and otherwise those with the usual names."""
        options = self.reading.options
        text, ids = self.named(options.text_column), self.named(options.id_column)
        labels, indicators = self.named_labels()
        taken = {*text, *ids, *labels, *indicators}
        free = [i for i, name in enumerate(self.names) if i not in taken and not _names.is_prediction(name)]
        ids = ids or self._best(free, _names.id_rank)[:1]
        free = [i for i in free if i not in ids]
        text = text or self._text(free, header_is_sure=bool(taken or ids))
        if self.sample and not any(map(self.values, text)):
            self.reading.note(
                f"{self.where}: {self._list(text)} is blank in the first rows. Check --text-column."
            )
        if self.reading.labels == "ignored":
            return Layout(text, id=next(iter(ids), None))
        if not labels and not indicators:
            try:
                labels, indicators = self._labels([i for i in free if i not in text])
            except CorpusError:
                if self.reading.labels == "required":
                    raise
        return Layout(text, labels, indicators, next(iter(ids), None))

    def named(self, wanted: Iterable[str]) -> list[int]:
        """Return the positions of the columns that an option gives."""
        return list(dict.fromkeys(position for name in wanted for position in self._find(name)))

    def named_labels(self) -> tuple[list[int], list[int]]:
        """Return the label and the 0/1 columns that the options give; only training needs them to exist."""
        options = self.reading.options
        try:
            return self.named(options.label_column), self.named(options.indicator_columns)
        except CorpusError:
            if self.reading.labels == "ignored":
                return [], []
            raise

    def values(self, position: int) -> list[Any]:
        """Return the sampled cells of a column that are not blank."""
        cells = (row[position] for row in self.sample if position < len(row))
        return [cell for cell in cells if cell is not None and (not isinstance(cell, str) or cell.strip())]

    def _find(self, wanted: str) -> list[int]:
        found = [i for i, name in enumerate(self.names) if name.strip() == wanted.strip()]
        if (
            not found
            and wanted.strip().isdecimal()
            and len(wanted) < 9
            and 0 < int(wanted) <= len(self.names)
        ):
            return [int(wanted) - 1]
        if not found and "," in wanted:
            return self.named(filter(str.strip, wanted.split(",")))
        if not found and ".." in wanted.strip("."):
            first, last = (self._find(end)[0] for end in wanted.split("..", 1))
            return list(range(min(first, last), max(first, last) + 1))
        if not found and (key := _names.key(wanted)):
            found = [i for i, name in enumerate(self.names) if _names.key(name) == key]
        if not found:
            raise self._missing(f"no column {quoted(wanted)}", "Give a name, or a number from 1.")
        if len(found) > 1:
            raise CorpusError(
                f"{self.where}: columns {listing(i + 1 for i in found)} are all named {quoted(wanted)}. "
                "Give the one you mean by its number."
            )
        return found

    def _text(self, free: Sequence[int], *, header_is_sure: bool) -> list[int]:
        # A 0/1 column may well be named "question" or "review".
        prose = [i for i in free if _names.text_rank(self.names[i]) == _names.FIRST or not self._is_flags(i)]
        best = self._best(prose, _names.text_rank)
        if len(best) > 1:
            raise CorpusError(
                f"{self.where}: the text could be in {self._list(best)}. "
                "Name one with --text-column, or repeat the option to join several."
            )
        others = [i for i in prose if i not in best and _names.text_rank(self.names[i]) is not None]
        if not best:
            best = [i for i in prose if _names.label_rank(self.names[i]) is None and self._is_prose(i)]
            header_is_sure = header_is_sure or bool(self._best(free, _names.label_rank))
            if len(best) != 1 or not header_is_sure:
                raise self._missing("no text column", "Name one with --text-column.")
        if others or _names.text_rank(self.names[best[0]]) in (None, _names.HINT):
            self._say_chosen("the text is", best, others, "To change or join columns, use --text-column.")
        return best

    def _labels(self, free: Sequence[int]) -> tuple[list[int], list[int]]:
        predicted = [i for i, name in enumerate(self.names) if _names.key(name) == "predictedlabels"]
        flags = [i for i in free if self.names[i].strip() and self._is_flags(i)]
        likely = free
        if len(flags) > 1:
            likely = [i for i in free if i not in flags or _names.label_rank(self.names[i]) == _names.FIRST]
        numbered = [i for i in likely if _names.is_numbered_label(self.names[i])]
        best = self._best(likely, _names.label_rank)
        if len(best) > 1:
            raise CorpusError(
                f"{self.where}: the labels could be in {self._list(best)}. "
                "Name one with --label-column, or repeat the option to take several."
            )
        if chosen := best or numbered:
            rivals = (
                [i for i in likely if _names.label_rank(self.names[i]) is not None] + numbered + predicted
            )
            others = [i for i in rivals if i not in chosen]
            if others or _names.label_rank(self.names[chosen[0]]) in (None, _names.HINT):
                self._say_chosen("labels are", chosen, others, "To change that, use --label-column.")
            return chosen, []
        if len(flags) > 1 or (flags and len(free) == 1):
            if len(self.sample) >= SAMPLE_ROWS // 2:
                # In a file sorted by label, a column of marks can be blank for longer than the sample.
                flags = [i for i in free if i in flags or (self.names[i].strip() and not self.values(i))]
            self._say_chosen("labels are", flags, [], "To change these 0/1 columns, use --indicator-columns.")
            return [], flags
        if predicted:
            raise self._missing(
                "no column of true labels",
                "If you have checked and corrected the predictions, use --label-column predicted_labels.",
            )
        raise self._missing("no label column", "Name one with --label-column.")

    def _best(self, positions: Iterable[int], rank: Callable[[str], int | None]) -> list[int]:
        ranks = {i: found for i in positions if (found := rank(self.names[i])) is not None}
        return [i for i in ranks if ranks[i] == min(ranks.values())]

    def _is_flags(self, position: int) -> bool:
        values = self.values(position)
        return sum(map(_is_flag, values)) > _FLAG_SHARE * len(values)

    def _is_prose(self, position: int) -> bool:
        texts = [cell for cell in self.values(position) if isinstance(cell, str)]
        return sum(text.count(" ") for text in texts) > 2 * len(texts) and 2 * len(set(texts)) > len(texts)

    def _list(self, positions: Iterable[int]) -> str:
        return listing(quoted(self.names[i].strip()) for i in positions)

    def _say_chosen(self, what: str, chosen: Sequence[int], others: Sequence[int], remedy: str) -> None:
        passed_over = f", not from {self._list(others)}" if others else ""
        self.reading.note(f"{self.where}: {what} read from {self._list(chosen)}{passed_over}. {remedy}")

    def _missing(self, problem: str, remedy: str) -> CorpusError:
        found = listing((name.strip()[:60] for name in self.names if name.strip()), most=30) or "none"
        return CorpusError(f"{self.where}: {problem}. Found: {found}. {remedy}{self.advice}")


def _is_flag(cell: Any) -> bool:
    if isinstance(cell, str) and len(cell) > 20:
        return False
    try:
        as_flag(cell)
    except KeyError:
        return False
    return True
