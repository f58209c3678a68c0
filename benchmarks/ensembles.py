"""FusionClassifier beside soft voting, stacking and its own members, on data that ships with scikit-learn."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import print_rows
from fuzzyquant.estimators import FusionClassifier


def rivals() -> dict[str, Any]:
    two_features = make_column_transformer(("passthrough", [1, 2]))
    members = [
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))),
        ("neighbours", make_pipeline(StandardScaler(), KNeighborsClassifier())),
        ("weak", make_pipeline(two_features, GaussianNB())),
    ]
    return dict(members) | {
        "soft voting": VotingClassifier(members, voting="soft"),
        "stacking": StackingClassifier(members),
        "Choquet": FusionClassifier(members),
        "Sugeno": FusionClassifier(members, integral="sugeno"),
    }


def run() -> None:
    for load in load_wine, load_breast_cancer, load_digits:
        X, y = load(return_X_y=True)
        scores, shares = defaultdict(list), defaultdict(list)
        for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(X, y):
            for name, model in rivals().items():
                p = model.fit(X[train], y[train]).predict_proba(X[test])
                truth = y[test, None] == model.classes_
                scores[name].append(
                    [np.mean(p.argmax(axis=1) == y[test]), np.square(p - truth).sum(axis=1).mean()]
                )
                if isinstance(model, FusionClassifier):
                    shares[name].append(model.measure_.shapley())
        table = []
        for name, folds in scores.items():
            (accuracy, brier), spread = np.mean(folds, axis=0), np.std(folds, axis=0, ddof=1)[0]
            shapley = ", ".join(f"{v:.2f}" for v in np.mean(shares[name], axis=0)) if name in shares else ""
            table.append([name, f"{accuracy:.3f}", f"{spread:.3f}", f"{brier:.3f}", shapley])
        headers = ["Classifier", "Accuracy", "SD over folds", "Brier score", "Shapley values"]
        print_rows(load.__name__.removeprefix("load_"), headers, table)


if __name__ == "__main__":
    run()
