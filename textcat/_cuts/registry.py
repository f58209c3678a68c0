"""The one list of strategies. It imports none of them, so that ``--help`` starts quickly."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from textcat._util.checks import one_of

if TYPE_CHECKING:
    from textcat._cuts.strategy import Strategy

# Files hold a class's first name, so none may ever change.
STRATEGIES: dict[str, tuple[str, dict[str, Any]]] = {
    "quantified": ("quantified:QuantifiedCut", {}),
    "sibling": ("sibling:SiblingCut", {}),
    "rcut": ("by_rank:RCut", {}),
    "pcut": ("by_share:PCut", {}),
    "scut": ("by_score:SCut", {}),
    "rtcut": ("by_rank:RTCut", {}),
    "scutfbr": ("by_score:SCutFBR", {}),
    "scutfbr0": ("by_score:SCutFBR", {"variant": 0}),
    "global": ("by_score:GlobalCut", {}),
}
NAMES = tuple(STRATEGIES)


def named(name: str) -> Strategy:
    """Return a new strategy with its defaults."""
    home, parameters = STRATEGIES[one_of("threshold", name, NAMES)]
    return resolve_name(f"{__package__}.{home}")(**parameters)  # type: ignore[no-any-return]


def name_of(strategy: Strategy) -> str | None:
    """Return the name of a built-in strategy; a user's subclass has none."""
    kind = type(strategy)
    names = (name for name, (home, _) in STRATEGIES.items() if home.endswith(f":{kind.__name__}"))
    return next(names, None) if kind.__module__.startswith("textcat.") else None
