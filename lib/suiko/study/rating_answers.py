"""Read raters' answers: the rating page's CSV, and MTurk's results in its classic and Crowd HTML layouts."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from suiko.errors import SuikoError
from suiko.io.columns import Columns
from suiko.io.reading import read_rows
from suiko.text.aligned_text import normalize_text

CRITERIA = {
    "redundancy": "Which summary is less redundant?",
    "understanding": "Which summary is easier to understand by itself?",
    "overall": "Which is the better summary overall?",
}
_CANONICAL_ANSWERS = {"a": "A", "b": "B", "fair": "fair"}


class Answer(NamedTuple):
    """One rater's answer to one criterion of one item."""

    location: str
    item: str
    rater: str
    criterion: str
    value: str
    """A, B or fair."""


_COLUMNS = Columns(
    {"item": ["item", "Input.item"], "rater": ["rater", "WorkerId"]},
    {"status": ["AssignmentStatus"], "task_answers": ["Answer.taskAnswers"]},
)


def _normalize_cell(value: Any) -> str:
    return "" if value is None else " ".join(normalize_text(str(value)).split())


def _extract_fields(values: Mapping[str, Any], location: str) -> dict[str, str]:
    """Return a row's cells and its `Answer.taskAnswers` under lower-case names such as "overall" or "overall.a"."""
    fields = list(values.items())
    if task_answers := values.get("task_answers"):
        try:
            forms = json.loads(task_answers) if isinstance(task_answers, str) else task_answers
            for _, form in pd.json_normalize(forms).iterrows():
                fields += form.dropna().items()
        except (ValueError, TypeError, NotImplementedError) as error:
            raise SuikoError(
                f"{location}: Answer.taskAnswers is not a JSON list of objects; download the results again"
            ) from error
    return {_normalize_cell(name).lower().removeprefix("answer."): _normalize_cell(value) for name, value in fields}


def _parse_answer(fields: Mapping[str, str], criterion: str, location: str) -> str | None:
    """Return "A", "B" or "fair", or None if `criterion` is unanswered."""
    selected_answers = set()
    for name, value in fields.items():
        field_name, _, option = name.partition(".")
        if field_name != criterion or not value:
            continue
        if option and value.lower() in ("false", "0"):
            continue
        is_checked_option = bool(option) and value.lower() in ("true", "1")
        answer = option if is_checked_option else value
        if answer.lower() not in _CANONICAL_ANSWERS:
            raise SuikoError(f"{location}: {criterion} is {answer!r}; write A, B or fair")
        selected_answers.add(_CANONICAL_ANSWERS[answer.lower()])
    if len(selected_answers) > 1:
        raise SuikoError(f"{location}: {criterion} is both {' and '.join(sorted(selected_answers))}; keep one answer")
    return selected_answers.pop() if selected_answers else None


def read_answers(path: Path) -> Iterator[Answer]:
    """Yield every answer in one file, except for blank answers and rejected assignments."""
    field_names: set[str] = set()
    for location, values, _ in read_rows(path, _COLUMNS):
        if _normalize_cell(values.get("status")).lower() == "rejected":
            continue
        fields = _extract_fields(values, location)
        field_names.update(name.partition(".")[0] for name in fields)
        for criterion in CRITERIA:
            if answer := _parse_answer(fields, criterion, location):
                yield Answer(location, fields["item"], fields["rater"], criterion, answer)
    missing_criteria = [criterion for criterion in CRITERIA if criterion not in field_names]
    if field_names and missing_criteria:
        raise SuikoError(
            f"{path}: no column or answer field is named {missing_criteria[0]!r}; name them {', '.join(CRITERIA)}"
        )
