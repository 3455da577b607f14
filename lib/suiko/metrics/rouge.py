"""ROUGE F1 as the CNN/DailyMail literature reports it, and over MeCab words for Japanese."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from types import SimpleNamespace

from rouge_score_rs.rouge_scorer import RougeScorer
from rouge_score_rs.tokenizers import DefaultTokenizer

from suiko.metrics.mixed_script import detect_main_language, tokenize_mixed_script
from suiko.text import japanese
from suiko.text.language import Language, resolve_language
from suiko.text.line_wrapping import JAPANESE_LETTER
from suiko.text.sentences import format_sentence_per_line

ROUGE_LABELS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeLsum": "ROUGE-L"}


def _tokenize_japanese(text: str) -> list[str]:
    return [word for line in text.split("\n") for word in japanese.tokenize_without_punctuation(line)]


@cache
def _get_scorer(language: Language) -> RougeScorer:
    if language == "ja":
        return RougeScorer(list(ROUGE_LABELS), tokenizer=SimpleNamespace(tokenize=_tokenize_japanese))
    return RougeScorer(list(ROUGE_LABELS), use_stemmer=True)


def compute_rouge(
    predictions: Sequence[str], references: Sequence[str], language: Language = "en"
) -> list[dict[str, float]]:
    """Return each pair's F1 from 0 to 1, by label. ROUGE-L is summary-level, so pass one sentence per line."""
    scores = _get_scorer(language).score_batch(list(references), list(predictions))
    return [{label: score[key].fmeasure for key, label in ROUGE_LABELS.items()} for score in scores]


def compute_best_rouge(
    prediction: str,
    references: Sequence[str],
    language: str | None = None,
    *,
    rouge_types: Sequence[str] = tuple(ROUGE_LABELS),
    use_stemmer: bool = True,
    tokenizer: Callable[[str], list[str]] | None = None,
) -> dict[str, float]:
    """Return the highest F1 over `references` for each of `rouge_types`. A one-line text is split into sentences."""
    texts = [prediction, *references]
    if language is None and JAPANESE_LETTER.search("".join(texts)):
        language = detect_main_language(references)
    resolved_language = resolve_language(language, "\n".join(references))
    if tokenizer is None and resolved_language == "ja":
        tokenizer = _tokenize_japanese
    elif tokenizer is None:
        tokenizer = partial(tokenize_mixed_script, tokenize_english=DefaultTokenizer(use_stemmer).tokenize)
    scorer = RougeScorer(list(rouge_types), tokenizer=SimpleNamespace(tokenize=tokenizer))
    split_prediction, *split_references = (_ensure_sentence_per_line(text, resolved_language) for text in texts)
    scores = [scorer.score(reference, split_prediction) for reference in split_references]
    return {key: max((score[key].fmeasure for score in scores), default=0.0) for key in rouge_types}


def _ensure_sentence_per_line(text: str, language: Language) -> str:
    return text if "\n" in text.strip() else format_sentence_per_line(text, language)
