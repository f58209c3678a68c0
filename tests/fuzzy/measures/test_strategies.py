import pytest
from hypothesis import Phase, find, given, settings

import fuzzyquant as fq
from fuzzyquant.strategies import measures


@given(measures(40))
@settings(max_examples=20)
def test_large_measures_are_drawn_from_the_families_that_need_no_table(m):
    assert m.n == 40
    assert m.chain(range(40))[-1] == 1


def test_tables_without_any_special_property_are_reached():
    def general(m):
        return not any(fq.check_property(m, name) for name in ("subadditive", "superadditive", "symmetric"))

    assert isinstance(
        find(measures(3, family="table"), general, settings=settings(phases=[Phase.generate])),
        fq.TableMeasure,
    )


def test_impossible_requests_are_explained():
    with pytest.raises(ValueError, match="Choose from"):
        measures(family="sugeno")
    with pytest.raises(ValueError, match="only in floats"):
        find(measures(family="lambda", exact=True), bool)
