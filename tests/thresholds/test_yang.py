from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.thresholds.examples import AVERAGES, exact, exact_f1, labelled, matrices, most, noisy, ranking
from textcat import TextcatError
from textcat.thresholds import GlobalCut, PCut, RCut, RTCut, SCut, SCutFBR

averages = st.sampled_from(AVERAGES)
margins = st.integers(-4, 4).map(float)


def rcut(scores, t):
    return np.array([[ranking(row).index(c) < t for c in range(len(row))] for row in scores])


def blended(scores):
    return np.array(
        [[len(row) - ranking(row).index(c) + s / (max(row) + 1) for c, s in enumerate(row)] for row in scores]
    )


def pcut(scores, Y, factor):
    mask = np.zeros(scores.shape, dtype=bool)
    for (i, c), score in np.ndenumerate(scores):
        quota = factor * Fraction(int(Y[:, c].sum()), len(Y)) * len(scores)
        without, with_ties = int((scores[:, c] > score).sum()), int((scores[:, c] >= score).sum())
        mask[i, c] = abs(with_ties - quota) <= abs(without - quota)
    return mask


def best_cut(keys, Y, average):
    return max(exact_f1(Y, keys >= t, average) for t in [*np.unique(keys), np.inf])


@given(matrices(margins), st.integers(1, 8))
def test_rcut_takes_the_best_few(scores, t):
    assert (RCut(t).predict(scores) == rcut(scores, t)).all()


@given(labelled(margins), averages)
def test_rcut_learns_the_smallest_best_rank(case, average):
    scores, Y = case
    best = max(range(1, scores.shape[1] + 1), key=lambda t: exact_f1(Y, rcut(scores, t), average))
    assert RCut(optimize=average).fit(scores, Y).rank_ == best


@given(matrices(), st.integers(-4, 32).map(lambda k: k / 4))
def test_rtcut_thresholds_rank_plus_scaled_score(scores, threshold):
    assert (RTCut(threshold).predict(scores) == (blended(scores) > threshold)).all()


@given(labelled(), averages)
def test_rtcut_learns_the_best_threshold(case, average):
    scores, Y = case
    mask = RTCut(optimize=average).fit(scores, Y).predict(scores)
    assert exact_f1(Y, mask, average) == best_cut(blended(scores), Y, average)


@given(labelled(margins), averages)
def test_the_global_cut_learns_the_best_threshold(case, average):
    scores, Y = case
    cut = GlobalCut(optimize=average).fit(scores, Y)
    assert (cut.predict(scores) == (scores > cut.threshold_)).all()
    assert exact_f1(Y, cut.predict(scores), average) == best_cut(scores, Y, average)


def test_a_threshold_parts_scores_that_are_adjacent_floats():
    scores, Y = [[1.0], [np.nextafter(1, 0)]], [[1], [0]]
    for strategy in (GlobalCut(), SCut()):
        assert strategy.fit(scores, Y).predict(scores).tolist() == [[True], [False]]


@pytest.mark.parametrize("strategy", [GlobalCut, RCut, RTCut, PCut])
def test_the_bound_on_a_large_sweep_does_not_change_its_answer(strategy, monkeypatch):
    scores, Y = noisy(200, 12)
    whole = strategy().fit(scores, Y).predict(scores)
    monkeypatch.setattr(f"{strategy.learn.__module__}.pair_budget", lambda Y: 2 * int(Y.sum()))
    assert (strategy().fit(scores, Y).predict(scores) == whole).all()


@given(labelled(margins), st.integers(0, 8).map(lambda k: Fraction(k, 4)), st.integers(2, 8))
def test_pcut_gives_each_category_its_quota(case, factor, n):
    scores, Y = case
    batch = scores[:n]
    assert (PCut(float(factor)).fit(scores, Y).predict(batch) == pcut(batch, Y, factor)).all()


def test_pcut_keeps_the_training_shares():
    scores, Y = noisy()
    assert (PCut(1).fit(scores, Y).predict(scores).sum(axis=0) == Y.sum(axis=0)).all()


@given(labelled(margins), averages)
def test_pcut_learns_the_best_factor(case, average):
    scores, Y = case
    factors = {Fraction(k, 2 * int(s)) for s in Y.sum(axis=0) if s for k in range(2 * len(Y))} | {0}
    best = max(exact_f1(Y, pcut(scores, Y, factor), average) for factor in factors)
    assert exact_f1(Y, PCut(optimize=average).fit(scores, Y).predict(scores), average) == best


def test_pcut_says_that_it_needs_a_batch():
    scores, Y = noisy()
    assert PCut.needs_batch
    with pytest.raises(TextcatError, match="needs a batch"):
        PCut().fit(scores, Y).select(scores[:1])


@given(labelled(margins), st.sampled_from([0, 0.3, 0.5, 0.8, 1]))
def test_scut_and_both_fbr_variants_equal_their_definitions(case, fbr):
    scores, Y = case
    plain, never, top = (s.fit(scores, Y) for s in (SCut(), SCutFBR(fbr, variant=0), SCutFBR(fbr)))
    for c, (column, members) in enumerate(zip(scores.T, Y.T, strict=True)):
        quality, lowest = max((exact_f1(members, column >= t, "micro"), t) for t in [*column, np.inf])
        assert (plain.predict(scores)[:, c] == (column >= lowest)).all()
        weak = quality < exact(fbr)
        assert never.thresholds_[c] == (np.inf if weak else plain.thresholds_[c])
        assert top.thresholds_[c] == (column.max() if weak else plain.thresholds_[c])


def test_a_learnt_fbr_stops_a_hopeless_category_from_flooding():
    scores, Y = noisy()
    scores[:, -1] = np.random.default_rng(1).random(len(Y))
    assert SCut().fit(scores, Y).predict(scores)[:, -1].any()
    cautious = SCutFBR().fit(scores, Y)
    assert cautious.predict(scores).any(axis=0).tolist() == [True] * 5 + [False]


@given(matrices(st.integers(-2, 12).map(lambda k: k / 10), max_columns=14, max_rows=3))
def test_confidence_is_the_truth_of_the_papers_sentence_for_the_chosen_set(scores):
    thresholds = np.resize([0.25, 0.65], scores.shape[1])
    selection = SCut(thresholds).select(scores)
    for row, labels, confidence in zip(scores, selection.labels, selection.confidence, strict=True):
        assert labels == [c for c in ranking(row) if row[c] > thresholds[c]]
        b = [exact(score) for score in row.clip(0, 1)]
        taken, total = sum(b[c] for c in labels), sum(b[c] for c in {*labels, *ranking(row)[:10]})
        expected = min(most(taken / total), most(taken / len(labels))) if labels else 0
        assert confidence == pytest.approx(float(expected))
