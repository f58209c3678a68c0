"""Membership functions: immutable expression trees from numbers to degrees."""

from fuzzyquant.membership._custom import custom
from fuzzyquant.membership._linear import piecewise_linear, ramp, step, trapezoid, triangle
from fuzzyquant.membership._smooth import bell, gaussian, s_curve, sigmoid
from fuzzyquant.membership._tree import Membership

__all__ = [
    "Membership",
    "bell",
    "custom",
    "gaussian",
    "piecewise_linear",
    "ramp",
    "s_curve",
    "sigmoid",
    "step",
    "trapezoid",
    "triangle",
]
