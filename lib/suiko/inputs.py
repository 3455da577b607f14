"""Validate input texts and resolve their languages, before any model runs."""

import math
import re
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from suiko.errors import SuikoError
from suiko.locking import synchronized
from suiko.text.block_parser import parse_blocks
from suiko.text.blocks import NON_CONTENT_KINDS
from suiko.text.language import Language, detect_language, resolve_language
from suiko.text.line_wrapping import get_line_separator
from suiko.text.sentences import MAX_SENTENCE_LENGTH, split_sentences

MAX_TEXT_LENGTH = 2_000_000
_ENGLISH_ONLY_REWRITERS = ("edits", "seq2seq")
_MAX_SHORT_SUMMARY_WORD_COUNT = 6
_FUNCTION_WORD_PATTERNS = {
    "en": re.compile(r"\b(?:the|an?|is|are|was|were|has|will|to)\b"),
    "ja": re.compile(r"[ぁ-ん]。|[はがを]"),
}


@dataclass(frozen=True)
class SummaryRequest:
    """A validated input of `pairs` or `score`. If `error` is set, no model runs on it."""

    article: str = ""
    summary: str = ""
    language: Language = "en"
    summary_language: Language = "en"
    error: str | None = None


@dataclass(frozen=True)
class ExtractRequest:
    """A validated input of `summarize`. If `error` is set, no model runs on it."""

    article: str = ""
    extract: list[str] = field(default_factory=list)
    """The caller's sentences to rewrite. If it is empty, the extractor selects them."""
    language: Language = "en"
    error: str | None = None


@synchronized
def make_pair_request(article: Any, summary: Any, language: str | None) -> SummaryRequest:
    """Validate one input of `pairs`. The article and the summary must be in one language."""
    article_text = convert_to_text(article, "article")
    summary_text = convert_to_text(summary, "summary")
    if error := describe_empty_text(article=article_text, summary=summary_text):
        return SummaryRequest(article_text, summary_text, error=error)
    shared_language = resolve_shared_language(article_text, summary_text, language)
    return SummaryRequest(article_text, summary_text, shared_language, shared_language)


@synchronized
def make_score_request(article: Any, summary: Any, language: str | None) -> SummaryRequest:
    """Validate one input of `score`. The article and the summary may differ in language."""
    article_text = convert_to_text(article, "article")
    summary_text = convert_to_text(summary, "summary")
    if error := describe_empty_text(article=article_text, summary=summary_text):
        return SummaryRequest(article_text, summary_text, error=error)
    article_language, summary_language = resolve_languages(article_text, summary_text, language)
    return SummaryRequest(article_text, summary_text, article_language, summary_language)


@synchronized
def make_summarize_request(article: Any, extract: Any, language: str | None, *, rewriter: str) -> ExtractRequest:
    """Validate one input of `summarize`, including that `rewriter` supports its language."""
    article_text = convert_to_text(article, "article")
    extract_text = convert_to_text(extract, "extract")
    if error := describe_empty_text(article=article_text):
        return ExtractRequest(article_text, error=error)
    shared_language = resolve_shared_language(article_text, extract_text, language)
    if rewriter in _ENGLISH_ONLY_REWRITERS and shared_language != "en":
        raise SuikoError(f"the rewriter {rewriter} is for English only; leave that option out for Japanese")
    return ExtractRequest(article_text, split_extract(extract, shared_language), shared_language)


def convert_to_text(value: Any, name: str) -> str:
    """Return `value`, a string or a list of sentences, as a string. A missing value becomes ""."""
    if _is_list(value) and all(isinstance(item, str) for item in value):
        value = "\n\n".join(value)
    elif _is_missing(value):
        value = ""
    if not isinstance(value, str):
        raise SuikoError(f"the {name} has type {type(value).__name__}, not text; give a string")
    if len(value) > MAX_TEXT_LENGTH:
        raise SuikoError(
            f"the {name} has {len(value):,} characters and the limit is {MAX_TEXT_LENGTH:,}; split it into parts"
        )
    # Replace lone surrogates, which truncated UTF-16 text can have and the tokenizers reject.
    return value if value.isascii() else value.encode(errors="replace").decode()


def describe_empty_text(**texts: str) -> str | None:
    """Return the error message for the first of `texts` without a content block, or None."""
    for name, text in texts.items():
        if not _has_content_block(text):
            return f"the {name} is empty"
    return None


def resolve_languages(article: str, summary: str, language: str | None) -> tuple[Language, Language]:
    """Return the languages of `article` and `summary`. `language`, if set, is the article's.

    A name or a title in the other script does not indicate the summary's language, but a function word does.
    """
    article_language = resolve_language(language, article)
    other_language = "en" if article_language == "ja" else "ja"
    needs_detection = bool(_FUNCTION_WORD_PATTERNS[other_language].search(summary))
    if not needs_detection and article_language == "en" and not language:
        needs_detection = len(summary.split()) > _MAX_SHORT_SUMMARY_WORD_COUNT or not summary.isascii()
    summary_language = detect_language(summary) if needs_detection else article_language
    return article_language, summary_language


def resolve_shared_language(article: str, summary: str, language: str | None) -> Language:
    """Return `language` if it is set, or else the detected language, which both texts must have."""
    if language:
        return resolve_language(language, article)
    article_language, summary_language = resolve_languages(article, summary, None)
    if article_language != summary_language:
        raise SuikoError(
            "the article and the summary are in different languages; give both in English or both in Japanese"
        )
    return article_language


def split_extract(extract: Any, language: Language) -> list[str]:
    """Return the sentences of `extract`, each within the models' length limit. A list item is one sentence."""
    if not _is_list(extract):
        return _split_with_length_limit(convert_to_text(extract, "extract"), language)
    sentences = []
    for item in extract:
        item_text = convert_to_text(item, "extract")
        blocks = parse_blocks(item_text)
        if not blocks:
            continue
        sentence = blocks[0].text
        for block in blocks[1:]:
            sentence += get_line_separator(sentence, block.text) + block.text
        if len(sentence) > MAX_SENTENCE_LENGTH[language]:
            sentences += _split_with_length_limit(item_text, language)
        else:
            sentences.append(sentence)
    return sentences


def _split_with_length_limit(text: str, language: Language) -> list[str]:
    return [sentence.text for sentence in split_sentences(text, language, limit_length=True)]


def _is_missing(value: Any) -> bool:
    if isinstance(value, Real) and not isinstance(value, int):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def _has_content_block(text: str) -> bool:
    if text[:1].isalnum():  # This fast path avoids parsing most texts.
        return True
    return any(block.kind not in NON_CONTENT_KINDS for block in parse_blocks(text))
