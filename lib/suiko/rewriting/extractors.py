"""An extractor takes an article's sentences and returns the indices of those that it selects."""

from collections.abc import Callable, Sequence
from itertools import combinations

from suiko.metrics.rouge import compute_rouge

type Extractor = Callable[[list[str]], Sequence[int]]
type Candidate = tuple[int, ...]
"""The sentence indices of a candidate summary, in ascending order."""

_CANDIDATE_SIZES = (2, 3)
_ORACLE_SENTENCE_COUNT = 8


def extract_lead3(sentences: list[str]) -> Sequence[int]:
    """Return the indices of the first three sentences."""
    return range(min(3, len(sentences)))


def enumerate_candidates(sentence_indices: Sequence[int]) -> list[Candidate]:
    """Return every subset of two or three `sentence_indices`. Fewer than two are the only candidate themselves."""
    if len(sentence_indices) < min(_CANDIDATE_SIZES):
        return [tuple(sentence_indices)]
    return [subset for size in _CANDIDATE_SIZES for subset in combinations(sorted(sentence_indices), size)]


def sort_by_rouge(sentences: Sequence[str], candidates: list[Candidate], reference: str) -> list[Candidate]:
    """Return `candidates` in descending order of their mean of ROUGE-1, ROUGE-2 and ROUGE-L against `reference`."""
    summaries = ["\n".join(sentences[index] for index in candidate) for candidate in candidates]
    scores = dict(zip(candidates, compute_rouge(summaries, [reference] * len(summaries)), strict=True))
    return sorted(candidates, key=lambda candidate: -sum(scores[candidate].values()))


def extract_oracle(sentences: list[str], reference: str) -> Sequence[int]:
    """Return the best candidate by ROUGE among the best single sentences. It reads `reference`: an upper bound."""
    single_sentence_candidates: list[Candidate] = [(index,) for index in range(len(sentences))]
    ranked_indices = [index for (index,) in sort_by_rouge(sentences, single_sentence_candidates, reference)]
    candidates = enumerate_candidates(ranked_indices[:_ORACLE_SENTENCE_COUNT])
    return sort_by_rouge(sentences, candidates, reference)[0]
