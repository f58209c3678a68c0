"""Fitting a measure. `_spaces` builds designs and constraints, `_solvers` solves, and the rest join them."""
