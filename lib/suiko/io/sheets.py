"""Read an xlsx workbook's non-empty cells as Excel displays them.

openpyxl's row iterators create every cell of the used range, and its normal mode every cell of a merged range.
This module calls the sheet parser below them, whose cost depends only on the cells that the file stores.
"""

import datetime
import warnings
from bisect import bisect_left, bisect_right
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element

from openpyxl import Workbook, load_workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from suiko.errors import SuikoError
from suiko.io.cells import CellError, SparseRow, UncachedFormula
from suiko.io.number_formats import BUILTIN_FORMAT_CODES, format_number


class Sheet(NamedTuple):
    """One worksheet's cell texts."""

    title: str
    is_visible: bool
    rows: dict[int, SparseRow]
    """The non-empty rows by row number, in ascending order."""


class _SheetParser(WorkSheetParser):
    def parse_cell(self, element: Element) -> dict[str, Any]:
        cell = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        is_empty_string = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        if formula is not None and cell["value"] is None and not is_empty_string:
            cell["value"] = UncachedFormula(f"={formula.text or ''}")
        return cell


def read_sheets(file: IO[bytes]) -> list[Sheet]:
    """Return every worksheet in `file`. Raise SuikoError if the workbook is damaged or has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = [_read_sheet(worksheet) for worksheet in workbook.worksheets]
    except Exception as error:  # The zip, XML and style readers share no base exception.
        raise SuikoError(f"the workbook is damaged ({error}); save it again as .xlsx, or as CSV") from error
    if not sheets:
        raise SuikoError("the workbook is in Strict Open XML or has no sheet; save it as an Excel Workbook, or as CSV")
    return sheets


def _read_sheet(worksheet: ReadOnlyWorksheet) -> Sheet:
    rows: dict[int, SparseRow] = {}
    with worksheet._get_source() as source:
        parser = _SheetParser(source, worksheet._shared_strings, data_only=True)
        for row_number, cells in parser.parse():
            parser.row_dimensions.clear()
            for cell in cells:
                if text := _format_cell(cell, worksheet.parent):
                    rows.setdefault(row_number, {})[cell["column"]] = text
    rows = dict(sorted(rows.items()))
    if parser.merged_cells:
        _fill_merged_ranges(rows, parser.merged_cells.mergeCell)
    return Sheet(worksheet.title, worksheet.sheet_state == "visible", rows)


def _fill_merged_ranges(rows: dict[int, SparseRow], merged_ranges: list[CellRange]) -> None:
    """Give each non-empty row of a merged range the top-left value, and drop the values that the range covers."""
    row_numbers = list(rows)
    for merged_range in merged_ranges:
        min_column, min_row, max_column, max_row = merged_range.bounds
        value = rows.get(min_row, {}).get(min_column)
        start_index = bisect_left(row_numbers, min_row)
        end_index = bisect_right(row_numbers, max_row)
        for row_number in row_numbers[start_index:end_index]:
            row = {column: text for column, text in rows[row_number].items() if not min_column <= column <= max_column}
            if value is not None:
                row[min_column] = value
            rows[row_number] = row


def _get_format_code(style_id: int, workbook: Workbook) -> str:
    format_id = workbook._cell_styles[style_id].numFmtId if style_id else 0
    if format_id < BUILTIN_FORMATS_MAX_SIZE:
        return BUILTIN_FORMAT_CODES.get(format_id, "General")
    return workbook._number_formats[format_id - BUILTIN_FORMATS_MAX_SIZE]


def _format_cell(cell: dict[str, Any], workbook: Workbook) -> str:
    match value := cell["value"]:
        case None:
            return ""
        case UncachedFormula():
            return value
        case str() if cell["data_type"] == "e":
            return CellError(value)
        case str():
            # Escapes are UTF-16 code units, so the round trip joins surrogate pairs.
            return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case bool():
            return str(value).upper()
        case datetime.date() | datetime.time() | datetime.timedelta():
            value = to_excel(value, workbook.epoch)
    return format_number(value, _get_format_code(cell["style_id"], workbook), workbook.epoch)
