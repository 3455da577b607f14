"""A limit on a summary's length."""

import math
from dataclasses import dataclass

from suiko.text.language import Language
from suiko.text.words import tokenize_words

_CHARACTERS_PER_WORD = 3


@dataclass(frozen=True)
class LengthLimit:
    """Inclusive bounds on the counts that `measure_length` returns. At least one must be finite."""

    max_words: float = math.inf
    max_characters: float = math.inf

    @property
    def approximate_max_words(self) -> int:
        """The stricter of the two bounds, converted to words."""
        return int(min(self.max_words, self.max_characters / _CHARACTERS_PER_WORD))

    def allows_length(self, word_count: int, character_count: int) -> bool:
        """Return whether both counts are within their bounds."""
        return word_count <= self.max_words and character_count <= self.max_characters


def measure_length(text: str, language: Language) -> tuple[int, int]:
    """Return the word count and the character count of `text`, excluding line breaks.

    English words are separated by whitespace, and Japanese words by MeCab.
    """
    words = text.split() if language == "en" else tokenize_words(text, "ja")
    return len(words), len(text) - text.count("\n")
