"""Score an article's n-grams with the salience tagger, and rank its sentences by expected ROUGE."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from suiko.models.artifacts import ModelDirectories
from suiko.models.serialization import get_cached_model
from suiko.summarization.article import Article
from suiko.summarization.boilerplate import is_boilerplate
from suiko.summarization.layout import compute_salience_priors, is_structured_document
from suiko.summarization.ngram_scores import NgramScores
from suiko.summarization.rouge_tokens import count_rouge_tokens
from suiko.summarization.salience_tagger import SalienceTagger
from suiko.text.english import FUNCTION_WORDS

TAGGER_MODEL_NAMES = {"en": "extractor", "ja": "japanese-extractor"}

_BASELINE_TOKEN_GAIN = 0.2
"""The expected match count of a typical token."""
_SHORT_ARTICLE_SENTENCE_LIMIT = 14
_MIN_LEAD_PROBABILITY = 0.4
_DUPLICATE_JACCARD_THRESHOLD = 0.75
_COMPLEMENTARY_POOL_SIZE = 12


class SentenceRanker:
    """The salience of one article's n-grams and sentences. The tagger runs once, on first use."""

    def __init__(self, article: Article, model_directories: ModelDirectories) -> None:
        self.article = article
        self._tagger_directory = model_directories[TAGGER_MODEL_NAMES[article.language]]

    @cached_property
    def is_structured(self) -> bool:
        return is_structured_document(self.article)

    @cached_property
    def content_indices(self) -> list[int]:
        """The indices of the sentences that are not boilerplate, or of all sentences if there are no others."""
        sentences = self.article.sentences
        indices = [index for index, sentence in enumerate(sentences) if not is_boilerplate(sentence)]
        return indices or list(range(len(sentences)))

    @cached_property
    def ngram_scores(self) -> NgramScores:
        """The tagger's predictions, corrected for documents that are unlike its training data."""
        sentences = [self.article.sentences[index] for index in self.content_indices]
        tagger = get_cached_model(SalienceTagger, self._tagger_directory)
        probabilities = tagger.predict_probabilities([sentence.words for sentence in sentences])
        # Views of `probabilities`. Column 0 is a word's first occurrence in the summary, and column -1 its bigram.
        sentence_ends = np.cumsum([len(sentence.words) for sentence in sentences])
        sentence_views = np.split(probabilities, sentence_ends[:-1])
        if self.is_structured:
            # The tagger is trained on news, so it is averaged with a rule-based prior.
            for view, prior in zip(sentence_views, compute_salience_priors(sentences), strict=True):
                view[:, 0] = (view[:, 0] + prior) / 2 + prior / 4
                view[:, -1] = (view[:, -1] + prior) / 2
        elif len(sentences) < _SHORT_ARTICLE_SENTENCE_LIMIT:
            # The tagger relies on repetition, of which a short article has little.
            lead_view = sentence_views[0]
            lead_view[:, 0] = np.maximum(lead_view[:, 0], _MIN_LEAD_PROBABILITY)
        rouge_tokens = [token for sentence in sentences for token in sentence.rouge_tokens]
        return NgramScores.from_token_probabilities(rouge_tokens, probabilities)

    def select_top_indices(self, max_count: int) -> list[int]:
        """Return the indices of up to `max_count` sentences, best first, skipping near-duplicates."""
        content_words_by_index: dict[int, set[str]] = {}
        for sentence_index in self._rank_indices():
            words = self.article.sentences[sentence_index].words
            content_words = {word for word in words if word[0].isalnum()} - FUNCTION_WORDS
            if not any(_is_near_duplicate(content_words, selected) for selected in content_words_by_index.values()):
                content_words_by_index[sentence_index] = content_words
            if len(content_words_by_index) == max_count:
                break
        return list(content_words_by_index)

    def select_complementary_indices(self, max_count: int) -> list[int]:
        """Return up to `max_count` sentence indices, each with the best score given the sentences before it."""
        remaining_indices = self._rank_indices()[:_COMPLEMENTARY_POOL_SIZE]
        selected_indices: list[int] = []
        covered_tokens: list[str] = []
        while remaining_indices and len(selected_indices) < max_count:
            best_index = max(remaining_indices, key=partial(self._score_sentence, covered_tokens=covered_tokens))
            remaining_indices.remove(best_index)
            selected_indices.append(best_index)
            covered_tokens += self.article.sentences[best_index].rouge_tokens
        return selected_indices

    def _rank_indices(self) -> list[int]:
        return sorted(self.content_indices, key=self._score_sentence, reverse=True)

    def _score_sentence(self, sentence_index: int, covered_tokens: Sequence[str] = ()) -> float:
        """Return the expected matches in excess of typical text. The mean per token would favor fragments."""
        rouge_tokens = self.article.sentences[sentence_index].rouge_tokens
        gain = self.ngram_scores.compute_token_gains(rouge_tokens, covered_tokens).sum()
        return gain - _BASELINE_TOKEN_GAIN * count_rouge_tokens(rouge_tokens)


def _is_near_duplicate(words: set[str], other_words: set[str]) -> bool:
    return len(words & other_words) >= _DUPLICATE_JACCARD_THRESHOLD * len(words | other_words)
