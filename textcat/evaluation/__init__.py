"""Measure how good predictions are."""

from textcat.evaluation.acceptance import Acceptance
from textcat.evaluation.metrics import CategoryMetrics, Metrics, score_labels
from textcat.evaluation.predictions import Evaluation

__all__ = ["Acceptance", "CategoryMetrics", "Evaluation", "Metrics", "score_labels"]
