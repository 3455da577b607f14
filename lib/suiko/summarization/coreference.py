"""Replace an English sentence's unresolved "he" or "she" with a name, where only one person can be meant."""

from dataclasses import replace

from suiko.summarization.article import Article
from suiko.summarization.compression import Compression
from suiko.summarization.sentence_analyzer import SentenceAnalyzer
from suiko.text.words import tokenize_words

_MAX_ANTECEDENT_DISTANCE = 3
"""In sentences."""
_FEMININE_WORDS = frozenset({"she", "her", "mrs", "mrs.", "ms", "ms."})
_MASCULINE_WORDS = frozenset({"he", "his", "him", "mr", "mr."})


def find_antecedent_name(article: Article, sentence_index: int, analyzer: SentenceAnalyzer) -> str | None:
    """Return the full name of the only person whom the sentences before `sentence_index` are about, if any."""
    sentence = article.sentences[sentence_index]
    pronoun = sentence.words[analyzer.analyze_sentence(sentence).pronoun_index or 0]
    conflicting_words = _FEMININE_WORDS if pronoun in ("he", "his") else _MASCULINE_WORDS
    first_index = max(sentence_index - _MAX_ANTECEDENT_DISTANCE, 0)
    for previous_sentence in reversed(article.sentences[first_index:sentence_index]):
        analysis = analyzer.analyze_sentence(previous_sentence)
        if not conflicting_words.isdisjoint(previous_sentence.words):
            return None
        if analysis.subject_name:
            surname = tokenize_words(analysis.subject_name)[-1]
            return None if surname in sentence.words else analysis.subject_name
        if not analysis.has_pronoun_subject:
            return None
    return None


def restore_unambiguous_pronouns(
    compressions: dict[int, Compression], analyzer: SentenceAnalyzer, *, allow_longer_text: bool
) -> dict[int, Compression]:
    """Undo each pronoun replacement that follows a sentence about the same person, where the pronoun reads better."""
    restored_compressions = dict(compressions)
    previous_name = None
    for index, compression in compressions.items():
        if compression.pronoun_replacement is None:
            previous_name = analyzer.analyze_sentence(compression.sentence).subject_name
            continue
        name = compression.pronoun_replacement.name
        if previous_name and _get_surname(name) == _get_surname(previous_name):
            with_pronoun = replace(compression, pronoun_replacement=None)
            if allow_longer_text or len(with_pronoun.rewrite.text) <= len(compression.rewrite.text):
                restored_compressions[index] = with_pronoun
        previous_name = name
    return restored_compressions


def _get_surname(name: str) -> str:
    return name.split()[-1]
