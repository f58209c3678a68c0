"""Fuzzy measures: their families, axioms, indices and fitting."""

from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._report import Report, Violation
from fuzzyquant.measures._table import FunctionMeasure, TableMeasure
from fuzzyquant.measures._transforms import mobius_transform, zeta_transform
from fuzzyquant.measures._weighted import AdditiveMeasure, QuantifiedMeasure, SymmetricMeasure

__all__ = [
    "AdditiveMeasure",
    "FunctionMeasure",
    "Measure",
    "QuantifiedMeasure",
    "Report",
    "SymmetricMeasure",
    "TableMeasure",
    "Violation",
    "mobius_transform",
    "zeta_transform",
]
