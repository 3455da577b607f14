"""The steps of notebook 09: sample summaries to rate, store the imported votes, and describe the outcome."""

import json
import sys
from pathlib import Path

import pandas as pd

from suiko.errors import SuikoError
from suiko.io.atomic import write_text
from suiko.study import experiments, rating_sheets
from suiko.study.output_directory import get_record_path
from suiko.study.run import Run

VOTES_FORMAT = 1
_SIGNIFICANCE_LEVEL = 0.05
_TEXT_COLUMNS = ["reference", "extract", "summary"]


def sample_changed_summaries(run: Run, count: int) -> pd.DataFrame:
    """Return the first `count` distinct summaries that differ from their extract, or all if the corpus has fewer."""
    articles = run.load_dataset("cnndm", "test", max_rows=sys.maxsize)
    changed = pd.DataFrame(columns=_TEXT_COLUMNS)
    start = 0
    while len(changed) < count and start < len(articles):
        end = 2 * start + count
        batch = experiments.generate_summaries(run, articles.iloc[start:end], "best", "polish")
        is_changed = list(map(rating_sheets.is_changed, batch.extract, batch.summary, strict=True))
        changed = pd.concat([changed, batch.loc[is_changed, _TEXT_COLUMNS]], ignore_index=True).drop_duplicates()
        start = end
    return changed.head(count)


def load_votes(run: Run, ratings: str | Path | None) -> pd.DataFrame | None:
    """Return the votes in `ratings`; without it, the last votes imported into the run, or None if there are none.

    Every distinct import is stored as votes/N.json, and no run changes or deletes those files.
    """
    votes_directory = run.output_directory / "votes"
    import_numbers = [int(path.stem) for path in votes_directory.glob("*.json") if path.stem.isdecimal()]
    last_number = max(import_numbers, default=0)
    last_path = votes_directory / f"{last_number}.json"
    if not ratings and last_number:
        return _read_stored_votes(last_path)
    ratings = ratings or _find_recorded_ratings(run)
    if not ratings:
        return None
    votes = rating_sheets.read_votes(ratings, run.output_directory / "ratings")
    text = json.dumps({"format": VOTES_FORMAT, "votes": votes.to_dict("records")}, indent=1, ensure_ascii=False)
    if not last_number or last_path.read_bytes() != text.encode():
        write_text(votes_directory / f"{last_number + 1}.json", text)
    return votes


def _read_stored_votes(path: Path) -> pd.DataFrame:
    try:
        stored = json.loads(path.read_bytes())
        is_newer = stored["format"] > VOTES_FORMAT
        votes = pd.DataFrame(stored["votes"])
    except (ValueError, KeyError, TypeError) as error:
        raise SuikoError(f"{path} is damaged; set the parameter ratings to import the sheets again") from error
    if is_newer:
        raise SuikoError(f"{path} was written by a newer suiko; upgrade suiko")
    return votes


def _find_recorded_ratings(run: Run) -> str | None:
    """Return the previous run's `ratings` parameter. Releases up to 0.4.0 stored no votes."""
    record_path = get_record_path(run.output_directory, run.notebook_name)
    if not record_path.exists():
        return None
    ratings = json.loads(record_path.read_bytes())["parameters"].get("ratings")
    if ratings and not Path(ratings).expanduser().exists():
        raise SuikoError(
            f"Table 3 in {run.output_directory} holds the ratings from {ratings}, which does not exist; "
            "set the parameter ratings to the sheets' current path, or use another output directory"
        )
    return ratings


def describe_winners(table: pd.DataFrame) -> str:
    """Name the winner of each criterion. `table` has the columns "rewrite", "extract" and "sign test p"."""
    outcomes: dict[str, list[str]] = {}
    for criterion, row in table.iterrows():
        winner, loser = ("rewrite", "extract") if row["rewrite"] >= row["extract"] else ("extract", "rewrite")
        counts = f"{row[winner]:.0f} to {row[loser]:.0f}"
        if row["sign test p"] < _SIGNIFICANCE_LEVEL:
            outcome = f"the {winner} is preferred at p < {_SIGNIFICANCE_LEVEL}"
        elif row[winner] > row[loser]:
            outcome = f"the {winner} leads, but not significantly,"
        else:
            outcome = "the rewrite and the extract tie"
        outcomes.setdefault(outcome, []).append(f"{criterion} ({counts})")
    return "; ".join(f"{outcome} on {', '.join(criteria)}" for outcome, criteria in outcomes.items())
