"""Tokens and the term matrix."""
