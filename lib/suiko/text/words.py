"""Tokenize a sentence into words. Their spans never overlap, and only whitespace lies between them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from suiko.text import english, japanese
from suiko.text.aligned_text import AlignedText, Span
from suiko.text.language import Language

_PRINTABLE_ASCII = re.compile(r"[\t -~]*")
_ZERO_WIDTH_JOINER = "\u200d"


def tokenize_words(sentence: str, language: Language = "en") -> list[str]:
    """Return the words and punctuation marks of `sentence`, lowercased and in NFKC.

    In English, clitics are split off, and all quotation marks and all dashes have one form each.
    """
    if language == "en" and _PRINTABLE_ASCII.fullmatch(sentence):
        words = english.WORD_PATTERN.findall(sentence.lower())
    else:
        words = [word.lower() for _, _, word in _align_words(sentence, language)]
    if language == "ja":
        return words
    return [english.CANONICAL_PUNCTUATION.get(word, word) for word in words]


def find_word_spans(sentence: str, language: Language = "en") -> list[Span]:
    """Return the span in `sentence` of each word of `tokenize_words(sentence, language)`."""
    return [Span(start, end, sentence[start:end]) for start, end, _ in _align_words(sentence, language)]


def extract_content_terms(sentence: str, language: Language = "en") -> list[str]:
    """Return the content words of `sentence` without inflection: English stems or Japanese lemmas."""
    if language == "ja":
        terms = [japanese.get_content_term(morpheme) for morpheme in japanese.analyze_morphemes(sentence)]
    else:
        terms = [english.stem_word(word) for word in tokenize_words(sentence) if word not in english.FUNCTION_WORDS]
    return [term for term in terms if term]


def get_rouge_tokens(words: Iterable[str], language: Language) -> list[str]:
    """Return each of `words` as ROUGE counts it, which is "" for punctuation."""
    if language == "en":
        return list(map(english.stem_word, words))
    return [word if word[0].isalnum() else "" for word in words]


def _align_words(sentence: str, language: Language) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, normalized word). Tokens that come from one character, as those of ㈱ do, are one word."""
    normalized = AlignedText.from_text(sentence).normalize_nfkc()
    find_token_offsets = japanese.find_token_offsets if language == "ja" else english.find_token_offsets
    word = ""
    word_start = 0
    word_end = 0
    for normalized_start, normalized_end in find_token_offsets(normalized.text):
        token = normalized.text[normalized_start:normalized_end]
        token_start = normalized.starts[normalized_start]
        continues_word = token_start < word_end or (token_start == word_end and _is_same_grapheme(word, token))
        if word and not continues_word:
            # Invisible characters belong to the preceding word.
            invisible_length = len(sentence[word_end:token_start].rstrip())
            yield word_start, word_end + invisible_length, word
            word = ""
            word_start = token_start
        word += token
        word_end = normalized.ends[normalized_end - 1]
        word_start = word_end - len(sentence[word_start:word_end].lstrip())
    if remainder := sentence[word_start:].strip():
        word_start = sentence.index(remainder, word_start)
        yield word_start, word_start + len(remainder), word or remainder


def _is_same_grapheme(word: str, token: str) -> bool:
    """Return whether a combining mark or a zero-width joiner binds `token` to the end of `word`."""
    is_combining_mark = unicodedata.category(token[0])[0] == "M"
    return is_combining_mark or token[0] == _ZERO_WIDTH_JOINER or word.endswith(_ZERO_WIDTH_JOINER)
