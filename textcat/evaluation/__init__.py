"""Measure how good predictions are."""

from textcat.evaluation.metrics import CategoryMetrics, Metrics, score_labels

__all__ = ["CategoryMetrics", "Metrics", "score_labels"]
