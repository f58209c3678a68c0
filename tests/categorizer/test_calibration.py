from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression

from textcat import Calibrator, TextcatError, TextcatWarning
from textcat._decision.candidates import Candidates
from textcat._decision.curves import Curves, rarity
from textcat._decision.held_out import HeldOut
from textcat._util.logistic import fit_grouped, left_out


def noisy(n, categories, seed, gap=2.0):
    rng = np.random.default_rng(seed)
    Y = rng.random((n, categories)) < 0.3
    return gap * Y + rng.normal(size=Y.shape), Y


def test_degrees_are_the_true_probabilities():
    scores, Y = noisy(5000, 4, 0)
    # Bayes' rule for two unit normals 2 apart, with a prior of 0.3.
    truth = expit(2 * scores - 2 + np.log(0.3 / 0.7))
    assert np.abs(Calibrator().fit(scores, Y).transform(scores) - truth).mean() < 0.015


@pytest.mark.filterwarnings("ignore::textcat.TextcatWarning")
@given(
    st.integers(2, 60),
    st.integers(1, 4),
    st.integers(0, 99),
    st.sampled_from([-2, 0, 2]),
    st.floats(0, 5),
    st.booleans(),
)
def test_a_degree_never_falls_as_its_score_rises(n, categories, seed, gap, rise, positive):
    scores, Y = noisy(n, categories, seed, gap)
    scores = np.exp(scores) if positive else scores
    calibrator, raised = Calibrator().fit(scores, Y), scores.copy()
    raised[:, 0] += rise
    assert (calibrator.transform(raised)[:, 0] >= calibrator.transform(scores)[:, 0] - 1e-12).all()


@pytest.mark.filterwarnings("ignore::textcat.TextcatWarning")
@given(st.integers(2, 60), st.integers(1, 4), st.integers(0, 99), st.sampled_from([-2, 0, 2]))
def test_no_degree_falls_as_all_margins_rise_alike(n, categories, seed, gap):
    scores, Y = noisy(n, categories, seed, gap)
    calibrator = Calibrator().fit(scores - 9, Y)
    assert (calibrator.transform(scores - 8) >= calibrator.transform(scores - 9) - 1e-12).all()


def test_ten_documents_keep_the_raw_ranking_and_warn():
    scores, Y = noisy(10, 4, 1, gap=-1)
    with pytest.warns(TextcatWarning, match="10 documents are too few"):
        degrees = Calibrator().fit(scores, Y).transform(scores)
    assert (degrees.argsort(axis=1) == scores.argsort(axis=1)).all()


def test_each_category_has_a_curve_of_its_own_unless_they_are_shared():
    scores, Y = noisy(3000, 6, 0)
    truth, shifted = expit(2 * scores - 2 + np.log(0.3 / 0.7)), scores + np.resize([1, -1], 6)
    held = HeldOut.of(shifted, Y)
    assert np.abs(held.curves.degrees(shifted) - truth).mean() < 0.025
    assert np.abs(held.fit_curves(shared=True).degrees(shifted) - truth).mean() > 0.08


def test_a_rare_category_is_pulled_towards_the_others():
    rng = np.random.default_rng(0)
    Y = rng.random((400, 60)) < 0.02
    scores = 2.5 * Y + rng.normal(size=Y.shape)
    truth = expit(2.5 * scores - 2.5**2 / 2 + np.log(0.02 / 0.98))
    assert np.abs(Calibrator().fit(scores, Y).transform(scores) - truth)[truth > 0.1].mean() < 0.08


def test_a_listed_category_with_no_document_borrows_a_curve():
    scores, Y = noisy(600, 4, 0, gap=3)
    Y[:, 3] = False
    held, clear = HeldOut.of(scores, Y), np.array([[0, 0, 0, 4.0]])
    assert held.curves.degrees(clear)[0, 3] < 0.1
    assert replace(held, listed=True).curves.degrees(clear)[0, 3] > 0.9


@pytest.mark.parametrize(
    "form",
    [expit, np.exp, lambda Z: expit(Z + 45), lambda Z: log_expit(Z + 40), lambda Z: expit(Z).round(14)],
)
def test_scores_that_crowd_at_an_end_calibrate_as_well_as_their_log_odds(form):
    noise, Y = noisy(3000, 5, 0, gap=0)
    Z = 5 * (2 * Y - 1 + 0.7 * noise) - 20

    def brier(scores):
        curves = Calibrator().fit(scores[:1500], Y[:1500])._curves
        return ((Curves.from_state(curves.to_state(), 5).degrees(scores[1500:]) - Y[1500:]) ** 2).mean()

    assert brier(form(Z)) == pytest.approx(brier(Z), abs=0.003)


def test_the_estimate_of_leaving_a_case_out_is_near_a_fit_without_it():
    rng = np.random.default_rng(0)
    features, groups = rng.normal(size=(2, 60)), np.arange(60) % 3
    outcomes = rng.random(60) < expit(2 * features[0])

    def logits(kept):
        cases = features[:, kept], outcomes[kept], groups[kept], np.ones((3, 1))
        fitted = fit_grouped(*cases, prior=np.zeros(2), prior_strength=1e9, pull=1)
        return (fitted[groups].T * features).sum(axis=0)

    full = logits(groups >= 0)
    changes = [logits(np.arange(60) != case)[case] - full[case] for case in range(60)]
    assert left_out(features, outcomes, groups, full, 1) == pytest.approx(changes, rel=0.1, abs=0.01)


def test_a_label_on_every_document_has_degree_one():
    scores, Y = noisy(100, 3, 2)
    Y[:, 1] = True
    assert (Calibrator().fit(scores, Y).transform(scores)[:, 1] == 1).all()


@given(st.integers(0, 99), st.booleans())
def test_the_shortcut_over_candidates_gives_the_same_degrees(seed, roots):
    scores, Y = noisy(40, 20, seed)
    scores = np.exp(scores) if roots else scores
    curves = Curves.fit(found := Candidates.of([(np.arange(40), scores)], csr_array(Y), roots=roots))
    expected = np.take_along_axis(curves.degrees(scores), found.columns, axis=1)
    assert expit(curves.candidate_logits(found)) == pytest.approx(expected)


def test_grouped_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    features, groups = rng.normal(size=(2, 600)), rng.integers(0, 3, 600)
    outcomes = rng.random(600) < expit(features[0] * (1 + groups))
    design = np.hstack([features.T] + [features.T * (groups == group)[:, None] for group in range(3)])
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(design, outcomes).coef_.reshape(4, 2)
    ours = fit_grouped(
        features, outcomes, groups, np.ones((3, 1)), prior=np.zeros(2), prior_strength=1, pull=1
    )
    assert ours == pytest.approx(peer[0] + peer[1:], abs=0.01)


def test_the_rare_boost_has_a_mean_of_one_over_the_labels():
    factors = np.exp(rarity(np.array([1, 4, 100]), 0.5))
    assert factors / factors[0] == pytest.approx([1, 0.5, 0.1])
    assert factors @ [1, 4, 100] == pytest.approx(105)


def test_a_frames_columns_are_matched_by_name():
    scores, Y = noisy(100, 3, 3)
    frame = pd.DataFrame(scores, columns=list("abc"))
    calibrator = Calibrator().fit(frame, Y)
    assert calibrator.transform(frame[list("cab")]) == pytest.approx(
        calibrator.transform(scores)[:, [2, 0, 1]]
    )


def test_a_score_that_is_not_finite_is_named():
    with pytest.raises(TextcatError, match=r"scores\[1, 0\] is nan"):
        Calibrator().fit([[1, 2], [np.nan, 0]], [[0, 1], [1, 0]])
