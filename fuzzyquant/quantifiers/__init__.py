"""Linguistic quantifiers: the class, the named ones, and phrases that stand for them."""

from fuzzyquant.quantifiers._mixture import mixture
from fuzzyquant.quantifiers._named import (
    about,
    almost_all,
    at_least,
    at_most,
    exists,
    few,
    fewer_than,
    for_all,
    identity,
    many,
    more_than,
    most,
    power_quantifier,
)
from fuzzyquant.quantifiers._phrases import parse_quantifier
from fuzzyquant.quantifiers._quantifier import Quantifier

__all__ = [
    "Quantifier",
    "about",
    "almost_all",
    "at_least",
    "at_most",
    "exists",
    "few",
    "fewer_than",
    "for_all",
    "identity",
    "many",
    "mixture",
    "more_than",
    "most",
    "parse_quantifier",
    "power_quantifier",
]
