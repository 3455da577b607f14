import numpy as np
import pytest

from suiko.summarization.ngram_scores import MAX_OCCURRENCES, NgramScores

pytestmark = pytest.mark.quick


def test_compute_token_gains_discounts_covered_tokens():
    tokens = ["pool", "close"]
    probabilities = np.zeros((len(tokens), MAX_OCCURRENCES + 1))
    probabilities[0, 0] = 0.9  # "pool" at least once
    probabilities[0, 1] = 0.2  # "pool" at least twice
    probabilities[0, -1] = 0.25  # the bigram "pool close"
    probabilities[1, 0] = 0.5  # "close" at least once
    ngram_scores = NgramScores.from_token_probabilities(tokens, probabilities)
    assert ngram_scores.compute_token_gains(["pool", "", "close"]) == pytest.approx([1.15, 0, 0.5])
    assert ngram_scores.compute_token_gains(tokens, covered_tokens=tokens) == pytest.approx([0.2, 0])
