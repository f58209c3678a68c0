"""The laws that every family obeys, and each family's own definition."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.strategies import measures
from tests.fuzzy.measures import definitions as by_definition
from tests.fuzzy.measures.definitions import FAMILIES, bitmask, close, members, values_of

INDICES = ["mobius", "shapley", "banzhaf", "interaction", "orness", "entropy"]
every_family = pytest.mark.parametrize("family", FAMILIES)


@every_family
@given(st.data())
@settings(max_examples=30)
def test_the_axioms_hold_and_the_chain_is_the_generic_one(family, data):
    drawn = data.draw(measures(family=family))
    order = data.draw(st.permutations(range(drawn.n)))
    for m in drawn, drawn.dual():
        table = values_of(m)
        assert by_definition.is_measure(table)
        assert (table[0], table[-1], m.chain(order)[-1]) == (0, 1, 1)
        assert fq.check_axioms(m)
        assert fq.check_axioms(m.to_table())
        close(m.to_table(), table, 1e-12)
        close(m.chain(order), [table[bitmask(order[: r + 1])] for r in range(m.n)], 1e-12)
        close(m.chain(order), fq.Measure._chain(m, np.array(order)), 1e-12)
    close(values_of(drawn.dual()), [1 - value for value in reversed(values_of(drawn))], 1e-12)


@every_family
@given(st.data())
@settings(max_examples=15)
def test_indices_equal_their_definitions(family, data):
    m = data.draw(measures(st.integers(1, 4), family=family))
    m = m.dual() if data.draw(st.booleans()) else m
    for index in INDICES:
        close(getattr(m, index)(), getattr(by_definition, index)(values_of(m)))


@given(measures(st.integers(2, 4), exact=True))
def test_indices_of_fractions_are_exact(m):
    for index in ["to_table", *INDICES[:-1]]:
        found = np.asarray(getattr(m, index)())
        expected = getattr(by_definition, index, list)(values_of(m))
        assert all(isinstance(value, Fraction) for value in found.flat), index
        assert np.array_equal(found, expected)


@given(measures(exact=True))
def test_zeta_undoes_mobius(m):
    assert fq.mobius_transform(m.to_table()).tolist() == by_definition.mobius(values_of(m))
    assert fq.zeta_transform(m.mobius()).tolist() == values_of(m)


@given(measures())
def test_measures_are_values(m):
    twin = pickle.loads(pickle.dumps(m))
    assert twin == m
    assert hash(twin) == hash(m)
    assert eval(repr(m), {**vars(fq), "Fraction": Fraction}) == m
    assert "np." not in repr(m)
    with pytest.raises(AttributeError, match="cannot be changed"):
        m.n = 3


def test_a_measure_shares_no_memory_with_its_caller():
    table = np.array([0, 0.3, 0.5, 1])
    m = fq.TableMeasure(table)
    assert not pickle.loads(pickle.dumps(fq.AdditiveMeasure(table))).weights.flags.writeable
    table[1] = m.to_table()[2] = m.mobius()[1] = 0.9
    assert m == fq.TableMeasure([0, 0.3, 0.5, 1]) != fq.TableMeasure([0, 0.3, 0.6, 1])


WEIGHTS = np.array([0.2, 1.0, 0.0, 0.6])
MASSES = {(0,): 0.1, (1, 2): 0.4, (0, 1, 3): 0.5}


@pytest.mark.parametrize(
    ("m", "formula"),
    [
        (fq.AdditiveMeasure(WEIGHTS), lambda a: WEIGHTS[a].sum() / 1.8),
        (fq.SymmetricMeasure([0, 0.1, 0.1, 0.7, 1]), lambda a: [0, 0.1, 0.1, 0.7, 1][len(a)]),
        (fq.QuantifiedMeasure(fq.most, WEIGHTS), lambda a: np.clip(WEIGHTS[a].sum() / 0.9 - 0.6, 0, 1)),
        (fq.PossibilityMeasure(WEIGHTS), lambda a: WEIGHTS[a].max(initial=0)),
        (fq.NecessityMeasure(WEIGHTS), lambda a: 1 - np.delete(WEIGHTS, a).max(initial=0)),
        (fq.BeliefMeasure(MASSES), lambda a: sum(v for s, v in MASSES.items() if {*s} <= {*a})),
        (fq.KAdditiveMeasure(MASSES), lambda a: sum(v for s, v in MASSES.items() if {*s} <= {*a})),
        (fq.PlausibilityMeasure(MASSES), lambda a: sum(v for s, v in MASSES.items() if {*s} & {*a})),
        (fq.FunctionMeasure(lambda s: max(s, default=0) / 3, 4), lambda a: max(a, default=0) / 3),
    ],
)
def test_each_family_follows_its_formula(m, formula):
    table = [formula(members(subset, 4)) for subset in range(16)]
    close(m.to_table(), table)
    close(m.chain([[2, 0, 3, 1]]), [[table[4], table[5], table[13], 1]])
    close(m.shapley(), by_definition.shapley(table))


@given(measures(family="lambda"))
def test_lambda_measures_obey_sugenos_rule(m):
    table = m.to_table()
    close(table[1 << np.arange(m.n)], m.densities)
    for a, b in product(range(len(table)), repeat=2):
        if not a & b:
            close(table[a | b], table[a] + table[b] + m.lambda_ * table[a] * table[b])


@pytest.mark.parametrize("scale", [1e-100, 1e-9, 1e-4, 4e-4, 1e-2, 0.999])
def test_thousands_of_densities_are_kept(scale):
    densities = np.random.default_rng(0).random(5000) * scale
    m = fq.LambdaMeasure(densities)
    chain = m.chain(np.arange(5000))
    assert chain[-1] == 1
    assert (np.diff(chain) >= 0).all()
    assert m(np.eye(5000, dtype=bool)[:50]) == pytest.approx(densities[:50], rel=1e-8, abs=0)


@pytest.mark.parametrize("scale", [1e-4, 1e-2, 0.999])
def test_lambda_shapley_values_sum_to_one_at_any_size(scale):
    close(fq.LambdaMeasure(np.random.default_rng(0).random(600) * scale).shapley().sum(), 1)


def at_size(n):
    weights = np.random.default_rng(0).random(n)
    masses = {(0, n - 1): 0.5, tuple(range(70)): 0.25, (n // 2,): 0.25}
    return [
        fq.AdditiveMeasure(weights),
        fq.SymmetricMeasure(np.linspace(0, 1, n + 1) ** 2),
        fq.QuantifiedMeasure(fq.most, np.ones(n)),
        fq.LambdaMeasure(weights / n),
        fq.NecessityMeasure(weights / weights.max()),
        fq.PlausibilityMeasure(masses, n),
        fq.KAdditiveMeasure({(0,): 0.6, (n - 1,): 0.6, (0, n - 1): -0.2}),
    ]


@pytest.mark.parametrize("m", at_size(200), ids=lambda m: type(m).__name__)
def test_no_table_is_needed_past_64_elements(m):
    order = np.random.default_rng(1).permutation(m.n)
    close(m.chain(order), m(np.argsort(order) <= np.arange(m.n)[:, None]))
    close(m.shapley().sum(), 1)
    assert 0 <= m.orness() <= 1
    assert m.banzhaf().shape == m.interaction().shape[1:] == (m.n,)
    assert fq.check_axioms(m).method == "structure"
    with pytest.raises(ValueError, match="the limit is 24"):
        m.to_table()


BATCHED = {
    "table": lambda w: fq.TableMeasure(fq.AdditiveMeasure(w).to_table() ** 2),
    "additive": fq.AdditiveMeasure,
    "symmetric": lambda w: fq.SymmetricMeasure(fq.AdditiveMeasure(w).to_table()[..., [0, 1, 3, 7]]),
    "quantified": lambda w: fq.QuantifiedMeasure(fq.most, w),
    "dual": lambda w: fq.QuantifiedMeasure(fq.most, w).dual(),
    "lambda": fq.LambdaMeasure,
    "possibility": lambda w: fq.PossibilityMeasure(w / w.max(axis=-1, keepdims=True)),
    "necessity": lambda w: fq.NecessityMeasure(w / w.max(axis=-1, keepdims=True)),
    "belief": lambda w: fq.BeliefMeasure({(0, 1): w[..., 0], (2,): 1 - w[..., 0]}),
    "plausibility": lambda w: fq.PlausibilityMeasure({(0, 1): w[..., 0], (2,): 1 - w[..., 0]}),
    "k-additive": lambda w: fq.KAdditiveMeasure({0: 0.5, 2: 0.5 + w[..., 0] / 2, (0, 2): -w[..., 0] / 2}),
}


@pytest.mark.parametrize("build", BATCHED.values(), ids=BATCHED)
def test_a_batch_answers_as_its_members_do(build):
    rng = np.random.default_rng(0)
    parameters, x = rng.random((2, 4, 3)), rng.random((5, 1, 4, 3))
    batch = build(parameters)
    assert batch.batch_shape == (2, 4)
    assert fq.from_json(fq.to_json(batch)) == batch
    for i, j in np.ndindex(2, 4):
        m = build(parameters[i, j])
        close(batch[i, j].to_table(), m.to_table())
        for index in ["to_table", *INDICES]:
            close(getattr(batch, index)()[i, j], getattr(m, index)())
        close(batch.of({0, 2})[i, j], m.of({0, 2}))
        for integral in fq.sugeno, fq.choquet:
            close(integral(x, batch)[:, i, j], integral(x[:, 0, j], m))


@pytest.mark.parametrize("build", BATCHED.values(), ids=BATCHED)
def test_no_rows_give_no_results(build):
    assert fq.choquet(np.empty((0, 3)), build(np.full(3, 0.4))).shape == (0,)
    assert fq.sugeno(np.empty((0, 3)), build(np.full((2, 3), 0.4))[:0]).shape == (0,)


def test_kappalabs_order_is_by_size_then_lexicographic():
    by_size = ["", "a", "b", "c", "d", "ab", "ac", "ad", "bc", "bd", "cd", "abc", "abd", "acd", "bcd", "abcd"]
    values = np.linspace(0, 1, 16)
    m = fq.TableMeasure(values, order="size", names=list("abcd"))
    assert [m.of(set(subset)) for subset in by_size] == values.tolist() == m.to_table(order="size").tolist()


def test_a_mapping_names_its_elements():
    m = fq.TableMeasure({("comfort", "price"): 1, "price": 0.3, frozenset({"comfort"}): 0.5})
    assert m == fq.TableMeasure([0, 0.3, 0.5, 1], names=["price", "comfort"])
    assert m.of("comfort") == m.of({1}) == m([False, True]) == m({"comfort": True, "price": False}) == 0.5


def test_an_experts_importances_and_interactions_come_back():
    pairs = {("a", "b"): -0.3, ("c", "b"): 0.2}
    m = fq.KAdditiveMeasure.from_interactions({"a": 0.3, "b": 0.3, "c": 0.4}, pairs)
    close(by_definition.shapley(values_of(m)), [0.3, 0.3, 0.4])
    close(by_definition.interaction(values_of(m)), [[0, -0.3, 0], [-0.3, 0, 0.2], [0, 0.2, 0]])
    assert m.k == 2


@given(st.lists(st.integers(-2, 6), min_size=14, max_size=14))
@settings(max_examples=150)
def test_mobius_terms_are_accepted_just_when_they_make_a_measure(numerators):
    terms = [Fraction(0), *(Fraction(k, 30) for k in numerators)]
    terms.append(1 - sum(terms))
    table = [sum(terms[b] for b in range(16) if a & b == b) for a in range(16)]
    if by_definition.is_measure(table, 0):
        assert fq.KAdditiveMeasure(terms).to_table().tolist() == table
    else:
        with pytest.raises(ValueError, match=r"Not a fuzzy measure: μ.* exceeds μ"):
            fq.KAdditiveMeasure(terms)


PAIR = fq.TableMeasure([0, 0.3, 0.5, 1], names=["a", "b"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: fq.TableMeasure([0, 0.6, 0.5, 0.4]), "Not a fuzzy measure.* all 3 violations"),
        (lambda: fq.TableMeasure([[0, 0.5, 0.5, 1], [0, 2, 0.5, 1]]), r"at \[1\] in the batch"),
        (lambda: fq.TableMeasure({"a": 0.5, ("a", "b"): 1}), r"μ\(\{b\}\) is missing"),
        (lambda: fq.TableMeasure({("a", "b"): 1, ("b", "a"): 1}), "given twice"),
        (lambda: fq.TableMeasure([0, 1], order="binary"), "'bitmask' or 'size'"),
        (lambda: fq.TableMeasure([0, 0, 0, 1], names=["a"]), "1 names for 2 elements"),
        (lambda: fq.TableMeasure([0, 0, 0, 1], names=["a", "a"]), "'a' is repeated"),
        (lambda: fq.AdditiveMeasure([1, -1]), r"weights\[1\] is -1"),
        (lambda: fq.AdditiveMeasure({1: 1, 2: 2}), "indices 0 to 1"),
        (lambda: fq.AdditiveMeasure({"a": 1, "b": 2}, names=["a"]), "entries for b"),
        (lambda: fq.LambdaMeasure([1e-200, 1e-200]), "overflow"),
        (lambda: fq.AdditiveMeasure([]), "a number for each element"),
        (lambda: fq.QuantifiedMeasure(fq.most, [[1, 1], [0, 0]]), r"weights\[1\] is 0"),
        (lambda: fq.QuantifiedMeasure(fq.few, [1, 1]), "not a regular quantifier"),
        (lambda: fq.SymmetricMeasure([0, 0.6, 0.5, 1]), r"levels\[2\] is 0.5"),
        (lambda: fq.LambdaMeasure([0.5, 0]), "two densities"),
        (lambda: fq.PossibilityMeasure([0.5, 0.2]), "must be 1"),
        (lambda: fq.BeliefMeasure({"a": 1.5, "b": -0.5}), r"\{b\} has -0.5"),
        (lambda: fq.BeliefMeasure({"a": 0.5, "b": 0.4}), "sum of masses is 0.9"),
        (lambda: fq.KAdditiveMeasure.from_interactions([0.9, 0.1], {(0, 1): 0.5}), "at least 0.25"),
        (lambda: fq.FunctionMeasure(len, 2).of({0, 1}), "= 2, but it must be 1"),
        (lambda: fq.FunctionMeasure(len), "n= .* or names="),
        (lambda: PAIR.of({"c"}), "no element 'c'"),
        (lambda: PAIR.of([True, False]), "Boolean mask"),
        (lambda: PAIR({0, 1}), r"use m\.of"),
        (lambda: PAIR.chain([0, 0]), "each index"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
