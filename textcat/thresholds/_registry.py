"""Strategies by name, and as the plain state that a file holds."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

import fuzzyquant as fq
from textcat._util.archive import shaped
from textcat._util.checks import number, one_of, whole
from textcat._util.types import State
from textcat.errors import TextcatError
from textcat.evaluation.metrics import AVERAGES
from textcat.thresholds._by_rank import RCut, RTCut
from textcat.thresholds._by_score import GlobalCut, SCut, SCutFBR, as_thresholds
from textcat.thresholds._by_share import PCut
from textcat.thresholds._by_truth import as_quantifier, as_regular
from textcat.thresholds._checks import as_rank, as_threshold, flag
from textcat.thresholds._quantified import QuantifiedCut
from textcat.thresholds._sibling import SiblingCut
from textcat.thresholds._strategy import Strategy


class _Kind(NamedTuple):
    strategy: type[Strategy]
    learnt: tuple[str, ...]


# Files hold these keys and attribute names, so none may ever change.
_KINDS = {
    "quantified": _Kind(QuantifiedCut, ("max_rank", "min_total")),
    "sibling": _Kind(SiblingCut, ("max_rank", "min_total", "count_self", "mean_labels")),
    "rcut": _Kind(RCut, ("rank",)),
    "pcut": _Kind(PCut, ("factor", "shares")),
    "scut": _Kind(SCut, ("thresholds",)),
    "rtcut": _Kind(RTCut, ("threshold",)),
    "scutfbr": _Kind(SCutFBR, ("fbr", "thresholds")),
    "global": _Kind(GlobalCut, ("threshold",)),
}
NAMES = ("quantified", "sibling", "rcut", "pcut", "scut", "rtcut", "scutfbr", "scutfbr0", "global")

_EXPRESSIONS = ("coverage", "purity", "quantifier", "similarity")
_LARGEST = sys.float_info.max


def make_strategy(
    strategy: str | Strategy,
    *,
    optimize: str = "micro",
    coverage: fq.Quantifier | str | None = None,
    purity: fq.Quantifier | str | None = None,
) -> Strategy:
    """Return a new, unfitted strategy. An instance keeps its own ``optimize``."""
    one_of("optimize", optimize, AVERAGES)
    fresh: Strategy
    if isinstance(strategy, Strategy):
        fresh = clone(strategy)
    else:
        name = one_of("threshold", strategy, NAMES)
        fresh = SCutFBR(variant=0) if name == "scutfbr0" else _KINDS[name].strategy()
        if "optimize" in fresh.get_params():
            fresh.set_params(optimize=optimize)
    for role, quantifier in (("coverage", coverage), ("purity", purity)):
        if quantifier is not None:
            if not isinstance(fresh, QuantifiedCut):
                raise TextcatError(f"{role} belongs to the quantified cut, not to {type(fresh).__name__}.")
            fresh.set_params(**{role: as_regular(quantifier, role)})
    if isinstance(fresh, QuantifiedCut):
        # A mistake should show now, not after the scorer has trained.
        fresh._proposition()
    return fresh


def to_state(strategy: Strategy) -> State:
    """Return a built-in strategy, fitted or not, as JSON values and finite arrays."""
    name = next((name for name, kind in _KINDS.items() if type(strategy) is kind.strategy), None)
    if name is None:
        raise TextcatError(
            f"{type(strategy).__name__} cannot be saved: a file holds no code, so only the built-in "
            "strategies can. Use one of them, or keep this model in Python."
        )
    learnt = _KINDS[name].learnt if hasattr(strategy, "n_features_in_") else ()
    return {
        "name": name,
        "parameters": {key: _stored(key, value) for key, value in strategy.get_params(deep=False).items()},
        "learnt": {key: _stored(key, getattr(strategy, f"{key}_")) for key in learnt},
    }


def from_state(state: State, n_categories: int) -> Strategy:
    """Rebuild a strategy; a damaged state raises ValueError, KeyError or TypeError."""
    kind = _KINDS[one_of("the strategy", state["name"], _KINDS)]
    parameters, learnt = dict(state["parameters"]), dict(state["learnt"])
    defaults = kind.strategy().get_params(deep=False)
    strategy = kind.strategy(
        **{
            key: None if value is None and defaults[key] is None else _restored(key, parameters, n_categories)
            for key, value in parameters.items()
        }
    )
    if learnt:
        for key in kind.learnt:
            setattr(strategy, f"{key}_", _restored(key, learnt, n_categories))
        strategy.n_features_in_ = n_categories
    if learnt or isinstance(strategy, QuantifiedCut):
        # What the single values do not show, such as a quantifier that falls, shows in use.
        strategy.select(np.ones((2, n_categories)))
    return strategy


def _stored(key: str, value: Any) -> Any:
    if value is None:
        return None
    if key in _EXPRESSIONS:
        # A phrase is stored as what it means today.
        expression = as_quantifier(value, key) if isinstance(value, str) else value
        try:
            return fq.to_json(expression)
        except (TypeError, ValueError):
            raise TextcatError(
                f"{key}={value!r} cannot be saved: a file holds no code. Build it from fuzzyquant's shapes."
            ) from None
    if key == "conjunction" and not isinstance(value, str):
        with suppress(ValueError):
            if fq.conjunction(value) == value:
                return str(value)
        raise TextcatError(f"conjunction={value!r} cannot be saved: a file holds no code. Give its name.")
    # The largest float stands for an infinite threshold.
    if np.ndim(value):
        return np.asarray(value, dtype=np.float64).clip(-_LARGEST, _LARGEST)
    plain = value.item() if isinstance(value, np.generic) else value
    return math.copysign(_LARGEST, plain) if isinstance(plain, float) and math.isinf(plain) else plain


def _restored(key: str, values: State, n_categories: int) -> Any:
    value = values[key]
    if key in _EXPRESSIONS:
        if not isinstance(value, str):
            raise TypeError(f"{key} is not an expression")
        return fq.from_json(value)
    if key in ("thresholds", "shares", "mean_labels"):
        array = as_thresholds(shaped(values, key, (n_categories,), np.float64), n_categories)
        low, high = {"shares": (0, 1), "mean_labels": (1, n_categories)}.get(key, (-math.inf, math.inf))
        if array.min() < low or array.max() > high:
            raise ValueError(f"{key} must lie from {low} to {high}")
        return np.where(np.abs(array) == _LARGEST, np.copysign(math.inf, array), array)
    try:
        checked = _SINGLE_VALUES[key](value)
    except OverflowError:
        raise ValueError(f"{key} is too large") from None
    return math.copysign(math.inf, checked) if checked in (_LARGEST, -_LARGEST) else checked


def _conjunction(name: Any) -> str:
    if not isinstance(name, str):
        raise TypeError("conjunction is not a name")
    return name


_SINGLE_VALUES: dict[str, Callable[[Any], Any]] = {
    "conjunction": _conjunction,
    "count_self": lambda value: flag("count_self", value),
    "factor": lambda value: number("factor", value, 0, math.inf),
    "fbr": lambda value: number("fbr", value, 0, 1),
    "max_rank": lambda value: as_rank("max_rank", value),
    "min_total": lambda value: number("min_total", value, 0, math.inf),
    "optimize": lambda value: one_of("optimize", value, AVERAGES),
    "random_state": lambda value: whole("random_state", value, 0, 2**63 - 1),
    "rank": lambda value: as_rank("rank", value),
    "threshold": as_threshold,
    "variant": lambda value: whole("variant", value, 0, 1),
}
