"""Scores from another system: read them, calibrate them and cut them, for ``textcat threshold``."""
