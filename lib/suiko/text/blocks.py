"""The data types of layout: `Block`, which `block_parser` returns, and the intermediate `Segment`."""

import re
from dataclasses import dataclass
from typing import Literal

from suiko.text.aligned_text import AlignedText

type BlockKind = Literal[
    "paragraph", "heading", "list item", "table header", "table row", "turn", "code", "front matter", "reasoning"
]

NON_CONTENT_KINDS: frozenset[BlockKind] = frozenset({"code", "front matter", "reasoning"})
"""Blocks of these kinds have no sentences."""

CELL_BORDER = re.compile(r"[|\t](?<!\\\|)")
UNMARKED_HEADING_LEVEL = 7
"""Levels 1 to 6 are those of HTML and Markdown."""


@dataclass(frozen=True, slots=True)
class Block:
    """A unit of layout, such as a paragraph, a list item or a table row. No sentence crosses its boundaries."""

    kind: BlockKind
    aligned_text: AlignedText
    """The text on one line, without its list or heading marker."""
    speaker: str = ""
    header: tuple[str, ...] = ()
    """For a table row, the titles of its columns."""
    heading: str = ""
    """The nearest heading, list lead-in, definition term or table caption above the block."""
    heading_path: tuple[str, ...] = ()
    """All the headings that the block is under, outermost first. The last is `heading`."""
    is_peripheral: bool = False
    """Whether the block is visible but outside a page's main text: navigation, footer, aside or figure caption."""
    level: int = 0
    """The level of a heading, or the indentation of a list item."""
    scope_end: int | None = None
    """For a heading that applies to one HTML element only, that element's end offset in the original text."""

    @property
    def text(self) -> str:
        return self.aligned_text.text

    @property
    def cells(self) -> tuple[str, ...]:
        return split_cells(self.text)


EMPTY_BLOCK = Block("paragraph", AlignedText.from_text(""))
"""The block of a sentence that was given on its own."""


@dataclass(frozen=True, slots=True)
class Segment:
    """Text that is free of markup but not yet split into blocks. No block crosses its boundaries."""

    aligned_text: AlignedText
    list_depth: int = 0
    """The number of HTML list items that contain the segment."""
    is_peripheral: bool = False
    key_path: tuple[str, ...] = ()
    """The JSON keys that lead to the segment."""


type LayoutItem = Segment | Block


def split_cells(row_text: str) -> tuple[str, ...]:
    """Return the stripped and unescaped cells of a row that pipes or tabs delimit."""
    cells = CELL_BORDER.split(row_text.removeprefix("|").removesuffix("|"))
    return tuple(cell.strip().replace("\\|", "|") for cell in cells)


def join_cells(cells: list[AlignedText], start: int, end: int) -> AlignedText:
    """Return `cells` as one pipe table row that spans `original[start:end]`."""
    original = cells[0].original
    pieces = [AlignedText.from_insertion(original, "|", start)]
    offset = start
    for cell in cells:
        pieces.append(AlignedText.from_insertion(original, " ", cell.starts[0] if cell.text else offset))
        pieces.append(cell.replace_matches(CELL_BORDER, _escape_border))
        if cell.text:
            offset = cell.ends[-1]
        pieces.append(AlignedText.from_insertion(original, " |", offset))
    pieces[-1] = AlignedText.from_insertion(original, " |", end)
    return AlignedText.from_pieces(pieces)


def _escape_border(border: re.Match[str]) -> str:
    return "\\|" if border[0] == "|" else " "
