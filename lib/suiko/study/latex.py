"""Plain booktabs tables that fit a one- or two-column LaTeX article at 10 to 12 pt. Widths are in em."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import batched
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font, LoadFlags

_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"},
    }
)
_LIGATURE_BOUNDARY = re.compile(r"(?<=-)(?=-)|(?<=[!?])(?=`)")
# Where a header may break.
_NO_BREAK = re.compile(r"$")
_AFTER_SPACE = re.compile(r"(?<= )")
_AFTER_SPACE_OR_HYPHEN = re.compile(r"(?<= )|(?<=\w-)")
# The smallest widths among the article class's options, each in em of the named font size.
_TWO_COLUMN_WIDTH = 20.8
_TEXT_WIDTHS = {"small": 35.4, "footnotesize": 38.6, "scriptsize": 42.0}
_COLUMN_GAP = 0.8
_TIGHT_COLUMN_GAP = 0.45
_MIN_PARAGRAPH_WIDTH = 10
_MAX_LINES_PER_NARROW_CELL = 3
_MAX_WORD_WIDTH = 10
_WORD_CHUNK_LENGTH = 8
_MAX_LINES_PER_FLOAT = 28
_MAX_LABEL_COLUMNS = 2
_NON_ASCII_WIDTH = 1.05
_SYMBOL_WIDTH = 0.8
# TeX adds 0.11 em after the end of a sentence, and up to 0.03 em between some pairs of letters.
_SENTENCE_GAP = 0.12
_KERNING_FACTOR = 1.01
_PARAGRAPH_PADDING = 0.1
_LINE_BREAK_FACTOR = 1.15
"""Wrapped text needs this much more width, since its lines are not full."""


@dataclass(frozen=True)
class _Column:
    header: str
    cells: Sequence[str]
    is_number: bool


@dataclass(frozen=True)
class _ColumnLayout:
    header_lines: list[str]
    width: float
    is_paragraph: bool = False


@dataclass(frozen=True)
class _Layout:
    font_size: str
    columns: list[_ColumnLayout]
    column_gap: float = _COLUMN_GAP

    @property
    def width(self) -> float:
        return sum(column.width for column in self.columns) + self.column_gap * (len(self.columns) - 1)

    @property
    def fits_page(self) -> bool:
        return self.width <= _TEXT_WIDTHS[self.font_size]


@cache
def _measure_character(character: str) -> float:
    """Return the width in Computer Modern, or an upper bound for symbols that its encoding lacks."""
    base = unicodedata.normalize("NFD", character)[0]
    if not base.isascii():
        return _NON_ASCII_WIDTH
    if base in '\\<>|"':
        return _SYMBOL_WIDTH
    font = FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", "cmr10.ttf")))
    glyph = font.load_char(ord("0" if base in "_{}~^" else base), LoadFlags.NO_SCALE | LoadFlags.LINEAR_DESIGN)
    return glyph.linearHoriAdvance / font.units_per_EM


def _measure_text(text: str) -> float:
    sentence_gap_count = len(re.findall(r"[.:;,!?] ", text))
    return _KERNING_FACTOR * sum(map(_measure_character, text)) + _SENTENCE_GAP * sentence_gap_count


def _split_word(word: str) -> list[str]:
    if _measure_text(word) <= _MAX_WORD_WIDTH:
        return [word]
    return ["".join(chunk) for chunk in batched(word, _WORD_CHUNK_LENGTH, strict=False)]


def _escape_text(text: str) -> str:
    return _LIGATURE_BOUNDARY.sub("{}", text.translate(_ESCAPES))


def _escape_paragraph(text: str) -> str:
    """Also allow line breaks inside long words, such as URLs."""
    return " ".join(r"\allowbreak{}".join(map(_escape_text, _split_word(word))) for word in text.split())


def _guard_line_start(line: str) -> str:
    r"""Keep a preceding \\ or \midrule from reading a leading [ or * as its argument."""
    return "{}" + line if line.lstrip().startswith(("[", "*")) else line


def _wrap_header(header: str, body_width: float, break_pattern: re.Pattern[str]) -> list[str]:
    """Break `header` into lines no wider than the column's cells, or than its own longest unbreakable segment."""
    segments = break_pattern.split(header)
    width = max(body_width, *(_measure_text(segment.strip()) for segment in segments))
    lines = segments[:1]
    for segment in segments[1:]:
        if _measure_text((lines[-1] + segment).strip()) <= width:
            lines[-1] += segment
        else:
            lines.append(segment)
    return [line.strip() for line in lines]


def _lay_out_column(column: _Column, header_break: re.Pattern[str], max_width: float = math.inf) -> _ColumnLayout:
    """A text column wider than `max_width` becomes a paragraph column, no narrower than its longest word."""
    body_width = max(map(_measure_text, column.cells), default=0)
    header_lines = _wrap_header(column.header, body_width, header_break)
    width = max([body_width, *map(_measure_text, header_lines)])
    if width <= max_width:
        return _ColumnLayout(header_lines, width)
    word_chunks = [
        chunk for text in (column.header, *column.cells) for word in text.split() for chunk in _split_word(word)
    ]
    min_width = min(_MIN_PARAGRAPH_WIDTH, body_width / _MAX_LINES_PER_NARROW_CELL)
    paragraph_width = max(max_width, min_width, *map(_measure_text, word_chunks)) + _PARAGRAPH_PADDING
    if paragraph_width >= width:
        return _ColumnLayout(header_lines, width)
    return _ColumnLayout([column.header], paragraph_width, is_paragraph=True)


def _generate_layouts(columns: Sequence[_Column]) -> Iterator[_Layout]:
    """Yield layouts in order of preference: stack the headers, use a smaller font, wrap long text, narrow the gaps."""
    plain = _Layout("small", [_lay_out_column(column, _NO_BREAK) for column in columns])
    stacked = _Layout("small", [_lay_out_column(column, _AFTER_SPACE) for column in columns])
    yield from (layout for layout in (plain, stacked) if layout.width <= _TWO_COLUMN_WIDTH)
    yield plain
    for font_size in _TEXT_WIDTHS:
        yield _Layout(font_size, stacked.columns)
    for font_size, text_width in _TEXT_WIDTHS.items():
        for max_width in range(int(text_width), _MIN_PARAGRAPH_WIDTH - 1, -1):
            yield _Layout(font_size, [_lay_out_column(column, _AFTER_SPACE, max_width) for column in columns])
    for max_width in range(int(_TEXT_WIDTHS["scriptsize"]), 0, -1):
        tight_columns = [_lay_out_column(column, _AFTER_SPACE_OR_HYPHEN, max_width) for column in columns]
        yield _Layout("scriptsize", tight_columns, _TIGHT_COLUMN_GAP)


def _find_layout(columns: Sequence[_Column]) -> _Layout | None:
    return next((layout for layout in _generate_layouts(columns) if layout.fits_page), None)


def _split_columns(columns: Sequence[_Column]) -> Iterator[list[_Column]]:
    """Split a table that no layout fits into groups of columns. Up to two leading text columns repeat in each."""
    label_count = 0
    while label_count < min(_MAX_LABEL_COLUMNS, len(columns)) and not columns[label_count].is_number:
        label_count += 1
    if not all(_find_layout([*columns[:label_count], column]) for column in columns[label_count:]):
        label_count = min(label_count, 1)
    group = list(columns[:label_count])
    for column in columns[label_count:]:
        if len(group) > label_count and not _find_layout([*group, column]):
            yield group
            group = list(columns[:label_count])
        group.append(column)
    yield group


def _split_rows(columns: Sequence[_Column], layout: _Layout) -> Iterator[list[int]]:
    """Yield the row indices of each float, since a float cannot break across pages."""
    row_indices: list[int] = []
    line_count = 0
    for row_index, row in enumerate(zip(*(column.cells for column in columns), strict=True)):
        row_height = max(
            1 + int(_LINE_BREAK_FACTOR * _measure_text(cell) / column.width) if column.is_paragraph else 1
            for cell, column in zip(row, layout.columns, strict=True)
        )
        if row_indices and line_count + row_height > _MAX_LINES_PER_FLOAT:
            yield row_indices
            row_indices = []
            line_count = 0
        row_indices.append(row_index)
        line_count += row_height
    yield row_indices


def _render_column(column: _Column, layout: _ColumnLayout, font_size: str) -> tuple[str, list[str]]:
    """Return the column's specifier, and its header followed by its cells."""
    if layout.is_paragraph:
        specifier = rf"p{{{layout.width / _TEXT_WIDTHS[font_size]:.3f}\linewidth}}"
        return specifier, [_escape_paragraph(text) for text in (column.header, *column.cells)]
    specifier = "r" if column.is_number else "l"
    header = _escape_text(column.header)
    if len(layout.header_lines) > 1:
        lines = r"\\".join(_guard_line_start(_escape_text(line)) for line in layout.header_lines)
        header = rf"\shortstack[{specifier}]{{{lines}}}"
    cells = [_escape_text(cell) for cell in column.cells]
    source_width = max(map(len, cells), default=0)
    justify_text = str.rjust if column.is_number else str.ljust
    return specifier, [justify_text(text, source_width) for text in (header, *cells)]


def _render_tabulars(columns: Sequence[_Column], layout: _Layout) -> Iterator[str]:
    rendered = [_render_column(*pair, layout.font_size) for pair in zip(columns, layout.columns, strict=True)]
    specifiers, cells = zip(*rendered, strict=True)
    header, *rows = [_guard_line_start(" & ".join(row)) + r" \\" for row in zip(*cells, strict=True)]
    for row_indices in _split_rows(columns, layout):
        lines = [
            rf"\begin{{tabular}}{{@{{}}{''.join(specifiers)}@{{}}}}",
            r"\toprule",
            header,
            r"\midrule",
            *(rows[row_index] for row_index in row_indices),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        yield "\n".join(lines)


def render_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], is_number: Sequence[bool], caption: str, label: str
) -> str:
    """Return a `table`, or a `table*` if it is wider than one of two columns. What exceeds a page is continued."""
    all_columns = [
        _Column(" ".join(title.split()), [" ".join(row[index].split()) for row in rows], is_number[index])
        for index, title in enumerate(header)
    ]
    floats: list[str] = []
    for columns in _split_columns(all_columns):
        layout = _find_layout(columns) or list(_generate_layouts(columns))[-1]
        environment = "table" if layout.width <= _TWO_COLUMN_WIDTH else "table*"
        for tabular in _render_tabulars(columns, layout):
            title = rf"Continued from Table~\ref{{tab:{label}}}." if floats else _escape_paragraph(caption)
            suffix = f"-{len(floats) + 1}" if floats else ""
            lines = [
                rf"\begin{{{environment}}}[htbp]",
                rf"\caption{{{title}}}",
                rf"\label{{tab:{label}{suffix}}}",
                rf"\smallskip\centering\{layout.font_size}",
                rf"\setlength{{\tabcolsep}}{{{layout.column_gap / 2}em}}",
                tabular,
                rf"\end{{{environment}}}",
            ]
            floats.append("\n".join(lines) + "\n")
    return "".join(floats)
