"""Beam search for the sentences, and the compression of each, with the highest expected ROUGE."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from suiko.summarization.compression import Compression
from suiko.summarization.limits import LengthLimit, measure_length
from suiko.summarization.ngram_scores import MAX_OCCURRENCES, NgramScores
from suiko.summarization.rouge_tokens import count_rouge_tokens

MIN_LENGTH_BUCKET_SIZE = 4
"""In ROUGE tokens. The beam keeps only the best of the hypotheses whose lengths are in the same bucket."""
_MAX_LENGTH_BUCKET_COUNT = 25


class CompressionCandidate(NamedTuple):
    """One form in which a sentence can enter the summary."""

    compression: Compression
    required_previous_index: int | None = None
    """The index of the sentence that must directly precede it in the summary."""


class Hypothesis(NamedTuple):
    """A partial summary."""

    gain: float
    """The expected ROUGE-1 and ROUGE-2 match count, minus penalties."""
    token_count: int
    """The length as ROUGE counts it."""
    word_count: int
    """This and `character_count` are as `measure_length` counts them, and are 0 without a length limit."""
    character_count: int
    ngram_counts: np.ndarray
    selections: tuple[tuple[int, Compression], ...]
    """The index and the compression of each selected sentence."""

    @property
    def last_sentence_index(self) -> int | None:
        return self.selections[-1][0] if self.selections else None


@dataclass(frozen=True, kw_only=True)
class SearchObjective:
    """The score to maximize, and the constraints on the summary. By default the score is the gain alone."""

    max_sentence_count: int
    min_sentence_count: int = 1
    """Not a hard constraint: a summary has fewer sentences if no hypothesis has this many."""
    reference_length: float = 1
    """The expected number of tokens in a reference summary."""
    length_penalty: float = 0
    """At 1 the score is proportional to the expected F1. A higher value favors shorter summaries."""
    length_limit: LengthLimit | None = None
    sentence_drop_penalty: float = 0.0
    """In expected matches. If it is not 0 and there is no `length_limit`, the first sentence is never dropped."""

    def compute_score(self, hypothesis: Hypothesis) -> float:
        """Return the gain of `hypothesis`, normalized by its length and the reference's."""
        return hypothesis.gain / (hypothesis.token_count + self.reference_length) ** self.length_penalty


type CandidatesByIndex = dict[int, list[CompressionCandidate]]
"""The candidates of each sentence, keyed by sentence index in ascending order."""


def search_summary(
    candidates_by_index: CandidatesByIndex, ngram_scores: NgramScores, objective: SearchObjective
) -> dict[int, Compression]:
    """Return the compression of each selected sentence, keyed by sentence index in ascending order.

    Sentences are visited from first to last. The search is approximate: see `_prune_beam`.
    """
    ngram_rows_by_index, cumulative_gains = _index_ngrams(candidates_by_index, ngram_scores)
    empty_hypothesis = Hypothesis(
        gain=0.0,
        token_count=0,
        word_count=0,
        character_count=0,
        ngram_counts=np.zeros(len(cumulative_gains), dtype=int),
        selections=(),
    )
    beam = [empty_hypothesis]
    is_first_sentence_required = objective.sentence_drop_penalty > 0 and objective.length_limit is None

    for step, (sentence_index, candidates) in enumerate(candidates_by_index.items()):
        successors = []
        if step > 0 or not is_first_sentence_required:
            for hypothesis in beam:
                successors.append(hypothesis._replace(gain=hypothesis.gain - objective.sentence_drop_penalty))
        for candidate, ngram_rows in zip(candidates, ngram_rows_by_index[sentence_index], strict=True):
            successors += _extend_beam(beam, sentence_index, candidate, ngram_rows, cumulative_gains, objective)
        if successors:
            beam = _prune_beam(successors, sentence_index, objective)

    def get_final_rank(hypothesis: Hypothesis) -> tuple[int, float]:
        return min(len(hypothesis.selections), objective.min_sentence_count), objective.compute_score(hypothesis)

    return dict(max(beam, key=get_final_rank).selections)


def _index_ngrams(
    candidates_by_index: CandidatesByIndex, ngram_scores: NgramScores
) -> tuple[dict[int, list[np.ndarray]], np.ndarray]:
    """Return the n-grams of each candidate as row indices, and a gain table with rows for those n-grams only.

    Entry [row, k] of the table is the expected match count of k occurrences. Each repetition adds less.
    """
    ngram_ids_by_index = {}
    used_ids: set[int] = set()
    for sentence_index, candidates in candidates_by_index.items():
        id_lists = [ngram_scores.get_ngram_ids(candidate.compression.rouge_tokens) for candidate in candidates]
        ngram_ids_by_index[sentence_index] = id_lists
        used_ids.update(*id_lists)
    sorted_ids = np.array(sorted(used_ids))

    ngram_rows_by_index = {
        sentence_index: [np.searchsorted(sorted_ids, ngram_ids) for ngram_ids in id_lists]
        for sentence_index, id_lists in ngram_ids_by_index.items()
    }
    marginal_gains = np.pad(ngram_scores.probabilities[sorted_ids], ((0, 0), (1, 0)))  # column 0: no occurrence
    return ngram_rows_by_index, np.cumsum(marginal_gains, axis=1)


def _extend_beam(
    beam: Sequence[Hypothesis],
    sentence_index: int,
    candidate: CompressionCandidate,
    ngram_rows: np.ndarray,
    cumulative_gains: np.ndarray,
    objective: SearchObjective,
) -> list[Hypothesis]:
    """Return the result of appending `candidate` to each hypothesis in `beam` that the constraints allow."""
    compression = candidate.compression
    parents = [hypothesis for hypothesis in beam if _can_append_candidate(hypothesis, candidate, objective)]
    word_count = character_count = 0
    if length_limit := objective.length_limit:
        word_count, character_count = measure_length(compression.rewrite.text, compression.sentence.language)
        parents = [
            parent
            for parent in parents
            if length_limit.allows_length(parent.word_count + word_count, parent.character_count + character_count)
        ]
    if not parents:
        return []

    old_counts = np.stack([parent.ngram_counts for parent in parents])  # (parents, n-grams)
    new_counts = old_counts + np.bincount(ngram_rows, minlength=len(cumulative_gains))
    changed_rows = np.unique(ngram_rows)
    old_gains = cumulative_gains[changed_rows, old_counts[:, changed_rows].clip(max=MAX_OCCURRENCES)]
    new_gains = cumulative_gains[changed_rows, new_counts[:, changed_rows].clip(max=MAX_OCCURRENCES)]
    added_gains = (new_gains - old_gains).sum(axis=1) - compression.total_deletion_penalty  # (parents,)

    token_count = count_rouge_tokens(compression.rouge_tokens)
    return [
        Hypothesis(
            gain=parent.gain + added_gain,
            token_count=parent.token_count + token_count,
            word_count=parent.word_count + word_count,
            character_count=parent.character_count + character_count,
            ngram_counts=ngram_counts,
            selections=(*parent.selections, (sentence_index, compression)),
        )
        for parent, added_gain, ngram_counts in zip(parents, added_gains.tolist(), new_counts, strict=True)
    ]


def _can_append_candidate(hypothesis: Hypothesis, candidate: CompressionCandidate, objective: SearchObjective) -> bool:
    if len(hypothesis.selections) >= objective.max_sentence_count:
        return False
    required_index = candidate.required_previous_index
    return required_index is None or hypothesis.last_sentence_index == required_index


def _prune_beam(hypotheses: Iterable[Hypothesis], sentence_index: int, objective: SearchObjective) -> list[Hypothesis]:
    """Return the best hypothesis for each state, best first.

    A state is a length bucket, whether another sentence can be added, and whether `sentence_index` is selected.
    """
    bucket_size = MIN_LENGTH_BUCKET_SIZE
    if objective.length_limit:
        bucket_size = max(bucket_size, objective.length_limit.approximate_max_words // _MAX_LENGTH_BUCKET_COUNT)
    best_by_state: dict[tuple[int, bool, bool], Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=objective.compute_score, reverse=True):
        state = (
            hypothesis.token_count // bucket_size,
            len(hypothesis.selections) < objective.max_sentence_count,
            hypothesis.last_sentence_index == sentence_index,
        )
        best_by_state.setdefault(state, hypothesis)
    return list(best_by_state.values())
