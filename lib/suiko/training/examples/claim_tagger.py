"""Build the training examples of the claim taggers."""

import re
from collections.abc import Mapping, Sequence

from suiko.factcheck.claim_tagger import TaggedSentence
from suiko.text.document import Document
from suiko.text.language import Language
from suiko.training.synthetic.grammar import Grammar

# Corpus sentences are all labeled as claims, so those that may contain metadiscourse are dropped.
_POSSIBLE_METADISCOURSE = re.compile(
    r"(?i)passage|article|summar|\btext\b|\bI\b|let me|here(?:'s| is| are)|hope|thank|\bnote\b|not (?:specif|mention)"
    r"|^(?:however|additionally|overall|therefore|finally|in \w+),|[:*\[]"
    r"|記事|要約|以下|記載|文章|^(?:なお|また|つまり)、"
)
_SENTENCE_LENGTH_RANGES = {"en": (18, 170), "ja": (8, 70)}


def build_tagger_examples(
    texts_by_language: Mapping[Language, Sequence[str]], count: int, seed: int
) -> list[TaggedSentence]:
    """Return `count` examples, divided equally among the languages of `texts_by_language`."""
    grammars = [
        Grammar(language, _extract_plain_sentences(texts, language), seed)
        for language, texts in texts_by_language.items()
    ]
    return [grammars[index % len(grammars)].generate_example() for index in range(count)]


def _extract_plain_sentences(texts: Sequence[str], language: Language) -> list[str]:
    """Return the sentences of `texts` that have a typical length and no metadiscourse."""
    min_length, max_length = _SENTENCE_LENGTH_RANGES[language]
    unique_texts = dict.fromkeys(texts)
    sentences = (sentence.text for text in unique_texts for sentence in Document(text, language).sentences)
    return [
        sentence
        for sentence in sentences
        if min_length <= len(sentence) <= max_length and not _POSSIBLE_METADISCOURSE.search(sentence)
    ]
