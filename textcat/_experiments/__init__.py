"""Comparisons of scorers and strategies, and the reproduction of the paper."""
