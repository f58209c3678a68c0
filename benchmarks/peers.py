"""Rival categorizers, set up as their own manuals advise. Each is trained when it is made."""

from __future__ import annotations

import os
import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC


class ScikitLearn:
    """Sublinear TF-IDF less stop words, and a linear SVM for each category."""

    class_weight: str | None = None

    def __init__(self, texts: list[str], labels: list[list[str]]) -> None:
        self.vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
        self.binarizer = MultiLabelBinarizer()
        self.learn(self.vectorizer.fit_transform(texts), self.binarizer.fit_transform(labels))

    def learn(self, X: object, Y: NDArray[np.int64]) -> None:
        self.model = OneVsRestClassifier(LinearSVC(class_weight=self.class_weight, random_state=0)).fit(X, Y)

    def margins(self, X: object) -> NDArray[np.float64]:
        return self.model.decision_function(X)

    def predict(self, texts: list[str]) -> list[tuple[str, ...]]:
        """Give every label with a positive margin, and at least the best one."""
        margins = self.margins(self.vectorizer.transform(texts))
        return self.binarizer.inverse_transform((margins > 0) | (margins == margins.max(axis=1)[:, None]))


class Balanced(ScikitLearn):
    """The same with balanced classes, which is slower and more accurate."""

    class_weight = "balanced"

    def learn(self, X: object, Y: NDArray[np.int64]) -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            super().learn(X, Y)


class LibMultiLabel(ScikitLearn):
    """The same vectors, with LibMultiLabel's SVMs and their tuned thresholds."""

    def learn(self, X: object, Y: NDArray[np.int64]) -> None:
        from libmultilabel import linear
        from scipy.sparse import csc_matrix, csr_matrix

        class Labels(csc_matrix):
            def sum(self, axis: int | None = None, **options: object) -> object:
                # Version 0.10 asks for axis 2, which SciPy refuses, to count each label's documents.
                return super().sum(0 if axis == 2 else axis, **options)

        np.random.seed(0)  # noqa: NPY002 - its folds come from the global generator
        self.model = linear.train_thresholding(
            Labels(Y), csr_matrix(X), options="-s 2 -B 1 -m 1", verbose=False
        )

    def margins(self, X: object) -> NDArray[np.float64]:
        return np.asarray(self.model.predict_values(X))


class Omikuji(ScikitLearn):
    """The same vectors, with Omikuji's default label trees on one thread.

    It only ranks, so each text gets as many labels as the training texts have on average.
    """

    def learn(self, X: Any, Y: NDArray[np.int64]) -> None:
        import omikuji

        self.count = max(round(Y.sum() / len(Y)), 1)
        lines = [f"{X.shape[0]} {X.shape[1]} {Y.shape[1]}"]
        for labels, pairs in zip(Y, _pairs(X), strict=True):
            features = " ".join(f"{column}:{value:.6f}" for column, value in pairs)
            lines.append(f"{','.join(map(str, np.flatnonzero(labels)))} {features}".rstrip())
        with tempfile.TemporaryDirectory() as folder, _silence():
            (path := Path(folder, "train.txt")).write_text("\n".join(lines) + "\n")
            self.model = omikuji.Model.train_on_data(str(path), n_threads=1)

    def predict(self, texts: list[str]) -> list[tuple[str, ...]]:
        ranked = (
            self.model.predict(pairs, top_k=self.count) for pairs in _pairs(self.vectorizer.transform(texts))
        )
        return [tuple(self.binarizer.classes_[label] for label, _ in best) for best in ranked]


@contextmanager
def _silence() -> Iterator[None]:
    """Drop what compiled code prints."""
    kept = {number: os.dup(number) for number in (1, 2)}
    with open(os.devnull, "w") as nowhere:
        try:
            for number in kept:
                os.dup2(nowhere.fileno(), number)
            yield
        finally:
            for number, copy in kept.items():
                os.dup2(copy, number)
                os.close(copy)


def _pairs(X: Any) -> list[list[tuple[int, float]]]:
    rows = (np.split(each, X.indptr[1:-1]) for each in (X.indices, X.data))
    return [sorted(zip(*map(np.ndarray.tolist, row), strict=True)) for row in zip(*rows, strict=True)]


class FastText:
    """One-vs-all fastText, with the learning rate and epochs of its tutorial."""

    def __init__(self, texts: list[str], labels: list[list[str]]) -> None:
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            rows = zip(texts, labels, strict=True)
            lines = (
                " ".join([*(f"__label__{name}" for name in names), _words(text)]) for text, names in rows
            )
            (path := Path(folder, "train.txt")).write_text("\n".join(lines), encoding="utf-8")
            # Version 0.9.3 now and then stops on NaN, and with under 10 threads it often does.
            for rate in (0.5, 0.5, 0.25, 0.1):
                with suppress(RuntimeError):
                    self.model = fasttext.train_supervised(
                        str(path), loss="ova", lr=rate, epoch=25, thread=12, verbose=0
                    )
                    return
        raise RuntimeError("fastText met NaN at every learning rate.")

    def predict(self, texts: list[str]) -> list[list[str]]:
        ranked = zip(*self.model.predict(list(map(_words, texts)), k=10), strict=True)
        return [[name[9:] for name in names[: max(1, int((p >= 0.5).sum()))]] for names, p in ranked]


_WORD = re.compile(r"\w+")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def installed() -> dict[str, type[ScikitLearn | FastText]]:
    optional = {"fastText": FastText, "LibMultiLabel": LibMultiLabel}
    return {"scikit-learn": ScikitLearn, "scikit-learn, balanced": Balanced} | {
        name: peer for name, peer in optional.items() if find_spec(name.lower())
    }
