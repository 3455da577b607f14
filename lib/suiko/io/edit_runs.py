"""Group an edit script into runs of one operation, for display."""

from itertools import groupby
from typing import NamedTuple

from suiko.text.line_wrapping import get_line_separator


class EditRun(NamedTuple):
    """Consecutive words with one operation. `text` includes the whitespace before each word."""

    operation: str
    text: str


def group_edit_runs(edits: list[dict[str, str]]) -> list[EditRun]:
    """Return the runs of `edits`. An ADD run directly before a DEL run has the operation REPLACE."""
    words: list[EditRun] = []
    for edit in edits:
        space = edit["space"]
        if not space and words:
            space = _get_boundary_space(words[-1], edit)
        words.append(EditRun(edit["op"], space + edit["word"]))

    runs: list[EditRun] = []
    for operation, run_words in groupby(words, key=lambda word: word.operation):
        if operation == "DEL" and runs and runs[-1].operation == "ADD":
            runs[-1] = EditRun("REPLACE", runs[-1].text)
        runs.append(EditRun(operation, "".join(word.text for word in run_words)))
    return runs


def _get_boundary_space(previous_word: EditRun, edit: dict[str, str]) -> str:
    """Return the space between a source word and an added word, which neither sentence records."""
    is_boundary = (previous_word.operation == "ADD") != (edit["op"] == "ADD")
    if is_boundary and previous_word.text[-1:].isalnum() and edit["word"][:1].isalnum():
        return get_line_separator(previous_word.text, edit["word"])
    return ""
