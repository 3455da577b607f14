"""A text with its sentences, and an inverted index to retrieve them by their terms."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from suiko.text.aligned_text import Span
from suiko.text.language import Language
from suiko.text.sentences import Sentence, normalize_sentence_for_models, split_sentences

MAX_EVIDENCE_LENGTH = {"en": 850, "ja": 330}
"""The maximum total length of the retrieved sentences, in characters."""
_MIN_RELATIVE_GAIN = 0.08
"""Each retrieved sentence after the first must add this fraction of the query's total weight."""
_BIGRAM_WEIGHT = 0.25
_COVERED_WEIGHT_DECAY = 0.15
"""A covered term keeps this fraction of its weight, because it shows that another sentence has the same topic."""

type IndexKey = str | tuple[str, str]
"""A term, or a pair of adjacent terms."""


class Document:
    """A text and its sentences. By default, `sentences` are all of them, length-limited and normalized for models."""

    def __init__(self, text: str, language: Language, sentences: Iterable[Sentence] | None = None) -> None:
        if sentences is None:
            sentences = map(normalize_sentence_for_models, split_sentences(text, language, limit_length=True))
        self.text = text
        self.language = language
        self.sentences = list(sentences)
        self.separator = "" if language == "ja" else " "

    @cached_property
    def inverted_index(self) -> dict[IndexKey, set[int]]:
        """The indices of the sentences that contain each term and each pair of adjacent terms."""
        inverted_index: dict[IndexKey, set[int]] = defaultdict(set)
        for sentence_index, sentence in enumerate(self.sentences):
            for term in sentence.terms:
                inverted_index[term].add(sentence_index)
            for bigram in pairwise(sentence.terms):
                inverted_index[bigram].add(sentence_index)
        return dict(inverted_index)

    @cached_property
    def sentence_bigrams(self) -> list[set[tuple[str, str]]]:
        """The pairs of adjacent alphanumeric words of each sentence."""
        return [set(pairwise(sentence.alphanumeric_words)) for sentence in self.sentences]

    def retrieve_sentence_indices(self, query_terms: Sequence[str], max_count: int = 3) -> list[int]:
        """Greedily select up to `max_count` sentences that cover `query_terms`, best first, or else sentence 0."""
        weights = self._compute_query_weights(query_terms)
        min_gain = _MIN_RELATIVE_GAIN * sum(weights.values())
        remaining_length = MAX_EVIDENCE_LENGTH[self.language]
        selected_indices: list[int] = []
        while len(selected_indices) < max_count:
            gains = self._compute_sentence_gains(weights)
            candidate_indices = [
                index
                for index in sorted(gains)
                if index not in selected_indices and len(self.sentences[index].text) <= remaining_length
            ]
            if not candidate_indices:
                break
            best_index = max(candidate_indices, key=gains.__getitem__)
            if selected_indices and gains[best_index] < min_gain:
                break
            selected_indices.append(best_index)
            remaining_length -= len(self.sentences[best_index].text)
            for key in weights:
                if best_index in self.inverted_index[key]:
                    weights[key] *= _COVERED_WEIGHT_DECAY
        return selected_indices or [0]

    def join_sentences(self, sentence_indices: Iterable[int]) -> str:
        """Return the sentences at `sentence_indices` as one text, in document order."""
        return self.separator.join(self.sentences[index].text for index in sorted(sentence_indices))

    def get_span(self, sentence_indices: Iterable[int], start: int, end: int) -> Span | None:
        """Return the span in `text` of `join_sentences(sentence_indices)[start:end]`, clipped to one sentence."""
        for index in sorted(sentence_indices):
            sentence = self.sentences[index]
            if start < len(sentence.text):
                start = max(start, 0)
                end = min(end, len(sentence.text))
                return sentence.get_span(start, end) if start < end else None
            skipped_length = len(sentence.text) + len(self.separator)
            start -= skipped_length
            end -= skipped_length
        return None

    def _compute_query_weights(self, query_terms: Sequence[str]) -> dict[IndexKey, float]:
        """Return the IDF weight of each term and bigram of `query_terms` that occurs in the document."""
        base_weights: dict[IndexKey, float] = dict.fromkeys(query_terms, 1.0)
        for bigram in pairwise(query_terms):
            base_weights[bigram] = _BIGRAM_WEIGHT
        return {
            key: base_weight * math.log(2 + len(self.sentences) / len(self.inverted_index[key]))
            for key, base_weight in base_weights.items()
            if key in self.inverted_index
        }

    def _compute_sentence_gains(self, weights: dict[IndexKey, float]) -> dict[int, float]:
        """Return the total weight of the keys in each sentence, by sentence index."""
        gains: dict[int, float] = defaultdict(float)
        for key, weight in weights.items():
            for index in self.inverted_index[key]:
                gains[index] += weight
        return gains
