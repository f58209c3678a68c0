"""Pictures of selections and of their quality. Each function returns its matplotlib Axes."""

from textcat.plot._quality import accuracy_by_confidence, confusions, f1_by_category
from textcat.plot._truth import truth_curves

__all__ = ["accuracy_by_confidence", "confusions", "f1_by_category", "truth_curves"]
