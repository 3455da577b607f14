"""The probability that a reference summary contains each unigram and bigram of one article."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suiko.summarization.rouge_tokens import Bigram, get_bigrams

MAX_OCCURRENCES = 6
"""The number of occurrences of a unigram in one summary for which a probability is predicted."""
UNKNOWN_NGRAM_ID = -1

type Ngram = str | Bigram


@dataclass(frozen=True)
class NgramScores:
    """A table from which the expected ROUGE-1 and ROUGE-2 matches of any token sequence are computed."""

    ngram_ids: dict[Ngram, int]
    probabilities: np.ndarray
    """Shape (len(ngram_ids) + 1, MAX_OCCURRENCES + 1). Entry [i, k] is the probability that the reference contains
    n-gram i more than k times. The last row, for UNKNOWN_NGRAM_ID, and the last column are 0."""

    @classmethod
    def from_token_probabilities(cls, rouge_tokens: Sequence[str], token_probabilities: np.ndarray) -> NgramScores:
        """Average the output of `SalienceTagger.predict_probabilities` over the occurrences of each n-gram."""
        ngram_ids: dict[Ngram, int] = {}
        ngrams = _list_ngrams(rouge_tokens)
        occurrence_ids = np.array(
            [ngram_ids.setdefault(ngram, len(ngram_ids)) if ngram else UNKNOWN_NGRAM_ID for ngram in ngrams]
        )

        token_count = len(rouge_tokens)
        occurrence_probabilities = np.zeros((len(ngrams), MAX_OCCURRENCES + 1))
        occurrence_probabilities[:token_count, :MAX_OCCURRENCES] = token_probabilities[:, :MAX_OCCURRENCES]  # unigrams
        occurrence_probabilities[token_count:, 0] = token_probabilities[:, -1]  # bigrams

        probabilities = np.zeros((len(ngram_ids) + 1, MAX_OCCURRENCES + 1))
        np.add.at(probabilities, occurrence_ids, occurrence_probabilities)
        occurrence_counts = np.bincount(occurrence_ids[occurrence_ids != UNKNOWN_NGRAM_ID], minlength=len(ngram_ids))
        probabilities[: len(ngram_ids)] /= occurrence_counts[:, None]
        probabilities[UNKNOWN_NGRAM_ID] = 0
        return cls(ngram_ids, probabilities)

    def get_ngram_ids(self, rouge_tokens: Sequence[str]) -> list[int]:
        """Return the ID of each token's unigram, followed by the ID of the bigram that starts at each token."""
        return [self.ngram_ids.get(ngram or "", UNKNOWN_NGRAM_ID) for ngram in _list_ngrams(rouge_tokens)]

    def compute_token_gains(self, rouge_tokens: Sequence[str], covered_tokens: Sequence[str] = ()) -> np.ndarray:
        """Return each token's expected unigram and bigram match count, given a summary that has `covered_tokens`."""
        occurrence_counts = Counter(self.get_ngram_ids(covered_tokens))
        ngram_ids = self.get_ngram_ids(rouge_tokens)
        previous_counts = []
        for ngram_id in ngram_ids:
            previous_counts.append(min(occurrence_counts[ngram_id], MAX_OCCURRENCES))
            occurrence_counts[ngram_id] += 1
        unigram_gains, bigram_gains = self.probabilities[ngram_ids, previous_counts].reshape(2, -1)
        return unigram_gains + bigram_gains


def _list_ngrams(rouge_tokens: Sequence[str]) -> list[Ngram | None]:
    return [*rouge_tokens, *get_bigrams(rouge_tokens)]
