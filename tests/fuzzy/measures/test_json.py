import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.strategies import measures
from tests.fuzzy.measures.definitions import close

# One document a line, as the first release wrote them. Never rewrite this file.
FORMAT_1 = (Path(__file__).parent / "format-1.jsonl").read_text(encoding="utf-8").splitlines()
THIRD = Fraction(1, 3)
SAVED = [
    fq.TableMeasure([0, 0.3, 0.5, 1], names=["price", "café"]),
    fq.TableMeasure([0, THIRD, THIRD, 1]),
    fq.AdditiveMeasure([[3, 1], [1, 1]]),
    fq.SymmetricMeasure([0, 0.25, 1]),
    fq.QuantifiedMeasure(fq.most, [3, 1]),
    fq.LambdaMeasure([0.1, 0.2, 0.3]),
    fq.LambdaMeasure([0.1, 0.2, 0.3]).dual(),
    fq.PossibilityMeasure([1, 0.2]),
    fq.NecessityMeasure([1, 0.2]),
    fq.BeliefMeasure({"flu": 0.75, ("flu", "cold"): 0.25}),
    fq.PlausibilityMeasure({0: THIRD, (0, 1): 2 * THIRD}, 3),
    fq.KAdditiveMeasure({0: 0.75, 1: 0.5, (0, 1): -0.25}),
]


def test_format_1_opens_for_good():
    assert [fq.from_json(line) for line in FORMAT_1] == SAVED


@given(st.booleans().flatmap(lambda exact: measures(exact=exact)), st.booleans())
@settings(max_examples=150)
def test_measures_round_trip(m, dual):
    m = m.dual() if dual else m
    twin = fq.from_json(fq.to_json(m))
    assert twin == m
    assert twin.to_table().dtype == m.to_table().dtype
    close(twin.to_table(), m.to_table(), 0)


def test_a_function_is_refused_with_a_remedy():
    m = fq.FunctionMeasure(lambda subset: len(subset) / 2, 2)
    for each in m, m.dual():
        with pytest.raises(ValueError, match="TableMeasure"):
            fq.to_json(each)


def test_a_saved_table_is_checked_again():
    with pytest.raises(ValueError, match="Not a fuzzy measure"):
        fq.from_json(FORMAT_1[0].replace("0.3", "1.3"))


@pytest.mark.parametrize("line", FORMAT_1, ids=range(len(FORMAT_1)))
def test_a_damaged_field_is_a_value_error(line):
    document = json.loads(line)
    sound = document["measure"]
    junk = [
        None,
        True,
        -1,
        1.5,
        "x",
        {},
        [],
        [[]],
        [None],
        ["1/0"],
        [[1], [1, 99]],
        [10**400, 1],
        [{}],
        10**400,
    ]
    for field in sound:
        damaged = [sound | {field: value} for value in junk if field != "names" or value is not None]
        if field != "names":
            damaged.append({key: value for key, value in sound.items() if key != field})
        for each in [*damaged, sound | {"extra": 1}]:
            with pytest.raises(ValueError, match=r"\w"):
                fq.from_json(json.dumps(document | {"measure": each}))
