"""Convert the rows of an HTML table to blocks that carry the titles of their columns."""

from collections.abc import Iterator
from dataclasses import dataclass

from suiko.text.aligned_text import AlignedText
from suiko.text.blocks import Block, join_cells
from suiko.text.html_text import flatten_element, get_visible_children
from suiko.text.html_tree import Element

_MAX_COLUMN_COUNT = 64
"""Spans are resolved in this many columns, which bounds the cost of a row."""
_MAX_HEADER_ROW_COUNT = 4
_MAX_REPEATED_LENGTH = 200
"""The maximum length of the text that a title or a row span repeats in each row."""
_MAX_DATA_CELL_LENGTH = 400
_MAX_SPAN_DIGIT_COUNT = 6


@dataclass(frozen=True, slots=True)
class _Cell:
    aligned_text: AlignedText
    column_index: int
    column_count: int
    is_header: bool
    is_repeated: bool = False


def find_descendants(element: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """Yield the outermost visible elements under `element` that have one of `names`."""
    for child in get_visible_children(element):
        if isinstance(child, Element):
            if child.name in names:
                yield child
            else:
                yield from find_descendants(child, names)


def parse_table(table: Element, original: str) -> dict[int, Block]:
    """Return a block for each row, by the row's `id`. The result is empty if `table` only lays out a page."""
    if next(find_descendants(table, ("table",)), None):
        return {}
    rows = [row for row in find_descendants(table, ("tr",)) if _has_only_cells(row)]
    grid = list(_resolve_spans(rows, original))
    if not _is_data_table(grid):
        return {}
    header_row_count = _count_header_rows(table, grid)
    titles = _collect_titles(grid[:header_row_count])
    blocks = {}
    for row_index, (row, cells) in enumerate(zip(rows, grid, strict=True)):
        if not any(cell.aligned_text.text and not cell.is_repeated for cell in cells):
            continue
        aligned_text = join_cells([cell.aligned_text for cell in cells], row.start, row.end)
        if row_index < header_row_count:
            blocks[id(row)] = Block("table header", aligned_text)
        else:
            header = tuple(_get_title(cell, titles) for cell in cells) if titles and len(cells) > 1 else ()
            blocks[id(row)] = Block("table row", aligned_text, header=header)
    return blocks


def _has_only_cells(row: Element) -> bool:
    for child in get_visible_children(row):
        if isinstance(child, AlignedText):
            if child.text.strip():
                return False
        elif child.children and child.name not in ("td", "th"):
            return False
    return True


def _read_span(cell: Element, attribute: str) -> int:
    value = (cell.attributes.get(attribute) or "").strip()[:_MAX_SPAN_DIGIT_COUNT]
    return int(value) if value.isdecimal() else 1


def _resolve_spans(rows: list[Element], original: str) -> Iterator[list[_Cell]]:
    """Yield the cells of each row, with those that span down into it."""
    row_spans: dict[int, tuple[_Cell, int]] = {}  # The cell and its end row, by column index.
    for row_index, row in enumerate(rows):
        row_spans = {column: (cell, end_row) for column, (cell, end_row) in row_spans.items() if end_row > row_index}
        elements = find_descendants(row, ("td", "th"))
        cells = []
        column_index = 0
        offset = row.start
        while True:
            if column_index in row_spans:
                source, _ = row_spans[column_index]
                repeated_text = source.aligned_text.text[:_MAX_REPEATED_LENGTH]
                aligned_text = AlignedText.from_insertion(original, repeated_text, offset)
                cell = _Cell(aligned_text, column_index, source.column_count, source.is_header, is_repeated=True)
            elif element := next(elements, None):
                column_count = min(_read_span(element, "colspan") or 1, _MAX_COLUMN_COUNT)
                cell = _Cell(flatten_element(element, original), column_index, column_count, element.name == "th")
                offset = element.end
                if column_index < _MAX_COLUMN_COUNT:
                    row_count = _read_span(element, "rowspan") or len(rows)
                    row_spans[column_index] = (cell, row_index + row_count)
            else:
                break
            cells.append(cell)
            column_index += cell.column_count
        yield cells


def _is_data_table(grid: list[list[_Cell]]) -> bool:
    cells = [cell for row in grid for cell in row]
    if any(cell.is_header for cell in cells):
        return True
    has_columns = any(len(row) > 1 for row in grid)
    return len(grid) > 1 and has_columns and all(len(cell.aligned_text.text) <= _MAX_DATA_CELL_LENGTH for cell in cells)


def _count_header_rows(table: Element, grid: list[list[_Cell]]) -> int:
    if head := next(find_descendants(table, ("thead",)), None):
        return min(len(list(find_descendants(head, ("tr",)))), _MAX_HEADER_ROW_COUNT)
    if not any(cell.is_header for row in grid for cell in row):
        return 1
    row_count = 0
    for row in grid[:_MAX_HEADER_ROW_COUNT]:
        if not all(cell.is_header or not cell.aligned_text.text for cell in row):
            break
        row_count += 1
    return row_count


def _collect_titles(header_rows: list[list[_Cell]]) -> dict[int, str]:
    """Return the title of each column index. A cell that is alone in its row titles the table, not a column."""
    titles: dict[int, str] = {}
    for row in header_rows:
        for cell in row:
            if cell.is_repeated or (len(row) == 1 and cell.column_count > 1):
                continue
            for column_index in range(cell.column_index, cell.column_index + cell.column_count):
                title = f"{titles.get(column_index, '')} {cell.aligned_text.text[:_MAX_REPEATED_LENGTH]}"
                titles[column_index] = title.strip()
    return titles


def _get_title(cell: _Cell, titles: dict[int, str]) -> str:
    column_indices = range(cell.column_index, cell.column_index + cell.column_count)
    return " / ".join(dict.fromkeys(titles[index] for index in column_indices if titles.get(index)))
