"""Values that pyfmtools, kappalab and lfl computed."""

import json

import pytest

import fuzzyquant as fq
from tests.fuzzy.measures.definitions import PROPERTIES, close


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "cases" / "measure-values.json").read_text())


def answers(m, case):
    k = next(k for k in range(1, m.n + 1) if fq.check_property(m, f"{k}-additive"))
    return {
        "choquet": fq.choquet(case["inputs"], m),
        "sugeno": fq.sugeno(case["inputs"], m),
        "choquet_signed": fq.choquet(case["signed_inputs"], m),
        "sipos_signed": fq.sipos(case["signed_inputs"], m),
        "moebius": m.mobius(),
        "dual": m.dual().to_table(),
        "shapley": m.shapley(),
        "banzhaf": m.banzhaf(),
        "interaction": m.interaction(),
        "orness": m.orness(),
        "entropy": m.entropy(),
        "entropy_normalized": m.entropy(normalize=True),
        "monotone": fq.check_axioms(m).ok,
        "k_additivity": k,
        **{name.replace("-", "_"): fq.check_property(m, name).ok for name in PROPERTIES},
    }


def own_family(case):
    """Build the case's measure in the family that has formulas for it."""
    table, expected, n = case["measure"], case["expected"], case["n"]
    match case["kind"]:
        case "additive":
            return fq.AdditiveMeasure([table[1 << i] for i in range(n)])
        case "symmetric":
            return fq.SymmetricMeasure([table[(1 << size) - 1] for size in range(n + 1)])
        case "belief":
            return fq.BeliefMeasure(expected["moebius"])
        case "plausibility":
            return fq.PlausibilityMeasure(fq.mobius_transform(expected["dual"]))
        case "two_additive":
            pairs = expected["interaction"]
            return fq.KAdditiveMeasure.from_interactions(expected["shapley"], pairs)
    return fq.KAdditiveMeasure(expected["moebius"])


@pytest.mark.parametrize("build", [lambda case: fq.TableMeasure(case["measure"]), own_family])
def test_every_reference_value_is_matched(reference, build):
    assert reference["cases"]
    for case in reference["cases"]:
        found = answers(build(case), case)
        assert found.keys() == case["expected"].keys()
        for name, expected in case["expected"].items():
            print(case["id"], name)
            close(found[name], expected)


def test_sugeno_integrals_under_most_are_matched(reference):
    assert reference["quantifier_cases"]
    for case in reference["quantifier_cases"]:
        close(fq.sugeno(case["x"], fq.QuantifiedMeasure(fq.most, case["w"])), case["sugeno"])
