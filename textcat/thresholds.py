"""Thresholding strategies: from a matrix of scores to a set of categories for each document."""

from typing import TYPE_CHECKING, Any

from sklearn.base import BaseEstimator

from textcat._cuts.by_rank import RCut, RTCut
from textcat._cuts.by_score import GlobalCut, SCut, SCutFBR
from textcat._cuts.by_share import PCut
from textcat._cuts.quantified import QuantifiedCut
from textcat._cuts.registry import NAMES, name_of, named
from textcat._cuts.selection import Selection
from textcat._cuts.sibling import SiblingCut
from textcat._cuts.strategy import Strategy

__all__ = [
    "GlobalCut", "PCut", "QuantifiedCut", "RCut", "RTCut", "SCut", "SCutFBR", "Selection", "SiblingCut",
    "Strategy",
]  # fmt: skip


def as_estimator(strategy: Strategy) -> Strategy:
    """Return a strategy, fitted or not, as an instance of this module's class."""
    if isinstance(strategy, BaseEstimator) or name_of(strategy) is None:
        return strategy
    public: Strategy = globals()[type(strategy).__name__]()
    public.__dict__.update(vars(strategy))
    return public


def _derive(plain: Any, base: type) -> Any:
    return type(plain)(plain.__name__, (plain, base), {"__doc__": plain.__doc__, "__module__": __name__})


# A model predicts with the plain classes, since scikit-learn takes a second to import. Users get estimators.
if not TYPE_CHECKING:
    Strategy = _derive(Strategy, BaseEstimator)
    globals().update({kind.__name__: _derive(kind, Strategy) for kind in {type(named(n)) for n in NAMES}})
