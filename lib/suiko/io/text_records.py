"""Detect whether a text file is JSON, a delimited table or one document, and read its records."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from suiko.errors import SuikoError
from suiko.io.cells import Record
from suiko.io.columns import Columns
from suiko.io.delimited import parse_delimited_rows
from suiko.io.json_records import read_json_records
from suiko.io.table_records import HEADER_SEARCH_ROW_COUNT, read_table_records

_SAMPLE_LINE_COUNT = 4 * HEADER_SEARCH_ROW_COUNT
_SAMPLE_LINE_LENGTH = 200
_DELIMITERS = ",\t;"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_COLUMN_TITLE = re.compile(r"\w[\w ()-]{0,29}")
_TEXT_COLUMN = Columns({"text": ["text", "body", "content", "document", "本文", "記事", "テキスト"]})


def read_text_records(file: IO[str], suffix: str, columns: Columns) -> Iterator[Record]:
    """Return the records of `file`. Prose is one record, if `columns` has exactly one required column."""
    sample_lines = list(islice(file, _SAMPLE_LINE_COUNT))
    lines = chain(sample_lines, file)
    sample_text = "".join(line[:_SAMPLE_LINE_LENGTH] for line in sample_lines)
    if suffix in _JSON_SUFFIXES or _JSON_START.match(sample_text):
        return read_json_records(lines, sample_lines, suffix)

    sample_tables = {delimiter: _parse_sample(sample_lines, delimiter) for delimiter in _DELIMITERS}
    if _is_prose(list(sample_tables.values()), suffix, columns):
        (aliases,) = columns.required.values()
        return iter([("line 1", {aliases[0]: "".join(lines)})])

    delimiter = _select_delimiter(sample_tables, suffix, columns)
    rows = (
        cells if isinstance(cells, SuikoError) else dict(enumerate(cells, 1))
        for cells in parse_delimited_rows(lines, delimiter)
    )
    return read_table_records(enumerate(rows, 1), columns, is_delimited=True)


def _parse_sample(sample_lines: list[str], delimiter: str) -> list[list[str]]:
    rows = islice(parse_delimited_rows(sample_lines, delimiter), HEADER_SEARCH_ROW_COUNT)
    return [cells for cells in rows if isinstance(cells, list)]


def _measure_header_width(rows: list[list[str]], columns: Columns) -> int:
    """Return the cell count of the widest row that has the required headers, or 0."""
    return max((len(cells) for cells in rows if columns.has_required_headers(cells)), default=0)


def _is_prose(sample_tables: list[list[list[str]]], suffix: str, columns: Columns) -> bool:
    if suffix in (".csv", ".tsv") or len(columns.required) != 1:
        return False
    if any(_measure_header_width(rows, columns) > 1 for rows in sample_tables):
        return False
    # Excel saves its "Unicode text" as .txt, so only the shape distinguishes a table from prose.
    return suffix not in (".txt", "") or not any(_has_table_shape(rows, columns) for rows in sample_tables)


def _has_table_shape(rows: list[list[str]], columns: Columns) -> bool:
    """Return whether `rows` all have one width, and start with a row of column titles."""
    row_widths = {len(cells) for cells in rows if cells}
    if len(rows) < 2 or not all(rows[:2]) or len(row_widths) > 1:
        return False
    header = rows[0]
    if len(header) == 1:
        return columns.has_required_headers(header) or _TEXT_COLUMN.has_required_headers(header)
    return all(_COLUMN_TITLE.fullmatch(title) for title in header)


def _select_delimiter(sample_tables: dict[str, list[list[str]]], suffix: str, columns: Columns) -> str:
    """Return the delimiter that gives the widest header, or in a tie the widest first row."""
    header_widths = {delimiter: _measure_header_width(rows, columns) for delimiter, rows in sample_tables.items()}
    if suffix != ".csv" and max(header_widths.values()) == 1:
        return "\t"
    first_row_widths = {delimiter: len(rows[0]) if rows else 0 for delimiter, rows in sample_tables.items()}
    return max(_DELIMITERS, key=lambda delimiter: (header_widths[delimiter], first_row_widths[delimiter]))
