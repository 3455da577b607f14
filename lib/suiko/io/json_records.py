"""Read records from JSON and JSON Lines."""

import base64
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from suiko.errors import SuikoError
from suiko.io.cells import Record

_MAX_DEPTH = 100


def read_json_records(lines: Iterable[str], sample_lines: list[str], suffix: str) -> Iterator[Record]:
    """Yield the records in `lines`. Its first lines, `sample_lines`, tell one JSON document from JSON Lines."""
    if not _is_single_document(sample_lines, suffix):
        for line_number, line in enumerate(lines, 1):
            if line.strip():
                yield f"line {line_number}", _require_object(_parse_json(line))
        return

    document = _parse_json("".join(lines), report_line_number=True)
    if isinstance(document, SuikoError):
        raise document
    for item_number, item in enumerate(_split_document(document), 1):
        yield f"item {item_number}", _require_object(item)


def make_json_serializable(value: Any, depth: int = 0) -> Any:
    """Return `value` with only strict JSON types, because extra input columns are copied to the output."""
    if depth > _MAX_DEPTH:
        raise RecursionError
    match value:
        case str() | int() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {str(name): make_json_serializable(item, depth + 1) for name, item in value.items()}
        case list() | tuple():
            return [make_json_serializable(item, depth + 1) for item in value]
        case bytes():
            return base64.b64encode(value).decode()
    return str(value)


def _is_single_document(sample_lines: list[str], suffix: str) -> bool:
    non_empty_lines = [line.strip() for line in sample_lines if line.strip()]
    if not non_empty_lines:
        return False
    first_line, *other_lines = non_empty_lines
    is_array = first_line.startswith("[") and not (first_line.endswith("]") and other_lines)
    has_object_per_line = first_line.endswith("}") and bool(other_lines)
    return is_array or first_line == "{" or (suffix == ".json" and not has_object_per_line)


def _split_document(document: Any) -> list[Any]:
    """Return the items of an array, the rows of a column-oriented table, or else `[document]`."""
    if isinstance(document, list):
        return document
    # datasets and pandas write a table as {header: column}.
    if isinstance(document, dict) and all(isinstance(column, list | dict) for column in document.values()):
        columns = [list(column.values()) if isinstance(column, dict) else column for column in document.values()]
        if len(set(map(len, columns))) == 1:
            return [dict(zip(document, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return [document]


def _parse_json(text: str, *, report_line_number: bool = False) -> Any:
    """Return the value of `text`, or a SuikoError if it is invalid."""
    try:
        return make_json_serializable(json.loads(text.lstrip("\ufeff")))
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}: " if report_line_number else ""
        return SuikoError(f"{position}broken JSON ({error.msg}); mend or remove that line")
    except RecursionError:
        return SuikoError(f"the JSON is nested more than {_MAX_DEPTH} deep; flatten or remove that value")
    except ValueError as error:
        return SuikoError(f"broken JSON ({error})")


def _require_object(value: Any) -> Mapping[str, Any] | SuikoError:
    if isinstance(value, dict | SuikoError):
        return value
    return SuikoError('not a JSON object; write each row as {"article": ...}')
