import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from textcat import GaussianWeighting
from textcat._sources.weights import DocumentWeighting


@st.composite
def corpora(draw):
    n = draw(st.integers(2, 9))
    X, Y = draw(arrays(int, (n, 5), elements=st.integers(0, 2))), draw(arrays(bool, (n, 3)))
    Y[0] |= ~Y.any(axis=0)
    return X, Y.astype(int)


def plain_weight(X, Y, category, term, name, min_presence, min_expressiveness):
    shares = [(X[Y[:, c] == 1, term] > 0).mean() for c in range(Y.shape[1])]
    P = shares.pop(category)
    E = 1 - sum(shares) / len(shares)
    if not (min_presence < P and min_expressiveness + 1e-9 < E):
        return None
    variance = P * E if name == "gaussian" else P
    return P * E if name == "product" else math.exp(-((1 - P) ** 2) / (2 * variance))


def test_table_1_of_the_paper():
    X = [[int(row < holding)] for holding in (9, 4, 2) for row in range(10)]
    model = GaussianWeighting().fit(X, ["c1"] * 10 + ["c2"] * 10 + ["c3"] * 10)
    assert model.presence_.toarray().ravel() == pytest.approx([0.9, 0.4, 0.2])
    assert model.expressiveness_.toarray().ravel() == pytest.approx([0.7, 0.45, 0.35])


@given(
    corpora(),
    st.sampled_from(["gaussian", "simple", "product"]),
    st.sampled_from(["cosine", "sum", "activated"]),
    st.sampled_from([0, 0.25, 0.5]),
    st.sampled_from([0, 0.3, 0.6]),
)
def test_scores_follow_the_papers_formulas(corpus, name, normalize, min_presence, min_expressiveness):
    X, Y = corpus
    model = GaussianWeighting(
        name, normalize=normalize, min_presence=min_presence, min_expressiveness=min_expressiveness
    ).fit(X, Y)
    for category, scores in enumerate(model.decision_function(X).T):
        weights = [
            plain_weight(X, Y, category, term, name, min_presence, min_expressiveness) for term in range(5)
        ]
        for row, score in zip(X, scores, strict=True):
            active = [w for w, held in zip(weights, row, strict=True) if held and w is not None]
            length = math.hypot(*filter(None, weights)) * math.sqrt(np.count_nonzero(row))
            divisor = {"cosine": length, "sum": 3, "activated": len(active)}[normalize]
            assert score == pytest.approx(sum(active) / divisor if active else 0)


@given(corpora())
def test_correlation_is_the_smoothed_phi_coefficient(corpus):
    X, Y = corpus
    assume(not Y.all(axis=0).any())
    N, n, df, D = len(X), Y.sum(axis=0)[:, None], (X > 0).sum(axis=0), Y.T @ (X > 0)
    phi = (N * D - df * n) / np.sqrt((df + 2) * (N - df + 1) * n * (N - n))
    weights = GaussianWeighting("correlation", power=1.5).fit(X, Y).weights_
    assert weights.toarray() == pytest.approx(np.maximum(phi, 0) ** 1.5)


@given(corpora())
def test_tf_idf_is_scikit_learns(corpus):
    X = csr_array(corpus[0], dtype=float)
    ours = DocumentWeighting.tf_idf(X.shape[0], (X > 0).sum(axis=0))(X)
    assert ours.toarray() == pytest.approx(TfidfTransformer(sublinear_tf=True).fit_transform(X).toarray())


def test_a_term_whose_weight_underflows_still_counts_as_activated():
    X = np.zeros((4001, 2))
    X[:4000, 0] = X[0, 1] = 1
    model = GaussianWeighting(normalize="activated").fit(X, [0] * 4000 + [1])
    assert model.category_scores([[1, 1]])[0, 0] == pytest.approx(0.5)


def test_a_huge_matrix_stays_sparse():
    n = 100_000
    X = csr_array((np.ones(n), np.arange(n), np.arange(n + 1)), shape=(n, n))
    model = GaussianWeighting("product").fit(X, np.arange(n) % 5)
    assert model.weights_.nnz == n
    assert (model.predict(X) == np.arange(n) % 5).all()
