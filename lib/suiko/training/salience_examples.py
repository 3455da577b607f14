"""Build the salience tagger's training examples."""

from collections.abc import Iterable, Iterator

from suiko.summarization.salience_tagger import SalienceExample
from suiko.text.language import Language
from suiko.text.sentences import select_body_sentences
from suiko.text.words import tokenize_words

_MAX_ARTICLE_SENTENCE_COUNT = 60


def build_salience_examples(
    articles: Iterable[str], summaries: Iterable[str], language: Language
) -> Iterator[SalienceExample]:
    """Yield an example for each article and its reference summary, skipping pairs in which either is empty."""
    for article, summary in zip(articles, summaries, strict=True):
        article_sentences = _normalize_sentences(article, language)
        reference_sentences = _normalize_sentences(summary, language)
        if article_sentences and reference_sentences:
            yield SalienceExample(article_sentences[:_MAX_ARTICLE_SENTENCE_COUNT], reference_sentences)


def _normalize_sentences(text: str, language: Language) -> list[str]:
    return [" ".join(tokenize_words(sentence.text, language)) for sentence in select_body_sentences(text, language)]
