"""Linguistic summaries: the quantified sentences that are true of a table."""

from fuzzyquant.summaries._search import summarize
from fuzzyquant.summaries._sentence import Summary
from fuzzyquant.summaries._variable import LinguisticVariable

__all__ = ["LinguisticVariable", "Summary", "summarize"]
