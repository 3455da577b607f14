"""Read records from a grid of cells, whose header row may follow title rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from suiko.errors import SuikoError
from suiko.io.cells import Record, SparseRow
from suiko.io.columns import Columns, merge_columns

HEADER_SEARCH_ROW_COUNT = 30
_HEADER_CANDIDATE_COUNT = 3
_MAX_QUOTED_HEADER_LENGTH = 30

type NumberedRow = tuple[int, SparseRow | SuikoError]


def read_table_records(rows: Iterable[NumberedRow], columns: Columns, *, is_delimited: bool) -> Iterator[Record]:
    """Yield the non-empty rows below the header. With `is_delimited`, a row wider than the header is an error."""
    non_empty_rows = ((row_number, cells) for row_number, cells in rows if not _is_empty_row(cells))
    header = _read_header(non_empty_rows, columns)
    if not header:
        return
    titles = {column: title for column, title in header.items() if title}
    for row_number, cells in non_empty_rows:
        position = f"row {row_number}"
        if isinstance(cells, SuikoError):
            yield position, cells
        elif is_delimited and any(cell.strip() for column, cell in cells.items() if column not in header):
            yield position, SuikoError("more cells than the header has; put quotation marks around text with commas")
        else:
            titled_cells = {title: cells.get(column, "") for column, title in titles.items()}
            untitled_cells = {
                f"column_{column}": cell for column, cell in cells.items() if cell.strip() and column not in titles
            }
            yield position, merge_columns(titled_cells, untitled_cells)


def read_workbook_records(file: IO[bytes], columns: Columns) -> Iterator[Record]:
    """Yield the records of the sheet whose header has `columns`. A visible sheet takes precedence over hidden ones."""
    from suiko.io.sheets import read_sheets

    sheets = read_sheets(file)
    matches = [sheet for sheet in sheets if _has_header_row(sheet.rows.values(), columns)]
    matches = [sheet for sheet in matches if sheet.is_visible] or matches
    if len(matches) > 1:
        raise SuikoError(f"the sheets {matches[0].title!r} and {matches[1].title!r} both hold such a table; keep one")
    candidates = matches or [sheet for sheet in sheets if sheet.is_visible and sheet.rows] or sheets
    return read_table_records(candidates[0].rows.items(), columns, is_delimited=False)


def _is_empty_row(cells: SparseRow | SuikoError) -> bool:
    return not isinstance(cells, SuikoError) and not any(cell.strip() for cell in cells.values())


def _has_header_row(rows: Iterable[SparseRow], columns: Columns) -> bool:
    return any(columns.has_required_headers(row.values()) for row in islice(rows, HEADER_SEARCH_ROW_COUNT))


def _read_header(rows: Iterator[NumberedRow], columns: Columns) -> SparseRow:
    """Consume `rows` through the header row, and return it. Return {} if there is no valid row."""
    preceding_rows = []
    for row_number, cells in islice(rows, HEADER_SEARCH_ROW_COUNT):
        if isinstance(cells, SuikoError):
            continue
        if columns.has_required_headers(cells.values()):
            header = {column: cell.strip() for column, cell in sorted(cells.items())}
            if duplicates := [title for title, count in Counter(header.values()).items() if title and count > 1]:
                raise SuikoError(f"row {row_number}: the column {duplicates[0]!r} appears twice; rename one")
            return header
        preceding_rows.append(cells)
    if preceding_rows:
        # Raise the missing-column error, quoting the row that is most likely the header.
        widest_row = max(preceding_rows[:_HEADER_CANDIDATE_COUNT], key=len)
        columns.resolve_headers([cell[:_MAX_QUOTED_HEADER_LENGTH] for cell in widest_row.values()])
    return {}
