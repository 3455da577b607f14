"""Compare the beam search with exhaustive enumeration on small random problems."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from suiko.summarization.compression import Compression
from suiko.summarization.limits import LengthLimit
from suiko.summarization.ngram_scores import MAX_OCCURRENCES, NgramScores
from suiko.summarization.search import MIN_LENGTH_BUCKET_SIZE, CompressionCandidate, SearchObjective, search_summary
from suiko.text.sentences import Sentence

pytestmark = pytest.mark.quick

SENTENCE_COUNT = 4
SENTENCE_LENGTH = 3 * MIN_LENGTH_BUCKET_SIZE
SEEDS = range(25)

OBJECTIVES = {
    "f1": SearchObjective(max_sentence_count=SENTENCE_COUNT, reference_length=10, length_penalty=1),
    "short": SearchObjective(max_sentence_count=SENTENCE_COUNT, reference_length=20, length_penalty=2.5),
    "drop penalty": SearchObjective(
        max_sentence_count=SENTENCE_COUNT, reference_length=10, length_penalty=2, sentence_drop_penalty=0.6
    ),
    "length limit": SearchObjective(max_sentence_count=SENTENCE_COUNT, length_limit=LengthLimit(max_words=20)),
}


def build_problem(seed, *, is_separable):
    """Return random candidates and n-gram scores.

    In a separable problem, sentences share no word and every length is a multiple of the bucket size. Hypotheses in
    the same state then have the same best continuation, so pruning cannot discard the optimum.
    """
    random = np.random.default_rng(seed)
    length_step = MIN_LENGTH_BUCKET_SIZE if is_separable else 1
    article_tokens = []
    candidates_by_index = {}
    for sentence_index in range(SENTENCE_COUNT):
        prefix = f"s{sentence_index}" if is_separable else "s"
        words = [f"{prefix}w{word_id}" for word_id in random.integers(0, 15, SENTENCE_LENGTH)]
        sentence = Sentence.from_text(" ".join(words))
        article_tokens += sentence.rouge_tokens
        candidates = []
        for _ in range(2):
            length = random.choice(range(MIN_LENGTH_BUCKET_SIZE, SENTENCE_LENGTH + 1, length_step))
            keep_mask = tuple((random.permutation(SENTENCE_LENGTH) < length).tolist())
            compression = Compression(sentence, keep_mask, total_deletion_penalty=random.uniform(0, 0.3))
            needs_previous = sentence_index > 0 and random.random() < 0.3
            candidates.append(CompressionCandidate(compression, sentence_index - 1 if needs_previous else None))
        candidates_by_index[sentence_index] = candidates
    probabilities = random.random((len(article_tokens), MAX_OCCURRENCES + 1))
    probabilities[:, :MAX_OCCURRENCES] = probabilities[:, :MAX_OCCURRENCES].cumprod(axis=1)
    return candidates_by_index, NgramScores.from_token_probabilities(article_tokens, probabilities)


def is_feasible(selection, objective):
    """Return whether `selection`, a mapping from sentence index to candidate, meets every constraint."""
    if not objective.min_sentence_count <= len(selection) <= objective.max_sentence_count:
        return False
    if objective.sentence_drop_penalty and 0 not in selection:
        return False
    word_count = sum(sum(candidate.compression.keep_mask) for candidate in selection.values())
    if objective.length_limit and word_count > objective.length_limit.max_words:
        return False
    return all(candidate.required_previous_index in (None, *selection) for candidate in selection.values())


def score_selection(selection, ngram_scores, objective):
    """Compute the objective from its definition, without the search's incremental updates."""
    gain = -objective.sentence_drop_penalty * (SENTENCE_COUNT - len(selection))
    token_count = 0
    ngram_counts = Counter()
    for compression, _ in selection.values():
        gain -= compression.total_deletion_penalty
        token_count += sum(compression.keep_mask)
        ngram_counts.update(ngram_scores.get_ngram_ids(compression.rouge_tokens))
    gain += sum(ngram_scores.probabilities[ngram_id, :count].sum() for ngram_id, count in ngram_counts.items())
    return gain / (token_count + objective.reference_length) ** objective.length_penalty


def compare_with_brute_force(candidates_by_index, ngram_scores, objective):
    """Assert that the search's result is feasible, and return its score and the optimal score."""
    scores = []
    for choices in product(*([None, *candidates] for candidates in candidates_by_index.values())):
        selection = {index: candidate for index, candidate in enumerate(choices) if candidate is not None}
        if is_feasible(selection, objective):
            scores.append(score_selection(selection, ngram_scores, objective))

    search_selection = {}
    for index, compression in search_summary(candidates_by_index, ngram_scores, objective).items():
        search_selection[index] = next(
            candidate for candidate in candidates_by_index[index] if candidate.compression is compression
        )
    assert is_feasible(search_selection, objective)
    return score_selection(search_selection, ngram_scores, objective), max(scores)


@pytest.mark.parametrize("objective", OBJECTIVES.values(), ids=OBJECTIVES)
def test_search_summary_is_optimal_on_separable_problems(objective):
    for seed in SEEDS:
        score, optimal_score = compare_with_brute_force(*build_problem(seed, is_separable=True), objective)
        assert score == pytest.approx(optimal_score), f"seed {seed}"


@pytest.mark.parametrize(
    "objective",
    [
        *OBJECTIVES.values(),
        SearchObjective(max_sentence_count=2, reference_length=40, length_penalty=0.85),
        SearchObjective(min_sentence_count=2, max_sentence_count=3, reference_length=5, length_penalty=2),
    ],
    ids=[*OBJECTIVES, "max sentence count", "min sentence count"],
)
def test_search_summary_is_near_optimal_if_sentences_share_words(objective):
    ratios = []
    for seed in SEEDS:
        score, optimal_score = compare_with_brute_force(*build_problem(seed, is_separable=False), objective)
        ratios.append(score / optimal_score)
    assert np.mean(ratios) > 0.95
