"""Write CSV that is safe and readable in a spreadsheet."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from suiko.io.edit_runs import group_edit_runs

_FORMULA_PREFIXES = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_EDIT_TEMPLATES = {"KEEP": "{}", "DEL": "[-{}-]", "ADD": "[+{}+]", "REPLACE": "[+{}+]"}


def write_csv(path: Path, header: list[str], rows: Iterable[dict[str, Any]], encoding: str = "utf-8-sig") -> None:
    """Write `rows` under `header`. The default `encoding` has a byte-order mark, or Excel would assume Shift_JIS."""
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_format_cell, header))
        for row in rows:
            writer.writerow([_format_cell(row.get(name)) for name in header])


def flatten_row(row: dict[str, Any], view: str) -> dict[str, Any]:
    """Return `row` with each nested result field as lines of text."""
    flat_row = dict(row)
    if view == "summaries":
        flat_row["extract"] = "\n".join(row["extract"])
        flat_row["edits"] = "\n".join(map(_format_edits, row["edits"]))
    elif view == "scores":
        flat_row["sentences"] = "\n".join(map(_format_claim, row["sentences"]))
        flat_row["skipped"] = "\n".join(span["text"] for span in row["skipped"])
    else:
        flat_row["edits"] = _format_edits(row["edits"])
    return flat_row


def _format_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_PREFIXES):
        return f"'{value}"  # The apostrophe prevents a spreadsheet from evaluating the text as a formula.
    return value


def _format_claim(claim: dict[str, Any]) -> str:
    error_spans = "".join(f" [? {span['text']}]" for span in claim["doubtful"])
    return f"{claim['score']:.2f} {claim['text']}{error_spans}"


def _format_edits(edits: list[dict[str, str]]) -> str:
    """Return an edit script in the notation of `git diff --word-diff`."""
    segments = []
    for operation, text in group_edit_runs(edits):
        if text[:1].isspace():
            segments.append(" ")
        segments.append(_EDIT_TEMPLATES[operation].format(text.strip()))
    return "".join(segments).strip()
