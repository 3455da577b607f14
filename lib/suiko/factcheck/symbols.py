"""Compare the symbols of a claim, such as < and ✓, with those of its evidence. Tokenizers omit many of them."""

import unicodedata
from collections.abc import Iterator

from suiko.text.aligned_text import Span, has_content
from suiko.text.language import Language
from suiko.text.sentences import Sentence
from suiko.text.words import find_word_spans

_SYMBOL_CATEGORIES = ("Sm", "So")
_CELL_BORDER = "|"

type Context = tuple[str, str]
"""The lowercased words before and after a symbol."""


def find_conflicting_symbols(claim: Sentence, evidence: Sentence) -> list[Span]:
    """Return the symbols of `claim` where `evidence` has only other symbols between the same two words."""
    stated_symbols: dict[Context, set[str]] = {}
    for context, symbol in _find_symbols(evidence.standalone_text, evidence.language):
        stated_symbols.setdefault(context, set()).add(symbol.text)
    return [
        claim.get_span(symbol.start, symbol.end)
        for context, symbol in _find_symbols(claim.text, claim.language)
        if context in stated_symbols and symbol.text not in stated_symbols[context]
    ]


def _find_symbols(text: str, language: Language) -> Iterator[tuple[Context, Span]]:
    """Yield each symbol of `text` with the lowercased words before and after it."""
    symbols = [
        Span(index, index + 1, character)
        for index, character in enumerate(text)
        if unicodedata.category(character) in _SYMBOL_CATEGORIES and character != _CELL_BORDER
    ]
    if not symbols:
        return
    words = [word for word in find_word_spans(text, language) if has_content(word.text)]
    for symbol in symbols:
        previous_word = next((word.text for word in reversed(words) if word.end <= symbol.start), "")
        next_word = next((word.text for word in words if word.start >= symbol.end), "")
        yield (previous_word.lower(), next_word.lower()), symbol
