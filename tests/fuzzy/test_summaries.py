import copy
import datetime
import math
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant import LinguisticVariable, strategies

AGE = LinguisticVariable("age", {"young": fq.ramp(40, 30), "old": fq.ramp(50, 60)}, adjective=True)
PAY = LinguisticVariable(
    "pay", {"low": fq.ramp(40, 30), "high": fq.ramp(50, 60)}, predicate="earn a {} salary"
)
STAFF = {
    "age": [22, 24, 26, 28, 29, 62, 64, 66],
    "pay": [20, 21, 22, 23, 24, 70, 70, 70],
    "team": ["sales", "ops", "sales", "ops", "sales", "ops", "sales", "ops"],
}
TERMS = {"low": fq.ramp(0.5, 0), "high": fq.ramp(0.25, 1)}


def sentences(*arguments, **options):
    return [str(summary) for summary in fq.summarize(*arguments, subject="employees", **options)]


@settings(max_examples=15)
@given(strategies.degree_arrays((3, 6), dyadic=True), st.sampled_from(["zadeh", "sugeno", "gd"]))
def test_the_search_finds_what_enumeration_finds(columns, method):
    table, words = dict(zip("abc", columns, strict=True)), [fq.many, fq.at_least(count=2)]
    expected = {}
    for target, size in product(table, range(3)):
        for others in combinations([name for name in table if name != target], size):
            for q, term, *rest in product(words, *[TERMS] * (size + 1)):
                qualifiers = tuple(zip(others, rest, strict=True))
                b = np.min([np.ones(6), *(TERMS[word](table[name]) for name, word in qualifiers)], axis=0)
                p = TERMS[term](table[target])
                if b.mean() >= 0.11 and (value := fq.truth(q, p, given=b, method=method)) >= 0.61:
                    expected[q, qualifiers, (target, term)] = value, np.minimum(p, b).mean(), b.mean()
    variables = [LinguisticVariable(name, TERMS) for name in table]
    options = {"max_qualifiers": 2, "min_truth": 0.61, "min_focus": 0.11, "method": method}
    found = fq.summarize(table, variables, words, prune=False, **options)
    assert {(s.quantifier, s.qualifiers, s.summarizer): (s.truth, s.support, s.focus) for s in found} == {
        key: pytest.approx(values) for key, values in expected.items()
    }
    ranks = [(round(s.truth, 9), round(s.support, 9)) for s in found]
    assert ranks == sorted(ranks, reverse=True)


def test_a_stronger_quantifier_or_an_opposite_term_makes_a_sentence_needless():
    options = {"quantifiers": ["few", "most", "almost all"], "about": "pay"}
    assert sentences(STAFF, [AGE, PAY], **options) == [
        "almost all young employees earn a low salary",
        "almost all old employees earn a high salary",
    ]
    assert {"most young employees earn a low salary", "few young employees earn a high salary"} < set(
        sentences(STAFF, [AGE, PAY], prune=False, **options)
    )


def test_a_narrower_term_makes_a_sentence_needless():
    pay = LinguisticVariable("pay", {"modest": fq.ramp(90, 60), "tiny": fq.ramp(30, 25)})
    assert sentences({"pay": [20, 21, 22, 23, 50]}, [pay], fq.most) == ["most employees have tiny pay"]


def test_of_two_equal_sentences_one_stays():
    twin = fq.Quantifier(fq.most, name="plenty")
    assert sentences({"pay": [20, 21]}, [PAY], [fq.most, twin]) == ["most employees earn a low salary"]


def test_a_narrower_group_is_mentioned_only_if_more_can_be_said_of_it():
    assert (
        len(sentences(STAFF, [AGE, PAY, "team"], about="pay", max_qualifiers=2, min_truth=1, significance=1))
        == 2
    )
    assert sentences(STAFF, [AGE, PAY], about="pay", min_truth=0.6)[::2] == [
        "almost all young employees earn a low salary",
        "most employees earn a low salary",
    ]


def test_qualifiers_of_every_kind_make_one_sentence():
    table = STAFF | {"leave": [1, 1, 1, 1, 1, 9, 9, 9]}
    variables = [AGE, PAY, "team", LinguisticVariable("leave", {"little": fq.ramp(5, 2)})]
    found = sentences(table, variables, "at least 60%", max_qualifiers=3, prune=False)
    assert "at least 60% of young employees with team ops that earn a low salary have little leave" in found
    assert "at least 60% of employees with team ops and little leave are young" in found


@pytest.mark.parametrize("missing", [None, math.nan, pd.NA, " "], ids=repr)
@pytest.mark.parametrize("container", [dict, pd.DataFrame])
def test_a_missing_value_leaves_its_row_out(missing, container):
    table = container({"pay": [20, 20, missing, missing], "team": ["ops", missing, missing, missing]})
    found = fq.summarize(table, [PAY, "team"], fq.for_all)
    assert [(s.summarizer, s.truth, s.support, s.focus) for s in found] == [
        (("pay", "low"), 1, 0.5, 0.5),
        (("team", "ops"), 1, 0.25, 0.25),
    ]


def test_neither_the_container_nor_the_order_of_rows_matters():
    frame = pd.DataFrame(STAFF)
    assert len(expected := sentences(STAFF)) > 2
    for table in frame[::-1], frame.convert_dtypes(), frame.astype({"team": "category"}):
        assert sentences(table) == expected


@given(
    st.lists(st.integers(-5, 5) | st.just(0), min_size=3).filter(lambda v: len(set(v)) > 2),
    st.integers(-9, 9),
)
def test_terms_made_from_numbers_partition_them(values, scale):
    values = np.array(values) * 10.0**scale
    degrees = LinguisticVariable.from_values("x", values).degrees(values)
    np.testing.assert_allclose(degrees.sum(axis=0), 1)
    assert min(degrees[0, values.argmin()], degrees[2, values.argmax()]) > 0.99


def test_flags_are_categories():
    assert list(LinguisticVariable.from_values("x", [0.0, 1.0, math.nan]).terms) == ["0", "1"]
    assert list(LinguisticVariable.from_values("x", [True, False]).terms) == ["False", "True"]


def test_a_value_cannot_act_on_the_terminal():
    assert sentences({"tag": ["a\x1b[2J\n"]}) == [r"almost all employees have tag a\x1b[2J\n"]


def test_a_table_without_rows_has_no_summaries():
    assert fq.summarize({"age": [], "pay": []}, [AGE, PAY]) == []


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"Age": [1]}, {"variables": [AGE]}, "no column 'age'. Found: 'Age'"),
        ({"age": [1, 2], "pay": [1]}, {"variables": [AGE, PAY]}, "2 rows"),
        ({"age": [1, "1,5"]}, {"variables": [AGE]}, "'1,5' at index 1"),
        ({"id": [f"n{i}" for i in range(99)]}, {}, "'id' has 99 different"),
        (STAFF, {"significance": 5}, r"\[0, 1\]"),
        (STAFF, {"about": "salary"}, "the variables are"),
        (STAFF, {"variables": [AGE, "age"]}, "two variables"),
        (STAFF, {"min_truth": 70}, r"\[0, 1\]"),
        (STAFF, {"method": "owa"}, "Unknown method"),
        ({i: [1, 2, 3] for i in range(40)}, {"max_qualifiers": 5}, "limit is 5,000,000"),
        ([[1, 2]], {}, "dict of columns"),
    ],
)
def test_a_mistake_is_named(table, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fq.summarize(table, **options)


def test_summaries_make_a_data_frame():
    frame = pd.DataFrame(fq.summarize(STAFF, [AGE, PAY], about=("pay",)))
    assert frame["quantifier"].tolist() == [fq.almost_all] * 2
    assert frame["focus"].tolist() == [5 / 8, 3 / 8]


def test_corners_taken_for_a_shape_draw_a_warning():
    with pytest.warns(UserWarning, match="triangle"):
        fq.summarize(STAFF, [LinguisticVariable("age", {"young": [0, 20, 40]})])


def noise(seed, rows=60):
    return dict(zip("abcdefgh", np.random.default_rng(seed).random((8, rows)), strict=True))


def test_noise_has_next_to_no_significant_summaries():
    words = ["few", "most", "about half"]
    runs = [fq.summarize(noise(seed), None, words, significance=0.05) for seed in range(10)]
    assert sum(not found for found in runs) >= 9
    assert len(fq.summarize(noise(0), max_qualifiers=2, significance=1)) > 50
    assert len(fq.summarize(noise(0), max_qualifiers=2)) < 10
    assert fq.summarize(noise(0), max_qualifiers=2, significance=0.05) == []


def test_a_planted_pattern_is_found_among_noise():
    table = noise(0)
    table["h"] = table["a"] + 0.3 * table["h"]
    found = fq.summarize(table, None, ["most", "few"], max_qualifiers=2, significance=0.05, prune=False)
    assert all({"a", "h"} <= {name for name, _ in (s.summarizer, *s.qualifiers)} for s in found)
    by_text = {str(s): s for s in found}
    assert by_text["most rows with high a have high h"].lift > 2
    assert by_text["few rows with high a have low h"].lift < 0.2


def test_the_p_value_is_near_the_share_of_all_shuffles_and_grows_with_the_search():
    b, p = np.array([1, 1, 0.75, 0.5, 0.25, 0, 0, 0]), np.array([1, 0.75, 1, 0.25, 0.5, 0, 0.25, 0])
    exact = (np.array(list(permutations(p))) @ b >= p @ b).mean()
    table, term = {"b": b, "p": p, "c": b}, {"high": fq.ramp(0, 1)}

    def p_value(names):
        found = fq.summarize(
            table, [LinguisticVariable(n, term) for n in names], "most", about="p", prune=False
        )
        return next(s.p_value for s in found if s.qualifiers)

    assert exact <= p_value("bp") < 2 * exact
    assert p_value("bpc") == pytest.approx(2 * p_value("bp"))


def test_lift_and_the_quality_measures():
    young, _ = fq.summarize(STAFF, [AGE, PAY], about="pay")
    # Five of eight are young, and those five earn little. "Low" touches 20 to 40 of a range of 20 to 70.
    found = young.lift, young.imprecision, young.covering, young.appropriateness, young.length
    assert found == pytest.approx((8 / 5, 1 - 20 / 50, 1, 1 - 5 / 8, 0.5))
    (red,) = fq.summarize({"colour": ["red", "red", "red", "blue"]})
    assert (red.lift, red.p_value) == (1, 1)
    assert (red.imprecision, red.covering, red.appropriateness, red.length) == (0.5, 0.75, 0, 1)
    assert len(red) == 7  # programs unpack a summary


def test_a_summarys_figures_do_not_depend_on_the_other_targets():
    rng = np.random.default_rng(0)
    table = dict(zip("abc", rng.random(2500) + 0.2 * rng.random((3, 2500)), strict=True))
    table["b"][::3] = np.nan
    together = {each.sentence: each for each in fq.summarize(table)}
    for target in "abc":
        for each in fq.summarize(table, about=target):
            assert each.lift == together[each.sentence].lift


def test_a_polars_frame_is_a_table_too():
    pl = pytest.importorskip("polars")
    table = STAFF | {"age": [None, *STAFF["age"][1:]], "team": [*STAFF["team"][1:], None]}
    assert sentences(pl.DataFrame(table)) == sentences(table) != []
    with pytest.raises(TypeError, match="collect"):
        fq.summarize(pl.DataFrame(table).lazy())


@pytest.mark.parametrize(
    "column",
    [
        list,
        lambda days: np.array(days, dtype="datetime64[ns]"),
        lambda days: pd.Series(pd.to_datetime(days)),
        lambda days: pd.Series(pd.to_datetime(days, utc=True)),
        lambda days: pytest.importorskip("polars").Series(days),
    ],
)
def test_dates_are_early_or_late(column):
    days = [datetime.date(2024, month, 1) for month in range(1, 13)]
    table = {"day": column([*days, None]), "sales": [*range(12), 5]}
    assert "almost all employees with late day have high sales" in sentences(table, about="sales")
    assert sentences({"day": column(days[:1])})[0].startswith("almost all employees have day 2024-01-01")


def test_series_in_a_dict_go_by_their_rows():
    frame = pd.DataFrame(STAFF)
    assert sentences({"age": frame["age"], "pay": frame["pay"][::-1]}) == sentences(frame[["age", "pay"]])


def test_a_summary_unpacks_into_seven_and_keeps_its_other_figures_in_a_copy():
    (summary,) = fq.summarize({"colour": ["red", "red", "red", "blue"]})
    *_, support, _, _, _, summarizer = summary
    assert (len(summary), support, summarizer) == (7, 0.75, ("colour", "red"))
    assert copy.deepcopy(summary).lift == 1
