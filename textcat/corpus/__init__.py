"""File formats in, documents out."""

from textcat.corpus._corpus import Corpus, read_corpus
from textcat.corpus._document import Document

__all__ = ["Corpus", "Document", "read_corpus"]
