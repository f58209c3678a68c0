"""The sample corpus that ships with the package."""

from pathlib import Path

__all__ = ["sample_path"]


def sample_path() -> Path:
    """Return the path of the sample corpus: about 300 help-desk tickets, as JSON Lines.

    >>> sample_path().name
    'tickets.jsonl'

    The tickets are model-written and model-labelled. They serve to try the program, not to measure it.
    """
    return Path(__file__).with_name("tickets.jsonl")
