"""Plots of fuzzy measures and of the Sugeno integral."""

__all__: list[str] = []
