"""Multi-label text categorization with a linguistically quantified threshold."""

from __future__ import annotations

from importlib import import_module
from typing import Any

# Names load on first use, so that `textcat --help` does not wait for scikit-learn.
_HOMES = {
    "Calibrator": "calibration",
    "Corpus": "corpus",
    "CorpusError": "errors",
    "Document": "corpus",
    "GaussianWeighting": "scorers.gaussian_weighting",
    "ModelFileError": "errors",
    "TextCategorizer": "categorizer",
    "TextcatError": "errors",
    "TextcatWarning": "errors",
    "ThresholdedClassifier": "thresholded",
    "read_corpus": "corpus",
}
_MODULES = ("evaluation", "plot", "thresholds")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"textcat.{name}")
    if name in _HOMES:
        return getattr(import_module(f"textcat.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'textcat' has no attribute {name!r}")
