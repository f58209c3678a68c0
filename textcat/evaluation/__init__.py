"""Measure how good predictions are."""

from textcat.evaluation._acceptance import Acceptance
from textcat.evaluation._evaluate import Evaluation
from textcat.evaluation.metrics import CategoryMetrics, Metrics, score_labels

__all__ = ["Acceptance", "CategoryMetrics", "Evaluation", "Metrics", "score_labels"]
