"""The default summarizer: parse the most salient sentences, enumerate their compressions, and search over them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from suiko.models.artifacts import ModelDirectories
from suiko.summarization.analysis import DeletionSpan, SentenceAnalysis
from suiko.summarization.article import Article
from suiko.summarization.compression import Compression, PronounReplacement, compress_sentence, select_deletion_spans
from suiko.summarization.coreference import find_antecedent_name, restore_unambiguous_pronouns
from suiko.summarization.layout import is_question
from suiko.summarization.limits import LengthLimit
from suiko.summarization.rouge_tokens import count_rouge_tokens
from suiko.summarization.salience import SentenceRanker
from suiko.summarization.search import CandidatesByIndex, CompressionCandidate, SearchObjective, search_summary
from suiko.summarization.sentence_analyzer import SentenceAnalyzer
from suiko.text.sentences import Sentence

# Each schedule has a value for each of _STRENGTH_KNOTS, and is linear between them.
_STRENGTH_KNOTS = (0, 0.5, 1)
_LENGTH_PENALTY_SCHEDULE = (0.85, 1, 2.5)
_DELETION_PENALTY_SCHEDULE = (1.0, 0, 0)
_SENTENCE_DROP_PENALTY_SCHEDULE = (6.0, 0.6, 0.2)
_PROHIBITIVE_PENALTY = 1e3
_SINGLE_SENTENCE_MIN_STRENGTH = 0.75

_TOKEN_COST_GRID = (0.15, 0.24, 0.33, 0.5, 5)
"""Each value gives one candidate compression, in which a span is deleted if its tokens gain less than that each."""

_MAX_REFERENCE_LENGTH = 42
_MIN_ARTICLE_TO_REFERENCE_RATIO = 6
_TYPICAL_EXTRACT_LENGTH = 55

_POOL_SIZES = {"en": 8, "ja": 6}
"""The number of top-ranked sentences that are parsed and searched."""
_LIMIT_WORDS_PER_POOL_SENTENCE = 8
_FALLBACK_POOL_FACTOR = 6
_STRUCTURED_DOCUMENT_FACTOR = 2
"""A structured document multiplies the pool size and the reference length by this."""

_MAX_SENTENCE_COUNT = 3
_MAX_SENTENCE_COUNT_IF_LONG = 4
_MAX_SENTENCE_COUNT_IF_STRUCTURED = 5
_MIN_LONG_ARTICLE_SENTENCES = 13

_MIN_ITEM_TOKEN_COUNT = 4
_LEAD_SENTENCE_COUNT = 2
_INFORMATIVE_ITEM_PATTERN = re.compile(r"[\d:：]| to \w")
"""A number, a label, or a task such as "Tom to book the hall"."""


class CompressiveSummarizer:
    """Selects and compresses the sentences of one article. With `strength` 0 it only selects."""

    def __init__(
        self, article: Article, model_directories: ModelDirectories, strength: float, length_limit: LengthLimit | None
    ) -> None:
        self._article = article
        self._strength = strength
        self._length_limit = length_limit
        self._ranker = SentenceRanker(article, model_directories)
        self._analyzer = SentenceAnalyzer(article.language, model_directories)
        # A short article has a short summary.
        article_length = sum(len(sentence.words) for sentence in article.sentences)
        self._reference_length = min(_MAX_REFERENCE_LENGTH, article_length / _MIN_ARTICLE_TO_REFERENCE_RATIO)

    def select_and_compress(self) -> list[Compression]:
        """Return the best summary of the whole article, which is empty if nothing fits `length_limit`."""
        pool_size = self._get_pool_size()
        objective = self._build_article_objective(pool_size)
        # If the top sentences are all ineligible or too long, a larger pool is searched.
        for size in (pool_size, _FALLBACK_POOL_FACTOR * pool_size):
            eligible_pool = self._filter_eligible_sentences(self._select_pool(size))
            if compressions := self._search_pool(eligible_pool, objective, allow_unresolved_anaphors=False):
                return list(compressions.values())

        # Ineligible sentences are the last resort, but never a substitute for eligible ones that exceed the limit.
        pool = self._select_pool(pool_size)
        if self._length_limit and self._filter_eligible_sentences(pool):
            return []
        return list(self._search_pool(pool, objective, allow_unresolved_anaphors=True).values())

    def compress_extract(self, extract: Sequence[Sentence]) -> list[Compression]:
        """Return one compression for each sentence of `extract`. That of a dropped sentence keeps no word."""
        pool = dict(enumerate(extract))
        compressions = self._search_pool(pool, self._build_extract_objective(extract), allow_unresolved_anaphors=True)
        for index, sentence in pool.items():
            if index not in compressions:
                compressions[index] = Compression(sentence, keep_mask=(False,) * len(sentence.words))
        return [compressions[index] for index in pool]

    def _interpolate_schedule(self, schedule: Sequence[float]) -> float:
        return float(np.interp(self._strength, _STRENGTH_KNOTS, schedule))

    def _build_article_objective(self, pool_size: int) -> SearchObjective:
        if self._length_limit:  # with a limit there is no length penalty, so any sentence with a gain is added
            return SearchObjective(max_sentence_count=pool_size, length_limit=self._length_limit)
        reference_length = self._reference_length
        if self._ranker.is_structured:
            reference_length *= _STRUCTURED_DOCUMENT_FACTOR
            max_sentence_count = _MAX_SENTENCE_COUNT_IF_STRUCTURED
        elif self._article.language == "en" and len(self._article.sentences) >= _MIN_LONG_ARTICLE_SENTENCES:
            max_sentence_count = _MAX_SENTENCE_COUNT_IF_LONG
        else:
            max_sentence_count = _MAX_SENTENCE_COUNT
        return SearchObjective(
            max_sentence_count=max_sentence_count,
            min_sentence_count=1 if self._strength >= _SINGLE_SENTENCE_MIN_STRENGTH else 2,
            reference_length=reference_length,
            length_penalty=self._interpolate_schedule(_LENGTH_PENALTY_SCHEDULE),
        )

    def _build_extract_objective(self, extract: Sequence[Sentence]) -> SearchObjective:
        if self._length_limit:
            return SearchObjective(max_sentence_count=len(extract), length_limit=self._length_limit)
        extract_length = sum(count_rouge_tokens(sentence.rouge_tokens) for sentence in extract)
        reference_length = self._reference_length * min(extract_length / _TYPICAL_EXTRACT_LENGTH, 1)
        if self._strength > 0:
            sentence_drop_penalty = self._interpolate_schedule(_SENTENCE_DROP_PENALTY_SCHEDULE)
        else:
            sentence_drop_penalty = _PROHIBITIVE_PENALTY
        return SearchObjective(
            max_sentence_count=len(extract),
            reference_length=max(reference_length, 1),
            length_penalty=self._interpolate_schedule(_LENGTH_PENALTY_SCHEDULE),
            sentence_drop_penalty=sentence_drop_penalty,
        )

    def _get_pool_size(self) -> int:
        pool_size = _POOL_SIZES[self._article.language]
        if self._ranker.is_structured:
            pool_size *= _STRUCTURED_DOCUMENT_FACTOR
        if self._length_limit:
            pool_size = max(pool_size, self._length_limit.approximate_max_words // _LIMIT_WORDS_PER_POOL_SENTENCE)
        return pool_size

    def _select_pool(self, pool_size: int) -> dict[int, Sentence]:
        """Return the top `pool_size` sentences, keyed by index in ascending order."""
        return {index: self._article.sentences[index] for index in sorted(self._ranker.select_top_indices(pool_size))}

    def _filter_eligible_sentences(self, pool: dict[int, Sentence]) -> dict[int, Sentence]:
        analyses = self._analyzer.analyze_sentences(list(pool.values()))
        return {
            index: sentence
            for (index, sentence), analysis in zip(pool.items(), analyses, strict=True)
            if self._is_eligible_sentence(index, analysis)
        }

    def _is_eligible_sentence(self, sentence_index: int, analysis: SentenceAnalysis) -> bool:
        """Return whether the sentence is a statement whose speaker is clear outside its context."""
        sentence = self._article.sentences[sentence_index]
        if is_question(sentence):
            return False
        if sentence.block.kind != "paragraph":
            return _is_eligible_item(sentence, analysis)
        if not analysis.is_statement:
            return False
        if not analysis.is_first_person or sentence_index < _LEAD_SENTENCE_COUNT:
            return True
        # "I" and "we" denote the author, unless the text is prose that contains quotations.
        return self._ranker.is_structured or not any(quote in self._article.text for quote in "\"“'")

    def _search_pool(
        self, pool: dict[int, Sentence], objective: SearchObjective, *, allow_unresolved_anaphors: bool
    ) -> dict[int, Compression]:
        candidates_by_index = self._build_candidates(pool, allow_unresolved_anaphors=allow_unresolved_anaphors)
        if not candidates_by_index:
            return {}
        compressions = search_summary(candidates_by_index, self._ranker.ngram_scores, objective)
        return restore_unambiguous_pronouns(compressions, self._analyzer, allow_longer_text=not self._length_limit)

    def _build_candidates(self, pool: dict[int, Sentence], *, allow_unresolved_anaphors: bool) -> CandidatesByIndex:
        """Return the candidates of each sentence in `pool`, whose keys are indices into the article or an extract.

        A sentence with an anaphor must follow the sentence before it, or have a name in place of its pronoun. If
        neither is possible, it has candidates only with `allow_unresolved_anaphors`.
        """
        if not pool:
            return {}
        analyses = dict(zip(pool, self._analyzer.analyze_sentences(list(pool.values())), strict=True))
        article_indices = {index: self._article.find_sentence_index(sentence) for index, sentence in pool.items()}
        top_sentence = max(pool.values(), key=self._compute_sentence_gain)

        candidates_by_index = {}
        for index, sentence in pool.items():
            analysis = analyses[index]
            article_index = article_indices[index]
            is_antecedent = index + 1 in analyses and analyses[index + 1].has_unresolved_anaphor
            compressions = self._enumerate_compressions(sentence, analysis, top_sentence, keep_persons=is_antecedent)
            unconstrained_candidates = [CompressionCandidate(compression) for compression in compressions]
            if not analysis.has_unresolved_anaphor or article_index == 0:
                candidates_by_index[index] = unconstrained_candidates
                continue

            candidates = []
            if article_indices.get(index - 1) == article_index - 1:
                candidates += [CompressionCandidate(compression, index - 1) for compression in compressions]
            if replacement := self._find_pronoun_replacement(article_index, analysis):
                for compression in compressions:
                    candidates.append(CompressionCandidate(replace(compression, pronoun_replacement=replacement)))
            if candidates:
                candidates_by_index[index] = candidates
            elif allow_unresolved_anaphors:
                candidates_by_index[index] = unconstrained_candidates
        return candidates_by_index

    def _compute_sentence_gain(self, sentence: Sentence) -> float:
        return self._ranker.ngram_scores.compute_token_gains(sentence.rouge_tokens).sum()

    def _find_pronoun_replacement(self, article_index: int, analysis: SentenceAnalysis) -> PronounReplacement | None:
        if self._strength == 0 or analysis.pronoun_index is None:
            return None
        name = find_antecedent_name(self._article, article_index, self._analyzer)
        return PronounReplacement(analysis.pronoun_index, name) if name else None

    def _enumerate_compressions(
        self, sentence: Sentence, analysis: SentenceAnalysis, top_sentence: Sentence, *, keep_persons: bool
    ) -> list[Compression]:
        """Return the distinct compressions that are optimal for some token cost, with or without `top_sentence`."""
        if self._strength == 0 or sentence.is_whole_turn:
            return [Compression(sentence, keep_mask=(True,) * len(sentence.words), is_verbatim=True)]
        spans = analysis.deletion_spans
        if keep_persons:
            spans = [span for span in spans if not span.contains_person]
        if self._ranker.is_structured:  # the readers of such a document need its dates and quantities
            spans = [span for span in spans if not _contains_number(sentence, span)]

        deletion_penalty = self._interpolate_schedule(_DELETION_PENALTY_SCHEDULE)
        span_selections: list[tuple[DeletionSpan, ...]] = [()]
        if spans:
            word_mask = np.array([bool(token) for token in sentence.rouge_tokens])
            for covered_tokens in ([], top_sentence.rouge_tokens):
                token_gains = self._ranker.ngram_scores.compute_token_gains(sentence.rouge_tokens, covered_tokens)
                for token_cost in _TOKEN_COST_GRID:
                    selection = select_deletion_spans(spans, token_gains - token_cost * word_mask, deletion_penalty)
                    if selection not in span_selections:
                        span_selections.append(selection)
        return [compress_sentence(sentence, analysis, selection, deletion_penalty) for selection in span_selections]


def _is_eligible_item(sentence: Sentence, analysis: SentenceAnalysis) -> bool:
    """A list item, table row or turn need not be a full sentence, and the "I" of a turn has its speaker."""
    # A bare phrase in a list depends on its heading, which may negate it: "Prohibited uses".
    if sentence.block.kind == "list item" and not (
        analysis.is_statement or _INFORMATIVE_ITEM_PATTERN.search(sentence.text)
    ):
        return False
    body_tokens = sentence.rouge_tokens[sentence.speaker_word_count :]
    return count_rouge_tokens(body_tokens) >= _MIN_ITEM_TOKEN_COUNT


def _contains_number(sentence: Sentence, span: DeletionSpan) -> bool:
    return any(word[0].isdigit() for word in sentence.words[span.start : span.end])
