"""Detect a text's language from its scripts and function words, and with py3langid only where those are ambiguous."""

import re
from typing import Literal

from suiko.errors import SuikoError
from suiko.text.aligned_text import normalize_text
from suiko.text.block_parser import parse_blocks
from suiko.text.blocks import NON_CONTENT_KINDS
from suiko.text.english import FUNCTION_WORDS

type Language = Literal["en", "ja"]

_SAMPLE_LENGTH = 3000
_URL_OR_EMAIL = re.compile(r"https?://[!-~]+|(?<![\w.])[\w.]+@[!-~]+", re.ASCII)
_MARKUP_INDICATORS = ("<", "```", "~~~", "\\u", '{"', "{\n", "{\r")
_KANA = re.compile(r"[ぁ-んァ-ヶ]")
_KANJI = re.compile(r"[一-鿿]")
_HIRAGANA_RUN_OR_PUNCTUATION = re.compile(r"[ぁ-ん]+|[。、]")
_JAPANESE_RUN = re.compile(r"[ぁ-ヿ一-鿿々]+")
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ]+")
_ENGLISH_FULL_STOP = re.compile(r"\D\.(?: |$)")
_OTHER_LETTER = re.compile(r"[^\W\d_A-Za-zÀ-ɏḀ-ỿぁ-ヿ一-鿿々]")
_ENGLISH_ONLY_WORDS = frozenset("the and that with this from have has were said they their would been she his".split())

_FUNCTION_WORD_WEIGHT = 1.5
_LOWERCASE_WORD_WEIGHT = 0.5
_CAPITALIZED_WORD_WEIGHT = 0.15
"""Low, because Japanese text quotes English names and titles."""
_FULL_STOP_WEIGHT = 2
_JAPANESE_CHARACTERS_PER_POINT = 10
_OTHER_LETTERS_PER_JAPANESE_POINT = 4
_MAX_OTHER_LETTERS_PER_LATIN_WORD = 2

_MAX_KANJI_PER_KANA = 20
"""A text with more is checked for Chinese, unless its kanji are common ones."""
_MIN_KANJI_PER_RARE_KANJI = 25
_MAX_WORDS_PER_ENGLISH_ONLY_WORD = 20
"""A text with more is passed to the detector."""
_MIN_DETECTOR_INPUT_LENGTH = 12
_MIN_FOREIGN_LOG_ODDS = 20
"""The detector's log-odds against English must exceed both this and the bound per character."""
_MIN_FOREIGN_LOG_ODDS_PER_CHARACTER = 0.3


def detect_language(text: str) -> Language:
    """Return "en" or "ja". Raise SuikoError if `text` is clearly in another language."""
    content = _extract_content(text) if _may_contain_markup(text) else text
    sample = _URL_OR_EMAIL.sub(" ", normalize_text(content[:_SAMPLE_LENGTH]))
    latin_words = _LATIN_WORD.findall(sample)
    japanese_score = 0.0 if sample.isascii() else _compute_japanese_score(sample)
    other_letter_count = 0 if sample.isascii() else len(_OTHER_LETTER.findall(sample))
    other_score = other_letter_count / _OTHER_LETTERS_PER_JAPANESE_POINT
    if japanese_score > other_score and japanese_score > _compute_english_score(sample, latin_words):
        if not _is_chinese(sample):
            return "ja"
    else:
        is_latin_script = other_letter_count <= _MAX_OTHER_LETTERS_PER_LATIN_WORD * len(latin_words)
        if is_latin_script and not _is_other_latin_language(latin_words):
            return "en"
    raise SuikoError("the text is neither English nor Japanese; if it is one of them, name the language (en or ja)")


def resolve_language(language: str | None, text: str) -> Language:
    """Validate and return `language`, or detect that of `text` if it is None."""
    match language:
        case None:
            return detect_language(text)
        case "en" | "ja":
            return language
    raise SuikoError(f"language {language!r} is not supported; use 'en' or 'ja'")


def _may_contain_markup(text: str) -> bool:
    has_front_matter = text.lstrip("\ufeff \r\n").startswith(("---", "+++"))
    return has_front_matter or any(indicator in text for indicator in _MARKUP_INDICATORS)


def _extract_content(text: str) -> str:
    content_blocks = [block for block in parse_blocks(text) if block.kind not in NON_CONTENT_KINDS]
    main_blocks = [block for block in content_blocks if not block.is_peripheral]
    return " ".join(block.text for block in main_blocks or content_blocks)


def _compute_japanese_score(text: str) -> float:
    script_score = sum(1 + len(run) / _JAPANESE_CHARACTERS_PER_POINT for run in _JAPANESE_RUN.findall(text))
    return script_score + len(_HIRAGANA_RUN_OR_PUNCTUATION.findall(text))


def _compute_english_score(text: str, words: list[str]) -> float:
    if not words:
        return 0
    return sum(map(_get_word_weight, words)) + _FULL_STOP_WEIGHT * len(_ENGLISH_FULL_STOP.findall(text))


def _get_word_weight(word: str) -> float:
    if word.lower() in FUNCTION_WORDS:
        return _FUNCTION_WORD_WEIGHT
    return _LOWERCASE_WORD_WEIGHT if word.islower() else _CAPITALIZED_WORD_WEIGHT


def _rank_languages(text: str) -> dict[str, float]:
    """Return the detector's log-probability of each language, highest first."""
    import py3langid

    return dict(py3langid.rank(text))


def _is_chinese(text: str) -> bool:
    """Tell Chinese from a Japanese headline, which may be all kanji too but uses common ones."""
    kanji = _KANJI.findall(text)
    if len(kanji) <= _MAX_KANJI_PER_KANA * len(_KANA.findall(text)):
        return False
    rare_kanji_count = sum(not _is_jis_level_1(character) for character in kanji)
    if len(kanji) >= _MIN_KANJI_PER_RARE_KANJI * rare_kanji_count:
        return False
    best_language = next(iter(_rank_languages(text)))
    return best_language != "ja"


def _is_jis_level_1(kanji: str) -> bool:
    return b"\xb0" <= kanji.encode("euc_jp", "ignore") < b"\xd0"


def _is_other_latin_language(words: list[str]) -> bool:
    english_only_count = sum(word.lower() in _ENGLISH_ONLY_WORDS for word in words)
    if len(words) <= _MAX_WORDS_PER_ENGLISH_ONLY_WORD * english_only_count:
        return False
    text_without_names = " ".join(word for word in words if word.islower() and len(word) > 1)
    if len(text_without_names) < _MIN_DETECTOR_INPUT_LENGTH:
        return False
    scores = _rank_languages(text_without_names)
    log_odds = max(scores.values()) - scores["en"]
    return log_odds > max(_MIN_FOREIGN_LOG_ODDS, _MIN_FOREIGN_LOG_ODDS_PER_CHARACTER * len(text_without_names))
