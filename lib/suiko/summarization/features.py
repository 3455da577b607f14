"""The salience tagger's repetition and position features. A summary tends to contain what its article repeats."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from suiko.text.language import Language
from suiko.text.words import get_rouge_tokens

_BUCKET_EDGES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 27, 33, 40, 50, 65, 90])
_BUCKET_COUNT = len(_BUCKET_EDGES) + 1
_FEATURE_COUNT = 12
FEATURE_ID_COUNT = _FEATURE_COUNT * _BUCKET_COUNT
_ARTICLE_LENGTH_UNIT = 20
"""In words."""
_QUOTATION_MARKS = ("'", "「", "」")


def get_mention_keys(words: Sequence[str], language: Language) -> list[str]:
    """Return a key for each word that all mentions of it share: its ROUGE token, or else the word itself."""
    return [token or word for token, word in zip(get_rouge_tokens(words, language), words, strict=True)]


def compute_feature_ids(sentences: Sequence[Sequence[str]], language: Language) -> np.ndarray:
    """Return an array of shape (words, features) with one ID below FEATURE_ID_COUNT for each feature's bucket."""
    words = [word for sentence in sentences for word in sentence]
    mention_keys = get_mention_keys(words, language)
    unigram_counts, first_unigram_indices = _count_ngrams(mention_keys, 1)
    bigram_counts, first_bigram_indices = _count_ngrams(mention_keys, 2)
    trigram_counts, _ = _count_ngrams(mention_keys, 3)

    sentence_lengths = np.array([len(sentence) for sentence in sentences])
    sentence_indices = np.repeat(np.arange(len(sentences)), sentence_lengths)  # (words,)
    sentence_starts = np.repeat(np.cumsum(sentence_lengths) - sentence_lengths, sentence_lengths)  # (words,)

    quote_counts = np.cumsum([word in _QUOTATION_MARKS for word in words])
    quote_counts_before_sentence = np.append(0, quote_counts)[sentence_starts]
    is_quoted = (quote_counts - quote_counts_before_sentence) % 2

    features = [
        unigram_counts,
        bigram_counts,
        np.roll(bigram_counts, 1),  # of the bigram that ends at the word
        np.roll(trigram_counts, 1),  # of the trigram centered on the word
        sentence_indices[first_unigram_indices],
        sentence_indices[first_bigram_indices],
        sentence_indices - sentence_indices[first_unigram_indices],
        sentence_indices,
        np.arange(len(words)) - sentence_starts,
        sentence_lengths[sentence_indices],
        np.full(len(words), len(words) // _ARTICLE_LENGTH_UNIT),
        is_quoted,
    ]
    bucket_indices = np.searchsorted(_BUCKET_EDGES, np.stack(features, axis=1), side="right")
    return bucket_indices + np.arange(_FEATURE_COUNT) * _BUCKET_COUNT


def _count_ngrams(tokens: list[str], order: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the frequency, and the index of the first occurrence, of the n-gram that starts at each token."""
    padded_tokens = tokens + [""] * (order - 1)
    shifted_tokens = [padded_tokens[shift:] for shift in range(order)]
    ngrams = list(zip(*shifted_tokens, strict=False))
    counts = Counter(ngrams)
    first_index_by_ngram: dict[tuple[str, ...], int] = {}
    first_indices = [first_index_by_ngram.setdefault(ngram, index) for index, ngram in enumerate(ngrams)]
    return np.array([counts[ngram] for ngram in ngrams]), np.array(first_indices)
