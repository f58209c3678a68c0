"""Plots that take and return a matplotlib Axes."""
