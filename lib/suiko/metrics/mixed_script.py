"""Tokenize English that contains Japanese words, so that one such word does not change how the rest is scored."""

import re
from collections.abc import Callable, Sequence

from suiko.text import japanese
from suiko.text.language import Language
from suiko.text.line_wrapping import JAPANESE_LETTER

_JAPANESE_RUN = re.compile(rf"({JAPANESE_LETTER.pattern}(?:{JAPANESE_LETTER.pattern}|[ー々〆ﾞﾟ\u3099\u309a])*)")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")


def detect_main_language(texts: Sequence[str]) -> Language:
    """Return the language of the majority of the words of `texts`. A Japanese compound noun counts as one word."""
    text = "\n".join(texts)
    if not JAPANESE_LETTER.search(text):
        return "en"
    japanese_runs = _JAPANESE_RUN.findall(text)
    morphemes = japanese.analyze_morphemes(" ".join(japanese_runs))
    function_word_count = sum(morpheme.part_of_speech in ("助詞", "助動詞") for morpheme in morphemes)
    japanese_word_count = len(japanese_runs) + 2 * function_word_count  # each function word ends a content word
    return "ja" if japanese_word_count >= len(_LATIN_WORD.findall(text)) else "en"


def tokenize_mixed_script(text: str, tokenize_english: Callable[[str], list[str]]) -> list[str]:
    """Tokenize runs of Japanese letters with MeCab, and the text between them with `tokenize_english`."""
    tokens = []
    for index, segment in enumerate(_JAPANESE_RUN.split(text)):
        is_japanese = index % 2 == 1
        tokens += japanese.tokenize_without_punctuation(segment) if is_japanese else tokenize_english(segment)
    return tokens
