"""Parse CSV and TSV. After a row with broken quoting, parsing resumes at the next line."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from suiko.errors import SuikoError

_MAX_FIELD_SIZE = 2**31 - 1


def parse_delimited_rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str] | SuikoError]:
    """Yield the cells of each row, or a SuikoError for a row with broken quoting."""
    csv.field_size_limit(_MAX_FIELD_SIZE)
    unread_lines = iter(lines)
    pushed_back_lines: deque[str] = deque()
    row_lines: list[str] = []
    column_count = 0
    is_header_quoted = False

    def iterate_lines() -> Iterator[str]:
        while line := (pushed_back_lines.popleft() if pushed_back_lines else next(unread_lines, "")):
            row_lines.append(line)
            yield line

    while True:
        row_lines.clear()
        try:
            cells: list[str] | SuikoError = next(csv.reader(iterate_lines(), delimiter=delimiter, strict=True))
        except StopIteration:
            return
        except csv.Error as error:
            cells = SuikoError(f"broken quoting ({error}); quote the whole cell and double each quotation mark in it")

        first_line, *continuation_lines = row_lines
        if not column_count and first_line.startswith('"'):
            is_header_quoted = True
        if delimiter == "\t" and cells and _is_unquoted_tsv(cells, row_lines, column_count, is_header_quoted):
            cells = first_line.rstrip("\r\n").split("\t")
            pushed_back_lines.extendleft(reversed(continuation_lines))
        elif isinstance(cells, SuikoError):
            pushed_back_lines.extendleft(reversed(continuation_lines))
        if isinstance(cells, list):
            column_count = max(column_count, len(cells))
        yield cells


def _is_unquoted_tsv(
    cells: list[str] | SuikoError, lines: list[str], column_count: int, is_header_quoted: bool
) -> bool:
    """Return whether the quotation marks in `lines` are literal.

    Plain TSV has no quoting. Excel's TSV quotes only a cell with a quotation mark, comma, tab or line break.
    """
    if isinstance(cells, SuikoError):
        return True
    if len(lines) > 1:
        return column_count > 1 and all(line.count("\t") == column_count - 1 for line in lines)
    needs_quoting = any(character in cell for cell in cells for character in '",\t')
    return not is_header_quoted and not needs_quoting
