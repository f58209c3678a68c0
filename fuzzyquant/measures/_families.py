"""Table, k-additive and λ-measures whose parameters hold symbols.

A family's constructor hands over to the subclass here when it meets a symbol. Each subclass keeps a table
of sympy expressions, which the generic routes of `Measure` add and scale as they do fractions.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
import sympy

from fuzzyquant._arrays import TOLERANCE, BoolArray, IntArray
from fuzzyquant._symbols import Substitution, refuse_symbols, symbols_in
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import Names, Subset, as_subset, bits
from fuzzyquant.measures._k_additive import KAdditiveMeasure
from fuzzyquant.measures._lambda import LambdaMeasure
from fuzzyquant.measures._numbers import Numbers, as_expressions, frozen, gather, numeric_part
from fuzzyquant.measures._symbolic import require_few_elements
from fuzzyquant.measures._table import TableMeasure
from fuzzyquant.measures._transforms import elements_in, sweep
from fuzzyquant.measures._violations import table_violations


class Symbolic(Measure):
    """One measure, not a batch. Its results hold wherever `check_axioms` says that it is a measure."""

    _parameters: ClassVar[Any] = ("_entries",)
    _why_valid: Any = None
    _entries: Numbers
    #: The family's own class, and its constructor's first argument.
    _family: Any
    _given: Numbers

    def _fill(self, given: Numbers, table: Numbers, names: Names) -> None:
        if given.ndim != 1:
            raise ValueError(f"A measure with symbols cannot be a batch, but its shape is {given.shape}.")
        n = elements_in(len(table))
        vars(self).update(n=n, names=names, _given=frozen(given), _entries=frozen(table))
        # Only the numbers are judged here. What the symbols must satisfy is for `check_axioms` to say.
        numbers, unknown = numeric_part(table)
        for fault in table_violations(numbers, names, TOLERANCE, unknown=unknown)[0][:1]:
            raise ValueError(f"Not a fuzzy measure: {fault}.")

    @property
    def _symbols(self) -> frozenset[Any]:
        return symbols_in(*self._given)

    def subs(self, values: Mapping[Any, Any]) -> Any:
        change = Substitution(values)
        changed = [change(value) for value in self._given]
        if change.inexact and not symbols_in(*changed):
            changed = [float(value) for value in changed]
        return self._family(changed, names=self.names)

    def _values(self, masks: BoolArray) -> Numbers:
        return gather(self._entries, np.asarray(masks @ (1 << np.arange(self.n)))[..., None])[..., 0]

    def _chain(self, order: IntArray) -> Numbers:
        return gather(self._entries, np.cumsum(1 << order, axis=-1))

    def _table(self) -> Numbers:
        return self._entries.copy()

    def _entropy(self) -> NoReturn:
        refuse_symbols(self, self._symbols)

    def _in_floats(self) -> NoReturn:
        refuse_symbols(self, self._symbols)

    def _in_fractions(self) -> Self:
        return self

    def dual(self) -> Any:
        return TableMeasure(1 - self._entries[::-1], names=self.names)

    def __repr__(self) -> str:
        names = f", names={list(self.names)!r}" if self.names else ""
        return f"{self._family.__name__}({self._arguments()}{names})"

    # The families' own formulas need floats.
    _mobius, _shapley, _banzhaf = Measure._mobius, Measure._shapley, Measure._banzhaf
    _interaction, _orness = Measure._interaction, Measure._orness
    _veto, _squared_weights = Measure._veto, Measure._squared_weights
    _known_properties, _additivity_bound = Measure._known_properties, Measure._additivity_bound
    _suspects, _identity = Measure._suspects, Measure._identity


class SymbolicTable(Symbolic, TableMeasure):
    _family = TableMeasure


class SymbolicKAdditive(Symbolic, KAdditiveMeasure):
    _family = KAdditiveMeasure

    def _additivity_bound(self) -> int:
        return max(map(len, self._as_mapping()), default=1)

    def _as_mapping(self) -> dict[Subset, Any]:
        return {as_subset(bits(i), self.names): term for i, term in enumerate(self._given) if term != 0}

    def _arguments(self) -> str:
        keyed = {tuple(sorted(subset, key=str)): term for subset, term in self._as_mapping().items()}
        return repr(keyed) + ("" if self.names else f", n={self.n}")


class sugeno_lambda(sympy.Function):
    """The λ of some densities, where it has no short formula. It becomes a float once they are numbers."""

    @classmethod
    def eval(cls, *densities: Any) -> Any:
        if all(density.is_number for density in densities):
            return sympy.Float(LambdaMeasure([float(density) for density in densities]).lambda_)
        return None


def _elementary(values: Any) -> list[Any]:
    """Return the sums of the products of 0, 1, 2, … of the values."""
    sums = [sympy.S.One]
    for value in values:
        sums = [sympy.expand(a + value * b) for a, b in zip([*sums, 0], [0, *sums], strict=True)]
    return sums


class SymbolicLambda(Symbolic, LambdaMeasure):
    _family = LambdaMeasure

    @property
    def lambda_(self) -> Any:
        return _lambda_of(self.densities)

    def _arguments(self) -> str:
        return repr(self.densities.tolist())

    def _conditions(self, name: str | None, k: int | None) -> list[Any]:
        """State the axioms or a property by the densities, as the sign of λ is that of 1 less their sum."""
        sums = [*_elementary(self.densities), *[sympy.S.Zero] * 2]
        additive = sympy.Eq(sums[1], 1)
        if name is None:
            ranges = [side for g in self.densities for side in (sympy.Ge(g, 0), sympy.Le(g, 1))]
            return [*ranges, sympy.Or(sympy.Gt(sums[2], 0), additive)]
        if k:
            return [sympy.Or(additive, sympy.Eq(sums[k + 1], 0))] * (k < self.n)
        if name == "symmetric":
            return [sympy.Eq(g, self.densities[0]) for g in self.densities[1:]]
        relation = sympy.Le if name.startswith("super") else sympy.Ge if name.startswith("sub") else sympy.Eq
        return [relation(sums[1], 1)]


def _lambda_of(densities: Numbers) -> Any:
    """Solve 1 + λ = Π(1 + λ g), which for two or three densities is linear or quadratic."""
    if len(densities) > 3:
        return sugeno_lambda(*densities)
    _, total, pairs, triple, *_ = [*_elementary(densities), 0, 0]
    if sympy.expand(1 - total) == 0 or pairs == 0:
        return sympy.S.Zero
    if triple == 0:
        return (1 - total) / pairs
    return 2 * (1 - total) / (pairs + sympy.sqrt(pairs**2 + 4 * triple * (1 - total)))


def _become(
    measure: Any, kind: Callable[..., Symbolic], given: Numbers, table: Numbers, names: Names
) -> None:
    measure.__class__ = kind
    measure._fill(given, table, names)


def as_table(measure: TableMeasure, values: Numbers, names: Names) -> None:
    require_few_elements(elements_in(values.shape[-1]))
    table = as_expressions(values, name="values")
    _become(measure, SymbolicTable, table, table, names)


def as_k_additive(
    measure: KAdditiveMeasure, keyed: Mapping[tuple[int, ...], Any], n: int, names: Names
) -> None:
    require_few_elements(n)
    terms = np.zeros(1 << n, dtype=object)
    for subset, term in keyed.items():
        terms[sum(1 << i for i in subset)] = term
    terms = as_expressions(terms, name="terms")
    _become(measure, SymbolicKAdditive, terms, sweep(terms, np.add), names)


def as_lambda(measure: LambdaMeasure, densities: Any, names: Names) -> None:
    g = as_expressions(densities, name="densities")
    if g.ndim != 1 or (names is not None and len(names) != len(g)):
        raise ValueError(
            f"With symbols, densities must be one list with an entry for each name, not {g.shape}."
        )
    require_few_elements(len(g))
    # The Möbius term of a subset A is λ^(|A| − 1) times the product of its densities.
    root, subsets = _lambda_of(g), [bits(bitmask) for bitmask in range(1, 1 << len(g))]
    terms = [sympy.S.Zero, *(sympy.Mul(root ** (len(subset) - 1), *g[list(subset)]) for subset in subsets)]
    table = sweep(np.array(terms, dtype=object), np.add)
    table[-1] = sympy.S.One
    measure.densities = frozen(g)
    _become(measure, SymbolicLambda, g, table, names)
