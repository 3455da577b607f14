"""The public functions `pairs`, `summarize` and `score`. Models are imported and loaded on first use."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from suiko import arguments
from suiko.errors import SuikoError
from suiko.inputs import ExtractRequest, SummaryRequest, make_pair_request, make_score_request, make_summarize_request
from suiko.locking import synchronized
from suiko.models.artifacts import resolve_model_directories
from suiko.results import Results, Score, Summary

if TYPE_CHECKING:
    from suiko.rewriting.alignment import Pair, PairList, PairLists

DEFAULT_THRESHOLD = 0.95
DEFAULT_STRENGTH = 0.5
EXTRACTORS = ("best", "matchsum", "lead3")
REWRITERS = ("polish", "edits", "seq2seq", "none")
METRICS = ("consistency", "rouge", "sari")
ARTICLE_BATCH_SIZE = 32


def pairs(
    articles: str | Iterable[str],
    summaries: str | Iterable[str],
    *,
    threshold: float = DEFAULT_THRESHOLD,
    language: str | None = None,
) -> PairList | PairLists:
    """Pair each summary sentence with its nearest article sentence, if their edit distance is at most `threshold`.

    Two strings give a list of pairs. Sequences give such a list for each article.
    """
    find_pairs = build_pair_finder(threshold)  # This imports the module below while holding the lock.
    from suiko.rewriting.alignment import PairList, PairLists

    is_single = isinstance(articles, str) and isinstance(summaries, str)
    requests = _make_requests(make_pair_request, articles, summaries, "summaries", language, is_single)
    pair_lists = PairLists(PairList(find_pairs(request)) for request in requests)
    return pair_lists[0] if is_single else pair_lists


@overload
def summarize(articles: str, **options: Any) -> Summary: ...
@overload
def summarize(articles: Iterable[str], **options: Any) -> Results[Summary]: ...
def summarize(  # type: ignore[misc]
    articles: str | Iterable[str],
    *,
    extractor: str | Callable[[list[str]], Sequence[int]] = EXTRACTORS[0],
    rewriter: str = REWRITERS[0],
    strength: float = DEFAULT_STRENGTH,
    max_words: int | None = None,
    max_chars: int | None = None,
    extract: Any = None,
    model: str | Path | None = None,
    language: str | None = None,
) -> Summary | Results[Summary]:
    """Extract an article's main sentences and rewrite them. A sequence of articles gives a list.

    `extractor` may be a function that takes the article's sentences and returns the indices to extract.
    `strength` ranges from 0, the unchanged extract, to 1, the shortest text. `extract` is a text or a list of
    sentences to rewrite instead of the extractor's output; with several articles, pass one for each.
    """
    summarize_batch = build_summarizer(extractor, rewriter, strength, max_words, max_chars, model)
    is_single = isinstance(articles, str)
    make_request = partial(make_summarize_request, rewriter=rewriter)
    requests = _make_requests(make_request, articles, extract, "extract", language, is_single)
    results: Results[Summary] = Results()
    for batch in batched(requests, ARTICLE_BATCH_SIZE, strict=False):
        results.extend(summarize_batch(batch))
    return results[0] if is_single else results


@overload
def score(articles: str, summaries: str, **options: Any) -> Score: ...
@overload
def score(articles: str | Iterable[str], summaries: Iterable[str], **options: Any) -> Results[Score]: ...
def score(  # type: ignore[misc]
    articles: str | Iterable[str],
    summaries: str | Iterable[str],
    *,
    model: str | Path | None = None,
    language: str | None = None,
    coverage: bool = True,
    questions: bool = True,
) -> Score | Results[Score]:
    """Check each claim of a summary against its article. A sequence of summaries gives a list.

    `articles` is one article for all of `summaries`, or a sequence with one for each.
    """
    score_request = build_scorer(model, questions=questions, coverage=coverage)
    is_single = isinstance(articles, str) and isinstance(summaries, str)
    requests = _make_requests(make_score_request, articles, summaries, "summaries", language, is_single)
    # Score an article's summaries consecutively, so that its cached analysis is reused.
    sorted_indices = sorted(range(len(requests)), key=lambda index: requests[index].article)
    score_by_index = {index: score_request(requests[index]) for index in sorted_indices}
    results = Results(score_by_index[index] for index in range(len(requests)))
    return results[0] if is_single else results


def metric_path(name: str) -> str:
    """Return the path to pass to `evaluate.load` for "consistency", "rouge" or "sari"."""
    arguments.check_choice(name, "metric", METRICS)
    return str(Path(__file__).parent / "evaluate_modules" / f"suiko_{name}.py")


@synchronized
def build_pair_finder(threshold: float) -> Callable[[SummaryRequest], list[Pair]]:
    """Validate the options of `pairs`, and return a function that processes one request."""
    arguments.check_number(
        threshold, "threshold", f"give an edit distance of 0 or more, such as {DEFAULT_THRESHOLD}", minimum=0
    )
    from suiko.rewriting.alignment import Alignment

    @synchronized
    def find_pairs(request: SummaryRequest) -> list[Pair]:
        if request.error:
            return []
        alignment = Alignment(request.article, request.summary, request.language)
        return [pair for pair in alignment.make_pairs() if pair.distance <= threshold]

    return find_pairs


@synchronized
def build_summarizer(
    extractor: str | Callable[[list[str]], Sequence[int]],
    rewriter: str,
    strength: float,
    max_words: int | None,
    max_chars: int | None,
    model: str | Path | None,
) -> Callable[[Sequence[ExtractRequest]], list[Summary]]:
    """Validate the options of `summarize`, and return a function that processes a batch of requests."""
    from suiko.summarization.limits import LengthLimit
    from suiko.summarization.summarizer import Summarizer

    if not callable(extractor):
        arguments.check_choice(extractor, "extractor", EXTRACTORS)
    arguments.check_choice(rewriter, "rewriter", REWRITERS)
    strength_fix = "give a number from 0, the unchanged extract, to 1, the shortest text"
    arguments.check_number(strength, "strength", strength_fix, minimum=0, maximum=1)
    arguments.check_length_limit(max_words, "max_words")
    arguments.check_length_limit(max_chars, "max_chars")
    arguments.check_directory(model, "model")

    length_limit = None
    if max_words or max_chars:
        length_limit = LengthLimit(max_words or math.inf, max_chars or math.inf)
    summarizer = Summarizer(extractor, rewriter, strength, length_limit, resolve_model_directories(model))

    def summarize_batch(requests: Sequence[ExtractRequest]) -> list[Summary]:
        inputs = [(request.article, request.extract, request.language) for request in requests if not request.error]
        summaries = iter(summarizer(inputs))
        return [Summary(error=request.error) if request.error else next(summaries) for request in requests]

    return summarize_batch


def build_scorer(model: str | Path | None, *, questions: bool, coverage: bool) -> Callable[[SummaryRequest], Score]:
    """Validate the options of `score`, and return a function that processes one request."""
    arguments.check_flag(questions, "questions")
    arguments.check_flag(coverage, "coverage")
    arguments.check_directory(model, "model")
    model_directories = resolve_model_directories(model)

    @synchronized
    def score_request(request: SummaryRequest) -> Score:
        if request.error:
            return Score(error=request.error)
        from suiko.factcheck.checker import check_summary

        languages = (request.language, request.summary_language)
        return check_summary(
            request.article, request.summary, languages, model_directories, questions=questions, coverage=coverage
        )

    return score_request


def _make_requests[Request](
    make_request: Callable[[Any, Any, str | None], Request],
    articles: Any,
    companions: Any,
    companions_name: str,
    language: str | None,
    is_single: bool,
) -> list[Request]:
    """Validate every input before any is processed. `companions` has each article's summary or extract."""
    arguments.check_language(language)
    if is_single:
        return [make_request(articles, companions, language)]
    requests = []
    for index, (article, companion) in enumerate(arguments.convert_to_pairs(articles, companions, companions_name)):
        try:
            requests.append(make_request(article, companion, language))
        except SuikoError as error:
            raise SuikoError(f"item {index}: {error}") from None
    return requests
