"""Conjunctions (t-norms and two means), their De Morgan duals, and their implications."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import TOLERANCE, FloatArray, as_floats, within
from fuzzyquant._numbers import Number, as_code, as_text, exact, from_text, positive
from fuzzyquant._tables import matched

__all__ = ["Connective", "conjunction", "disjunction", "implication"]

#: The connectives that are not t-norms.
MEANS = ("harmonic", "geometric")

_TINY = 5e-324  # stands in for a zero divisor, whose dividend is then zero too
_DEGREE_RULE = "a degree must lie in [0, 1]"


def _lukasiewicz(a: FloatArray, b: FloatArray) -> FloatArray:
    # This order of operations returns a degree unchanged when the other is 1.
    excess: FloatArray = np.minimum(a, b) - (1 - np.maximum(a, b))
    return np.maximum(excess, 0.0)


def _drastic(a: FloatArray, b: FloatArray) -> FloatArray:
    return np.minimum(a, b) * (np.maximum(a, b) >= 1 - TOLERANCE)


def _nilpotent(a: FloatArray, b: FloatArray) -> FloatArray:
    return np.minimum(a, b) * ((a + b > 1 + TOLERANCE) | (np.maximum(a, b) >= 1))


def _hamacher(a: FloatArray, b: FloatArray, gamma: float) -> FloatArray:
    low, high = np.minimum(a, b), np.maximum(a, b)
    share: FloatArray = high / np.maximum(high + (1 - high) * (low + gamma * (1 - low)), _TINY)
    return share * low


def _yager(a: FloatArray, b: FloatArray, p: float) -> FloatArray:
    low, high = np.minimum(a, b), np.maximum(a, b)
    # Taking the larger shortfall out of the p-norm keeps a large p from underflowing.
    with np.errstate(over="ignore"):
        stretch = (1 + ((1 - high) / np.maximum(1 - low, _TINY)) ** p) ** (1 / p)
    excess: FloatArray = low - (1 - low) * (stretch - 1)
    return np.maximum(excess, 0.0)


def _harmonic(a: FloatArray, b: FloatArray) -> FloatArray:
    # Dividing first keeps tiny degrees from underflowing.
    return 2 * a * (b / np.maximum(a + b, _TINY))


def _geometric(a: FloatArray, b: FloatArray) -> FloatArray:
    return np.sqrt(a * b)


_FORMULAS: dict[str, Callable[..., FloatArray]] = {
    "minimum": np.minimum,
    "product": np.multiply,
    "lukasiewicz": _lukasiewicz,
    "drastic": _drastic,
    "nilpotent": _nilpotent,
    "hamacher": _hamacher,
    "yager": _yager,
    "harmonic": _harmonic,
    "geometric": _geometric,
}
_DEFAULT_PARAMETERS = {"hamacher": Fraction(0), "yager": Fraction(2)}
_ALIASES = {
    "min": "minimum",
    "max": "minimum",
    "maximum": "minimum",
    "łukasiewicz": "lukasiewicz",
    "godel": "minimum",
    "gödel": "minimum",
    "goedel": "minimum",
}
# Where T(a, 1) is above b, the greatest c with T(a, c) ≤ b.
_RESIDUA: dict[str, Callable[..., FloatArray]] = {
    "minimum": lambda a, b: b,
    "product": lambda a, b: b / a,
    "lukasiewicz": lambda a, b: 1 - a + b,
    "drastic": lambda a, b: np.where(a >= 1 - TOLERANCE, b, 1.0),
    "nilpotent": lambda a, b: np.maximum(1 - a, b),
    "hamacher": lambda a, b, gamma: b * (a + gamma * (1 - a)) / (a - b * (1 - gamma) * (1 - a)),
    "yager": lambda a, b, p: 1 - (1 - b) * (1 - ((1 - a) / (1 - b)) ** p) ** (1 / p),
    "harmonic": lambda a, b: b * (a / (2 * a - b)),
    "geometric": lambda a, b: b * (b / a),
}


@dataclass(frozen=True, repr=False)
class Connective:
    """A fuzzy "and" or "or", called on two arrays of degrees that broadcast.

    >>> conjunction("product")([0.5, 1], 0.5)
    array([0.25, 0.5 ])

    Build one with `conjunction` or `disjunction`. NaN gives NaN.

    Attributes
    ----------
    name : str
        The family, named for its conjunction.
    parameter : Fraction or None
        Hamacher's γ or Yager's p.
    disjunctive : bool
        Whether this is the family's "or".
    """

    name: str
    parameter: Fraction | None = None
    disjunctive: bool = False

    def __call__(self, a: ArrayLike, b: ArrayLike) -> FloatArray:
        return self._apply(*_read_pair(a, b))

    def _apply(self, a: FloatArray, b: FloatArray) -> FloatArray:
        formula = _FORMULAS[self.name]
        extra = () if self.parameter is None else (float(self.parameter),)
        if not self.disjunctive:
            return formula(a, b, *extra)
        if self.name == "minimum":
            return np.maximum(a, b)
        return 1 - formula(1 - a, 1 - b, *extra)

    def __str__(self) -> str:
        return self.name if self.parameter is None else f"{self.name}({as_text(self.parameter)})"

    def __repr__(self) -> str:
        parameter = "" if self.parameter is None else f", parameter={as_code(self.parameter)}"
        return f"{'disjunction' if self.disjunctive else 'conjunction'}({self.name!r}{parameter})"


def _read_pair(a: ArrayLike, b: ArrayLike) -> list[FloatArray]:
    pair = zip("ab", matched({"a": a, "b": b}), strict=True)
    return [within(as_floats(x, name=name), 0.0, 1.0, name=name, rule=_DEGREE_RULE) for name, x in pair]


def conjunction(name: str | Connective = "minimum", *, parameter: Number | None = None) -> Connective:
    """Return a fuzzy "and": a vectorised function of two arrays of degrees.

    >>> conjunction("lukasiewicz")([0.75, 0.25], 0.5)
    array([0.25, 0.  ])
    >>> conjunction("yager(3)") == conjunction("yager", parameter=3)
    True

    Parameters
    ----------
    name : str
        A t-norm: "minimum" (or "min" or "godel"), "product", "lukasiewicz", "drastic", "nilpotent",
        "hamacher", "einstein" (which is "hamacher(2)") or "yager".
        Or a mean, which is softer and not associative: "harmonic" or "geometric".
    parameter : number, optional
        Hamacher's γ ≥ 0 (by default 0) or Yager's p > 0 (by default 2). It may also be written in
        the name, in parentheses.
    """
    family = _family(name, parameter)
    if isinstance(name, str) and name.strip().lower().startswith("max"):
        raise ValueError("The maximum is a disjunction. Its conjunction is 'minimum'.")
    return Connective(*family)


def disjunction(name: str | Connective = "minimum", *, parameter: Number | None = None) -> Connective:
    """Return the fuzzy "or" that is dual to a conjunction T: ``1 − T(1 − a, 1 − b)``.

    >>> disjunction("product")([0.5, 1], 0.5)
    array([0.75, 1.  ])

    Parameters
    ----------
    name : str
        Any name that `conjunction` takes. The dual of "minimum" may also be called "maximum".
    parameter : number, optional
        As for `conjunction`.
    """
    return Connective(*_family(name, parameter), disjunctive=True)


def implication(
    name: str | Connective = "minimum", *, parameter: Number | None = None, kind: str = "residual"
) -> Callable[[ArrayLike, ArrayLike], FloatArray]:
    """Return a fuzzy "if a then b" for a conjunction T: a vectorised function of two arrays of degrees.

    >>> implication("product")([0.5, 0.25], 0.25)
    array([0.5, 1. ])
    >>> implication("product", kind="strong")([0.5, 0.25], 0.25)
    array([0.625 , 0.8125])

    Parameters
    ----------
    name, parameter
        As for `conjunction`.
    kind : {"residual", "strong"}
        The residual implication is the greatest c with T(a, c) ≤ b: Gödel's for "minimum", and Goguen's
        for "product". The strong one is "not a, or b": Kleene and Dienes's, and Reichenbach's.
    """
    if kind not in ("residual", "strong"):
        raise ValueError(f"kind is {kind!r}, but it must be 'residual' or 'strong'.")
    return _Implication(conjunction(name, parameter=parameter), kind)


@dataclass(frozen=True, repr=False)
class _Implication:
    norm: Connective
    kind: str

    def __call__(self, a: ArrayLike, b: ArrayLike) -> FloatArray:
        a, b = _read_pair(a, b)
        if self.kind == "strong":
            return disjunction(self.norm)._apply(1 - a, b)
        extra = () if self.norm.parameter is None else (float(self.norm.parameter),)
        # A mean of a and 1 is above a, so b must reach that mean, and not just a, to allow every c.
        whole = self.norm._apply(a, np.ones(()))
        with np.errstate(all="ignore"):
            found = np.where(whole <= b + TOLERANCE * whole, 1.0, _RESIDUA[self.norm.name](a, b, *extra))
        return np.where(np.isnan(a + b), np.nan, found.clip(0.0, 1.0))[()]

    def __repr__(self) -> str:
        return f"implication({str(self.norm)!r}, kind={self.kind!r})"


def _family(name: str | Connective, parameter: Number | None) -> tuple[str, Fraction | None]:
    match = re.fullmatch(r"(\w+)\s*(?:\((.*)\))?", str(name).strip().lower())
    family = _ALIASES.get(match[1], match[1]) if match else None
    if match is None or family is None or family not in (*_FORMULAS, "einstein"):
        raise ValueError(f"Unknown norm {name!r}. Choose from: {', '.join(_FORMULAS)}, einstein, godel.")
    if match[2] is not None:
        if parameter is not None:
            raise ValueError(f"{name!r} already has a parameter. Give it only once.")
        parameter = from_text(match[2].strip())
    if parameter is None and family == "einstein":
        return "hamacher", Fraction(2)
    if parameter is None:
        return family, _DEFAULT_PARAMETERS.get(family)
    if family == "yager":
        return family, positive(parameter, "Yager's p")
    if family != "hamacher":
        raise ValueError(f"The {family} norm takes no parameter; only hamacher and yager do.")
    if (gamma := exact(parameter, "Hamacher's γ")) < 0:
        raise ValueError(f"Hamacher's γ must be at least 0, not {as_text(gamma)}.")
    return family, gamma
