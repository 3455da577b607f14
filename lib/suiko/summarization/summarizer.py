"""Combine any extractor with any rewriter. Modules that need torch are imported on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

from suiko.errors import SuikoError
from suiko.locking import MODEL_LOCK, synchronized
from suiko.results import Summary
from suiko.rewriting.extractors import Extractor, extract_lead3
from suiko.summarization.article import Article
from suiko.summarization.detokenization import Rewrite, make_identity_rewrite
from suiko.summarization.limits import LengthLimit, measure_length
from suiko.text.language import Language
from suiko.text.sentences import Sentence

if TYPE_CHECKING:
    from suiko.models.artifacts import ModelDirectories
    from suiko.summarization.compressive_summarizer import CompressiveSummarizer

PAPER_REWRITER_MODEL_NAMES = {"edits": "rewriter", "seq2seq": "baseline"}
"""The model that each of the paper's `rewriter` values loads."""
_MAX_REPR_LENGTH = 80


class _RewrittenExtract(NamedTuple):
    sentences: list[Sentence]
    rewrites: list[Rewrite]
    """One for each sentence. The text of a dropped sentence is empty."""

    @property
    def remaining_sentences(self) -> list[Sentence]:
        return [sentence for sentence, rewrite in zip(self.sentences, self.rewrites, strict=True) if rewrite.text]

    @property
    def text(self) -> str:
        return "\n".join(rewrite.text for rewrite in self.rewrites if rewrite.text)


@dataclass(frozen=True)
class Summarizer:
    """The implementation of `suiko.summarize`, for validated options."""

    extractor: str | Extractor
    rewriter: str
    strength: float
    length_limit: LengthLimit | None
    model_directories: ModelDirectories
    num_beams: int | None = None
    """For the paper's rewriters. If None, the stored config sets it."""

    def __call__(self, requests: Sequence[tuple[str, list[str], Language]]) -> list[Summary]:
        """Summarize each (article text, extract sentences, language). The extractor runs if the extract is empty."""
        articles = []
        extracts = []
        with MODEL_LOCK:
            for article_text, extract_texts, language in requests:
                articles.append(Article(article_text, language))
                extracts.append([Sentence.from_text(text, language) for text in extract_texts])
        if callable(self.extractor):  # the caller's function runs without the lock
            extracts = [
                extract or _run_extractor(self.extractor, article)
                for article, extract in zip(articles, extracts, strict=True)
            ]
        return self._summarize_articles(articles, extracts)

    @synchronized
    def _summarize_articles(self, articles: list[Article], extracts: list[list[Sentence]]) -> list[Summary]:
        outputs = [self._extract_and_compress(*pair) for pair in zip(articles, extracts, strict=True)]
        if self.rewriter in PAPER_REWRITER_MODEL_NAMES and self.strength > 0:
            outputs = self._run_paper_rewriter(articles, [output.remaining_sentences for output in outputs])
        return [
            self._build_summary(output, article.language) for article, output in zip(articles, outputs, strict=True)
        ]

    def _extract_and_compress(self, article: Article, given_extract: list[Sentence]) -> _RewrittenExtract:
        # MatchSum's encoder supports only English.
        uses_joint_search = self.extractor == "best" or (self.extractor == "matchsum" and article.language == "ja")
        if uses_joint_search and not given_extract:
            compressions = self._create_compressive_summarizer(article).select_and_compress()
        else:
            extract = given_extract or self._run_named_extractor(article)
            needs_compression = self.length_limit is not None or self._compression_strength > 0
            if not extract or not needs_compression:
                return _RewrittenExtract(extract, [make_identity_rewrite(sentence) for sentence in extract])
            compressions = self._create_compressive_summarizer(article).compress_extract(extract)
        sentences = [compression.sentence for compression in compressions]
        return _RewrittenExtract(sentences, [compression.rewrite for compression in compressions])

    @property
    def _compression_strength(self) -> float:
        """With any other rewriter, the compressive summarizer only selects whole sentences."""
        return self.strength if self.rewriter == "polish" else 0

    def _create_compressive_summarizer(self, article: Article) -> CompressiveSummarizer:
        from suiko.summarization.compressive_summarizer import CompressiveSummarizer

        return CompressiveSummarizer(article, self.model_directories, self._compression_strength, self.length_limit)

    def _run_named_extractor(self, article: Article) -> list[Sentence]:
        if callable(self.extractor):  # it has already run, and selected no sentence
            return []
        if self.extractor != "matchsum":
            return _run_extractor(extract_lead3, article)

        from suiko.models.serialization import get_cached_model
        from suiko.rewriting.matchsum import CANDIDATE_SENTENCE_COUNT, MatchSum
        from suiko.summarization.salience import SentenceRanker

        ranker = SentenceRanker(article, self.model_directories)
        candidate_indices = ranker.select_complementary_indices(CANDIDATE_SENTENCE_COUNT)
        model = get_cached_model(MatchSum, self.model_directories["matchsum"])
        return _run_extractor(lambda texts: model.select_sentences(texts, candidate_indices), article)

    def _run_paper_rewriter(self, articles: list[Article], extracts: list[list[Sentence]]) -> list[_RewrittenExtract]:
        from suiko.summarization.paper_rewriters import rewrite_extracts

        model_directory = self.model_directories[PAPER_REWRITER_MODEL_NAMES[self.rewriter]]
        rewrite_lists = rewrite_extracts(articles, extracts, model_directory, self.num_beams)
        return [
            self._truncate_to_limit(_RewrittenExtract(extract, rewrites))
            for extract, rewrites in zip(extracts, rewrite_lists, strict=True)
        ]

    def _truncate_to_limit(self, output: _RewrittenExtract) -> _RewrittenExtract:
        """Drop trailing sentences until `length_limit` is met. The paper's rewriters can lengthen a sentence."""
        while self.length_limit and not self.length_limit.allows_length(*measure_length(output.text, "en")):
            output = _RewrittenExtract(output.sentences[:-1], output.rewrites[:-1])
        return output

    def _build_summary(self, output: _RewrittenExtract, language: Language) -> Summary:
        if self.length_limit and not output.text:
            return Summary(language=language, error="no sound sentence fits the limit; raise it")
        if not output.sentences:
            return Summary(language=language, error="no sentence was chosen")
        return Summary(
            extract=[sentence.text for sentence in output.sentences],
            summary=output.text,
            edits=[rewrite.edits for rewrite in output.rewrites],
            language=language,
            rewritten=self.rewriter != "none" and self.strength > 0,
        )


def _run_extractor(extractor: Extractor, article: Article) -> list[Sentence]:
    indices = extractor([sentence.text for sentence in article.sentences])
    return [article.sentences[index] for index in _validate_indices(indices, len(article.sentences))]


def _validate_indices(indices: Sequence[int], sentence_count: int) -> list[int]:
    """Return an extractor's `indices` as sorted, unique and non-negative integers, or raise SuikoError."""
    if hasattr(indices, "__iter__"):
        index_list = list(indices)
        if all(_is_valid_index(index, sentence_count) for index in index_list):
            return sorted({int(index) % sentence_count for index in index_list})
    shown_value = repr(indices)[:_MAX_REPR_LENGTH]
    raise SuikoError(f"the extractor returned {shown_value}; it must return positions from 0 to {sentence_count - 1}")


def _is_valid_index(index: object, sentence_count: int) -> bool:
    if isinstance(index, bool) or not isinstance(index, Integral):
        return False
    return -sentence_count <= int(index) < sentence_count
