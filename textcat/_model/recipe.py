"""Every choice that training needs, from what the user named and the defaults of a scorer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, TypeAlias

import fuzzyquant as fq
from textcat._text.options import TextOptions
from textcat._util.checks import number, one_of, whole
from textcat.errors import TextcatError
from textcat.scorers._estimator import PerCategory
from textcat.scorers._linear import LinearSVM
from textcat.scorers._weightings import WEIGHTINGS, Weighting
from textcat.scorers.gaussian_weighting import GaussianWeighting
from textcat.thresholds import QuantifiedCut, Strategy
from textcat.thresholds._registry import make_strategy

SCORERS = ("auto", *WEIGHTINGS, "linear")
Rule: TypeAlias = Weighting | LinearSVM | PerCategory
#: `TextCategorizer`'s parameters; None is "not named".
Settings: TypeAlias = Mapping[str, Any]

_MACRO_RARE_BOOST = 0.3
_PAPER_TEXT = TextOptions(stop_words="english")
_DEFAULT_TEXT = {
    **dict.fromkeys(WEIGHTINGS, _PAPER_TEXT),
    "correlation": TextOptions(stop_words="english", opening_weight=3),
}
_OWNERS = {
    **dict.fromkeys(("min_presence", "min_expressiveness", "normalize"), WEIGHTINGS),
    "variance_scale": ("gaussian", "simple"),
    "power": ("correlation",),
    "cost": ("linear",),
}


@dataclass(frozen=True, eq=False)
class Recipe:
    """All the settings of one model; the strategy is not fitted."""

    rule: Rule
    text: TextOptions
    strategy: Strategy
    rare_boost: float
    optimize: str
    seed: int

    @classmethod
    def of(cls, settings: Settings, scorer: Any) -> Recipe:
        """Check the named settings, and fill in the rest with the scorer's defaults."""
        named = {key: value for key, value in settings.items() if value is not None}
        rule, optimize = _rule(scorer, named), settings["optimize"]
        strategy = _strategy(settings)
        text = _DEFAULT_TEXT.get(name_of(rule), TextOptions(opening_weight=3))
        boost = named.get("rare_boost", _MACRO_RARE_BOOST if optimize == "macro" else 0.0)
        return cls(
            rule,
            replace(text, **{key: check(key, named[key]) for key, check in _TEXT.items() if key in named}),
            strategy,
            number("rare_boost", boost, 0, 1),
            optimize,
            whole("random_state", named.get("random_state", 0), 0, 2**32 - 1),
        )

    def settings(self) -> dict[str, Any]:
        """Return the parameters that give this recipe with no search."""
        name = name_of(self.rule)
        return {
            "scorer": self.rule.estimator if isinstance(self.rule, PerCategory) else name,
            **{key: getattr(self.rule, key) for key, owners in _OWNERS.items() if name in owners},
            **asdict(self.text),
            "threshold": self.strategy,
            "rare_boost": self.rare_boost,
            "optimize": self.optimize,
            "random_state": self.seed,
        }

    def describe_scorer(self) -> str:
        """Return the scorer and its text options in a line, such as "linear, cost 0.5, word pairs"."""
        text, name = self.text, name_of(self.rule)
        words = [repr(self.rule.estimator) if isinstance(self.rule, PerCategory) else name]
        for key, owners in _OWNERS.items():
            if name in owners and (value := getattr(self.rule, key)) != getattr(Weighting, key, None):
                words.append(f"{key.replace('_', ' ')} {value if isinstance(value, str) else f'{value:g}'}")
        if text.stop_words != "none":
            words.append(
                "less English stop words" if text.stop_words == "english" else "less your stop words"
            )
        words += [f"opening ×{text.opening_weight}"] * (text.opening_weight > 1)
        words += ["word pairs"] * text.word_pairs
        words += [f"character {text.char_ngrams}-grams"] * (text.char_ngrams > 0)
        return ", ".join(words)

    def describe_cut(self) -> str:
        """Return the strategy and the weight of rare categories in a line."""
        cut, words = self.strategy, [type(self.strategy).__name__]
        if isinstance(cut, QuantifiedCut):
            words = [f'coverage "{cut.coverage}"', f'purity "{cut.purity}"', f"{cut.conjunction} conjunction"]
        return ", ".join(words + [f"rare boost {self.rare_boost:g}"] * (self.rare_boost > 0))


def name_of(rule: Rule) -> str:
    if isinstance(rule, Weighting):
        return rule.weighting
    return "linear" if isinstance(rule, LinearSVM) else "estimator"


def check_owners(settings: Settings) -> None:
    """Refuse a parameter that the named scorer would ignore."""
    scorer = settings["scorer"]
    name = one_of("scorer", scorer, SCORERS) if isinstance(scorer, str) else "estimator"
    for key, owners in _OWNERS.items():
        if settings[key] is not None and name not in ("auto", *owners):
            raise TextcatError(f"{key} does not apply to the {name} scorer, only to: {', '.join(owners)}.")


def for_scorer(settings: Settings, scorer: str) -> Settings:
    """Return the settings for one of several scorers, less what only the others take."""
    others = [key for key, owners in _OWNERS.items() if scorer not in ("auto", *owners)]
    return {**settings, **dict.fromkeys(others), "scorer": scorer}


def _rule(scorer: Any, named: Settings) -> Rule:
    if isinstance(scorer, GaussianWeighting):
        return Weighting(**scorer.get_params())
    if not isinstance(scorer, str):
        return PerCategory(scorer)
    kind = LinearSVM if scorer == "linear" else Weighting
    own = {field.name for field in fields(kind)}
    given = {key: named[key] for key in own & named.keys() if scorer in _OWNERS[key]}
    return LinearSVM(**given) if scorer == "linear" else Weighting(scorer, **given)


def _strategy(settings: Settings) -> Strategy:
    strategy = make_strategy(
        settings["threshold"], **{key: settings[key] for key in ("optimize", "coverage", "purity")}
    )
    if (conjunction := settings["conjunction"]) is not None:
        if not isinstance(strategy, QuantifiedCut):
            raise TextcatError(
                f"conjunction belongs to the quantified cut, not to {type(strategy).__name__}."
            )
        try:
            strategy.set_params(
                conjunction=conjunction if callable(conjunction) else str(fq.conjunction(conjunction))
            )
        except ValueError as error:
            raise TextcatError(str(error)) from None
    return strategy


def _switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise TextcatError(f"{name} is {value!r}, but it must be True or False.")
    return bool(value)


def _ngram_size(name: str, value: Any) -> int:
    return 0 if value == 0 else whole(name, value, 2, 8)


def _stop_words(name: str, value: Any) -> str | tuple[str, ...]:
    if isinstance(value, str) and value.lower() in ("none", "english"):
        return value.lower()
    words = None if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if words is None or not all(isinstance(word, str) for word in words):
        raise TextcatError(f'{name} is {value!r}, but it must be "none", "english" or a list of words.')
    return tuple(sorted(set(words)))


_TEXT: dict[str, Any] = {
    "word_pairs": _switch,
    "char_ngrams": _ngram_size,
    "stop_words": _stop_words,
    "opening_weight": lambda name, value: whole(name, value, 1, 10),
}
