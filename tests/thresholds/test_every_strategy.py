import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from tests.thresholds.examples import any_degree, labelled, noisy
from textcat import TextcatError
from textcat._cuts.ranking import top_ranks_packed, top_ranks_plain
from textcat._cuts.registry import NAMES
from textcat._cuts.selection import concatenate, restrict
from textcat._cuts.state import make_strategy
from textcat.thresholds import (
    GlobalCut,
    PCut,
    QuantifiedCut,
    RCut,
    RTCut,
    SCut,
    SCutFBR,
    SiblingCut,
    Strategy,
    as_estimator,
)

every = pytest.mark.parametrize("name", NAMES)
online = pytest.mark.parametrize("name", [name for name in NAMES if name != "pcut"])
SCORES, Y = noisy()
CLASSES = list("uvwxyz")


def assert_same(first, second):
    assert first.labels == second.labels
    for field in ("mask", "rank", "confidence", "order", "top_scores", "truth", "coverage", "purity"):
        assert_array_equal(getattr(first, field), getattr(second, field), err_msg=field)


@online
@settings(max_examples=20)
@given(labelled(any_degree))
def test_a_document_gets_the_same_labels_alone_as_in_a_batch(name, case):
    strategy = make_strategy(name).fit(*case)
    assert_same(concatenate([strategy.select([row]) for row in case[0]]), strategy.select(case[0]))


@online
def test_a_batch_of_several_blocks_agrees_with_single_documents(name):
    scores, labels = noisy(3000, 90)
    scores = np.where(scores > 0.3, scores.round(2), 0)
    labels[:, 12:] = False
    strategy = make_strategy(name).fit(scores[:200], labels[:200])
    batch = strategy.select(scores)
    for row in range(0, 3000, 97):
        alone = strategy.select(scores[row])
        assert (alone.labels[0], alone.confidence[0]) == (batch.labels[row], batch.confidence[row])


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, -0.0]), min_size=1),
    st.sampled_from([1, 2, 11, 90, 256, 257, 700]),
    st.integers(1, 15),
    st.sampled_from([0, 2e-16, 1e-9, 1e-5, 0.5]),
)
def test_the_packed_ranking_equals_a_stable_sort(values, width, depth, jitter):
    rng = np.random.default_rng(0)
    scores = rng.choice(values, (9, width)) * (1 - jitter * rng.integers(0, 3, (9, width)))
    for fast, plain in zip(top_ranks_packed(scores, depth), top_ranks_plain(scores, depth), strict=True):
        assert_array_equal(fast, plain)


@every
def test_the_order_of_the_training_rows_changes_nothing(name):
    tied, shuffle = SCORES.round(1), np.random.default_rng(0).permutation(len(Y))
    first = make_strategy(name, optimize="example").fit(tied, Y)
    second = make_strategy(name, optimize="example").fit(tied[shuffle], Y[shuffle])
    assert_same(first.select(SCORES), second.select(SCORES))


@every
def test_every_kind_of_matrix_gives_the_same_selection(name):
    scores = SCORES.astype(np.float32)
    expected = make_strategy(name).fit(scores.astype(float), Y).select(scores.astype(float), CLASSES)
    frame = pd.DataFrame(scores, columns=CLASSES)
    reversed_labels = pd.DataFrame(Y, columns=CLASSES).iloc[:, ::-1]
    assert_same(make_strategy(name).fit(frame, reversed_labels).select(frame), expected)
    for kind in (csr_array, np.asfortranarray, np.ndarray.tolist):
        strategy = make_strategy(name).fit(kind(scores), kind(Y.astype(int)))
        assert_same(strategy.select(kind(scores), CLASSES), expected)
        assert_array_equal(strategy.predict(kind(scores)), expected.mask)


@every
def test_no_documents_give_an_empty_selection(name):
    selection = make_strategy(name).fit(SCORES, Y).select(np.empty((0, 6)))
    assert (len(selection), selection.mask.shape, selection.labels) == (0, (0, 6), [])


@every
def test_a_strategy_survives_pickling_and_cloning(name):
    strategy = as_estimator(make_strategy(name).fit(SCORES, Y))
    assert isinstance(strategy, Strategy)
    assert_same(pickle.loads(pickle.dumps(strategy)).select(SCORES), strategy.select(SCORES))
    assert_same(clone(strategy).fit(SCORES, Y).select(SCORES), strategy.select(SCORES))


@pytest.mark.parametrize(
    ("kind", "parameter", "value"),
    [
        (QuantifiedCut, "max_rank", 3), (QuantifiedCut, "min_total", 0.0), (SiblingCut, "count_self", False),
        (RCut, "rank", 5), (PCut, "factor", 0.1), (RTCut, "threshold", 0.0), (GlobalCut, "threshold", 0.99),
        (SCutFBR, "fbr", 0.95), (SCut, "thresholds", [0.5] * 6),
    ],
)  # fmt: skip
def test_fit_keeps_a_given_parameter_and_refuses_a_bad_one(kind, parameter, value):
    assert_array_equal(getattr(kind(**{parameter: value}).fit(SCORES, Y), f"{parameter}_"), value)
    for bad in ("many", float("nan")):
        with pytest.raises(TextcatError, match=parameter):
            kind(**{parameter: bad}).fit(SCORES, Y)


@pytest.mark.parametrize("name", NAMES[1:])
def test_a_strategy_with_something_to_learn_asks_to_be_fitted(name):
    with pytest.raises(NotFittedError, match=r"Call fit\(scores, Y\)"):
        make_strategy(name).select(SCORES)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: QuantifiedCut().select([[0.2, 1.2]]), r"scores\[0, 1\] is 1.2.*Calibrator"),
        (lambda: RTCut(1).select([[0.2], [-3]]), r"scores\[1, 0\] is -3.0.*0 or more"),
        (lambda: RCut(1).select([[0.2, np.nan]]), r"scores\[0, 1\] is nan"),
        (lambda: RCut(1).select([[0.2], [0.1, 0.3]]), "documents by categories"),
        (lambda: RCut(1).select(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
        (lambda: RCut(1).select([[0.2, 0.1]], classes="ab"), "list of 2 names"),
        (lambda: RCut().fit(SCORES, Y[:, :2]), r"\(300, 2\).*\(300, 6\)"),
        (lambda: RCut().fit(SCORES, 2 * Y), "only 0 and 1"),
        (lambda: RCut().fit(SCORES[:0], Y[:0]), "no documents"),
        (lambda: RCut(optimize="best").fit(SCORES, Y), "micro, macro, example"),
        (lambda: SCut().fit(SCORES, Y).select([[0.5]]), "1 categories.*fitted on 6"),
        (lambda: SiblingCut(similarity=abs).fit(SCORES, Y), "similarity"),
        (lambda: SiblingCut("at least 3").fit(SCORES, Y), "relative"),
        (lambda: QuantifiedCut(conjunction="and").select(SCORES), "minimum"),
        (lambda: RCut(1).select(SCORES).measure(0), "QuantifiedCut"),
        (lambda: make_strategy("best"), "quantified, sibling"),
        (lambda: make_strategy("scut", purity="most"), "belongs to the quantified cut"),
    ],
)
def test_bad_input_is_named(work, message):
    with pytest.raises(TextcatError, match=message):
        work()


@every
def test_a_frames_columns_are_matched_by_name(name):
    frame, places = pd.DataFrame(SCORES, columns=CLASSES), [2, 0, 5, 1, 3, 4]
    strategy = make_strategy(name).fit(frame, Y)
    plain, moved = strategy.select(frame), strategy.select(frame.iloc[:, places])
    assert [set(names) for names in moved.labels] == [set(names) for names in plain.labels]
    assert_array_equal(moved.classes[moved.order], plain.classes[plain.order])
    assert_array_equal(moved.mask, plain.mask[:, places])
    assert_array_equal(strategy.predict(frame.iloc[:, places]), moved.mask)
    with pytest.raises(TextcatError, match=r"columns differ.*'a', 'u'"):
        strategy.select(frame.rename(columns={"u": "a"}))


def test_labels_are_best_first_even_beyond_the_tenth():
    selection = GlobalCut(4.5).select([np.arange(30)])
    assert selection.labels == [list(range(29, 4, -1))]


@every
@pytest.mark.parametrize("single", [False, True])
def test_restricting_empties_the_flagged_rows_and_can_keep_one_label(name, single):
    selection = make_strategy(name).fit(SCORES, Y).select(SCORES, CLASSES)
    empty = np.arange(len(Y)) % 3 == 0
    restricted = restrict(selection, SCORES, empty=empty, single=single)
    wanted = [[CLASSES[best]] for best in SCORES.argmax(axis=1)] if single else selection.labels
    assert restricted.labels == [
        [] if flagged else names for flagged, names in zip(empty, wanted, strict=True)
    ]
    assert_array_equal(restricted.mask, [[c in names for c in CLASSES] for names in restricted.labels])
    assert not restricted.confidence[empty].any()
    if not single:
        assert_array_equal(restricted.confidence[~empty], selection.confidence[~empty])
    elif selection.truth is not None:
        assert_array_equal(restricted.confidence[~empty], selection.truth[~empty, 0])
