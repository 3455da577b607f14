"""The `pairs`, `summarize` and `score` commands."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from suiko import api
from suiko.errors import ScoreBelowThresholdError, SuikoError
from suiko.inputs import ExtractRequest, SummaryRequest, make_pair_request, make_score_request, make_summarize_request
from suiko.io.columns import Columns
from suiko.models.artifacts import read_metadata, resolve_model_directories
from suiko.streaming import FileCommand, FileOptions, OutputRow, process_file

PAIRS_COLUMNS = Columns({"article": ["article"], "summary": ["highlights", "summary"]}, {"id": ["id"]})
SUMMARIZE_COLUMNS = Columns({"article": ["article"]}, {"id": ["id"], "extract": ["extract"]})
SCORE_COLUMNS = Columns({"article": ["article"], "summary": ["summary"]}, {"id": ["id"]})
_PAIRS_BATCH_SIZE = 64


def run_pairs(file_options: FileOptions, threshold: float) -> None:
    """Write one output row for each pair of sentences."""
    find_pairs = api.build_pair_finder(threshold)

    def process_batch(requests: Sequence[SummaryRequest]) -> list[list[OutputRow]]:
        outputs = []
        for request in requests:
            outputs.append([pair.to_dict() for pair in find_pairs(request)])
        return outputs

    command = FileCommand(
        view="pairs",
        columns=PAIRS_COLUMNS,
        companion_column="summary",
        request_class=SummaryRequest,
        make_request=make_pair_request,
        process_batch=process_batch,
        batch_size=_PAIRS_BATCH_SIZE,
        has_output_per_input=False,
    )
    process_file(command, file_options)


def run_summarize(
    file_options: FileOptions,
    extractor: str,
    rewriter: str,
    strength: float,
    max_words: int | None,
    max_chars: int | None,
    model: Path | None,
) -> None:
    """Write one summary for each input row."""
    summarize_batch = api.build_summarizer(extractor, rewriter, strength, max_words, max_chars, model)
    command = FileCommand(
        view="summaries",
        columns=SUMMARIZE_COLUMNS,
        companion_column="extract",
        request_class=ExtractRequest,
        make_request=partial(make_summarize_request, rewriter=rewriter),
        process_batch=lambda requests: [[summary.to_dict()] for summary in summarize_batch(requests)],
        batch_size=api.ARTICLE_BATCH_SIZE,
        resume_settings=_collect_resume_settings(model, extractor, rewriter, strength, max_words, max_chars),
    )
    process_file(command, file_options)


def run_score(
    file_options: FileOptions, model: Path | None, coverage: bool, questions: bool, fail_under: float | None
) -> None:
    """Write one score for each input row. Then raise ScoreBelowThresholdError if any is below `fail_under`."""
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise SuikoError(f"--fail-under is {fail_under}; give a score from 0 to 1, such as 0.5")
    score_request = api.build_scorer(model, questions=questions, coverage=coverage)
    failed_row_ids = []

    def record_failure(row: OutputRow) -> None:
        if fail_under is not None and (row["score"] is None or row["score"] < fail_under):
            failed_row_ids.append(row["id"])

    command = FileCommand(
        view="scores",
        columns=SCORE_COLUMNS,
        companion_column="summary",
        request_class=SummaryRequest,
        make_request=make_score_request,
        process_batch=lambda requests: [[score_request(request).to_dict()] for request in requests],
        batch_size=1,
        resume_settings=_collect_resume_settings(model, coverage, questions),
        on_row=record_failure,
    )
    process_file(command, file_options)
    if failed_row_ids:
        raise ScoreBelowThresholdError(
            f"{len(failed_row_ids)} of the scores are missing or below {fail_under:g}; "
            f"the first is row {failed_row_ids[0]}"
        )


def _collect_resume_settings(model: Path | None, *options: Any) -> list[Any]:
    """Return the version, `options` and weights file names, which together determine a row's output."""
    model_directories = resolve_model_directories(model)
    weights_names = [read_metadata(directory)["weights"] for directory in model_directories.values()]
    return [version("suiko"), *options, *weights_names]
