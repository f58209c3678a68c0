import random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC

from textcat import TextCategorizer


def needles(n, seed):
    """Return long texts of chance words, one in ten with one of three words that make it a `needle`."""
    rng = random.Random(seed)
    texts = [" ".join(f"w{rng.randrange(600)}" for _ in range(60)) for _ in range(n)]
    texts[::10] = [f"{text} key{rng.randrange(3)}" for text in texts[::10]]
    return texts, np.arange(n) % 10 == 0


def test_the_stretch_finds_a_few_telling_terms_that_a_plain_machine_loses_among_the_rest():
    (texts, inside), (new, truth) = needles(150, 0), needles(600, 1)
    model = TextCategorizer("linear", opening_weight=1).fit(texts, np.where(inside, "needle", "hay").tolist())
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    plain = LinearSVC(C=0.5).fit(vectorizer.fit_transform(texts), inside)
    ours = average_precision_score(truth, model._model.score(new).scores["words"][:, 1])
    assert ours > average_precision_score(truth, plain.decision_function(vectorizer.transform(new))) + 0.5
