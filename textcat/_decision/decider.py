"""From degrees to labels: a strategy, held to the number of labels that training showed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from textcat._util.types import BoolArray, FloatArray
from textcat.thresholds import RCut, Selection, Strategy
from textcat.thresholds._selection import restrict


@dataclass(frozen=True, eq=False)
class Decider:
    """A fitted strategy, and the fewest and most labels on a training document."""

    strategy: Strategy
    label_range: tuple[int, int]

    @property
    def single(self) -> bool:
        """Whether a text gets one label at most; a user who names a rank has asked for that many."""
        return self.label_range[1] == 1 and not (isinstance(self.strategy, RCut) and self.strategy.rank)

    @property
    def exactly_one(self) -> bool:
        return self.single and self.label_range[0] == 1

    def select(self, degrees: FloatArray, empty: BoolArray, classes: NDArray[Any] | None) -> Selection:
        """Choose labels, but none for the ``empty`` texts, which have no known term."""
        chosen = self.strategy._select(degrees, classes)
        if self.exactly_one or not self.single:
            return restrict(chosen, degrees, empty=empty, single=self.single)
        some = chosen.rank > 0
        if chosen.truth is None:
            return restrict(chosen, degrees, empty=empty | ~some, single=True)
        # A text that the strategy refused keeps its curves, which show why.
        best = restrict(chosen, degrees, empty=empty, single=True)
        return replace(best, mask=best.mask & some[:, None], rank=best.rank * some)
