"""The choices that decide which terms a text gives."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from textcat._text.stop_words import ENGLISH
from textcat._text.tokens import NEWEST, tokenize

#: How many words make a text's opening: about a title.
OPENING_WORDS = 12


@dataclass(frozen=True)
class TextOptions:
    """Which terms to take from a text, and how often its opening counts."""

    word_pairs: bool = False
    char_ngrams: int = 0
    stop_words: str | tuple[str, ...] = "none"
    opening_weight: int = 1
    #: The tokenizer's version. It is no parameter: new models take the newest, and saved ones keep theirs.
    tokenizer: int = NEWEST

    @cached_property
    def stopped(self) -> frozenset[str]:
        """The tokens to leave out."""
        if isinstance(self.stop_words, str):
            return {"none": frozenset[str](), "english": ENGLISH}[self.stop_words]
        return frozenset(token for word in self.stop_words for token in tokenize(word, self.tokenizer))
