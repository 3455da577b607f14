"""`suiko.score` over a table."""

import pandas as pd

from suiko.factcheck.checker import check_summary
from suiko.inputs import make_score_request
from suiko.models.artifacts import ModelDirectories
from suiko.study.stages.progress import track_progress


def compute_summary_scores(
    articles: list[str], summaries: list[str], model_directories: ModelDirectories, _calibrations: object
) -> pd.DataFrame:
    """Return score, qags and coverage, with NaN for an empty summary. `_calibrations` only enters the cache key."""
    rows: list[tuple[float | None, ...]] = []
    for article, summary in track_progress(zip(articles, summaries, strict=True), "scoring"):
        request = make_score_request(article, summary, None)
        if request.error:
            rows.append((None, None, None))
            continue
        languages = (request.language, request.summary_language)
        result = check_summary(request.article, request.summary, languages, model_directories)
        rows.append((result.score, result.qags, result.coverage))
    return pd.DataFrame(rows, columns=["score", "qags", "coverage"], dtype=float)
