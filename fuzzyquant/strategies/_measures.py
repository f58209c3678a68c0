"""Hypothesis strategies that construct valid fuzzy measures."""

__all__: list[str] = []
