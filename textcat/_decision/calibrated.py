"""A calibration and a strategy, learnt from another system's held-out scores, and their file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from textcat._scores.held_out import MAX_CELLS, HeldOut
from textcat._scores.numerals import MAX_SCORE
from textcat._util.archive import Kind, read_archive, reporting_damage, write_archive
from textcat._util.checks import number, whole
from textcat._util.types import FloatArray
from textcat.calibration import Calibrator
from textcat.errors import TextcatError
from textcat.thresholds import Strategy, _registry

_KIND = Kind("calibration")


@dataclass(frozen=True)
class CalibratedCut:
    """All that is needed to cut more scores of the same system."""

    calibrator: Calibrator
    strategy: Strategy
    #: The categories, or None if the columns are ranks.
    classes: list[str] | None
    width: int
    #: The lowest held-out score. It stands in for a missing one, which a system drops for being low.
    lowest: float

    @classmethod
    def fit(cls, held_out: HeldOut, strategy: Strategy) -> Self:
        """Learn the calibration, and then the strategy from the degrees that it gives."""
        scores, Y, classes = held_out
        if np.isnan(scores).all():
            raise TextcatError(
                "The labelled held-out rows have no scores, so there is nothing to learn from."
            )
        lowest = float(np.nanmin(scores))
        calibrator = Calibrator().fit(np.nan_to_num(scores, nan=lowest), Y)
        cut = cls(calibrator, strategy, classes, scores.shape[1], lowest)
        strategy.fit(cut.degrees(scores), Y)
        return cut

    def degrees(self, scores: FloatArray) -> FloatArray:
        """Return the degrees, which are 0 where a score is NaN."""
        missing = np.isnan(scores)
        degrees = self.calibrator.transform(np.where(missing, self.lowest, scores))
        degrees[missing] = 0
        # Each rank has a curve of its own, but the order of a list must stand.
        return np.minimum.accumulate(degrees, axis=1) if self.classes is None else degrees

    def save(self, path: str) -> None:
        """Write the file."""
        state = {
            "classes": self.classes,
            "width": self.width,
            "lowest": self.lowest,
            "calibrator": self.calibrator._to_state(),
            "strategy": _registry.to_state(self.strategy),
        }
        write_archive(path, _KIND, state)

    @classmethod
    def load(cls, path: str) -> Self:
        """Read a file that `save` wrote."""
        state = read_archive(path, _KIND)
        with reporting_damage(path, _KIND):
            classes, width = state["classes"], whole("width", state["width"], 1, MAX_CELLS)
            if classes is not None and not (
                type(classes) is list
                and len(classes) == len({name for name in classes if type(name) is str}) == width
            ):
                raise ValueError(f"it does not name its {width} categories")
            calibrator = Calibrator._from_state(state["calibrator"])
            calibrator.transform(np.zeros((1, width)))
            if not state["strategy"]["learnt"]:
                raise ValueError("its strategy has learnt nothing")
            lowest = number("lowest", state["lowest"], -MAX_SCORE, MAX_SCORE)
            return cls(calibrator, _registry.from_state(state["strategy"], width), classes, width, lowest)
