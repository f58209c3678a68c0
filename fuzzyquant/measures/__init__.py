"""Fuzzy measures: their families, axioms, indices and fitting."""

from fuzzyquant.measures._axioms import check_axioms
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._evidence import BeliefMeasure, PlausibilityMeasure
from fuzzyquant.measures._fitting._measure import fit_measure
from fuzzyquant.measures._k_additive import KAdditiveMeasure
from fuzzyquant.measures._lambda import LambdaMeasure
from fuzzyquant.measures._nearest import nearest_measure
from fuzzyquant.measures._possibility import NecessityMeasure, PossibilityMeasure
from fuzzyquant.measures._properties import check_property
from fuzzyquant.measures._quantified import QuantifiedMeasure
from fuzzyquant.measures._random import random_measure
from fuzzyquant.measures._report import Report, Violation
from fuzzyquant.measures._table import FunctionMeasure, TableMeasure
from fuzzyquant.measures._transforms import mobius_transform, zeta_transform
from fuzzyquant.measures._weighted import AdditiveMeasure, SymmetricMeasure

__all__ = [
    "AdditiveMeasure",
    "BeliefMeasure",
    "FunctionMeasure",
    "KAdditiveMeasure",
    "LambdaMeasure",
    "Measure",
    "NecessityMeasure",
    "PlausibilityMeasure",
    "PossibilityMeasure",
    "QuantifiedMeasure",
    "Report",
    "SymmetricMeasure",
    "TableMeasure",
    "Violation",
    "check_axioms",
    "check_property",
    "fit_measure",
    "mobius_transform",
    "nearest_measure",
    "random_measure",
    "zeta_transform",
]
