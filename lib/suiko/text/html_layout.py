"""Turn a tree of HTML elements into blocks, and into segments that `line_layout` still has to parse."""

import re
from dataclasses import dataclass, field, replace

from suiko.text.aligned_text import AlignedText, has_content
from suiko.text.blocks import UNMARKED_HEADING_LEVEL, Block, LayoutItem, Segment
from suiko.text.html_tables import find_descendants, parse_table
from suiko.text.html_text import collapse_whitespace, flatten_element, get_visible_children
from suiko.text.html_tokens import BLOCK_ELEMENTS, KNOWN_ELEMENTS
from suiko.text.html_tree import HEADING_ELEMENTS, Element
from suiko.text.line_wrapping import ends_with_full_stop

_PERIPHERAL_ELEMENTS = frozenset({"nav", "footer", "aside", "figcaption", "select"})
_LABEL_PARENTS = {"dt": ("dl", "div"), "caption": ("table",), "summary": ("details",), "legend": ("fieldset",)}
_PARAGRAPH_ELEMENTS = frozenset({"p", "li", "dd", "td", "th", "figcaption"})
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


@dataclass(frozen=True, slots=True)
class _Context:
    container: Element
    """The innermost block element."""
    list_depth: int = 0
    is_peripheral: bool = False
    is_svg: bool = False
    table_rows: dict[int, Block] = field(default_factory=dict)
    """The rows of the innermost table, by the `id` of their `tr` element."""


def split_html(root: Element, original: str) -> list[LayoutItem]:
    """Return the visible content of `root`. A block of the kind "code" is the unclassified text of a `pre`."""
    sentence_elements = _find_sentence_elements(root)
    for element in sentence_elements:
        element.name = "p"
    converter = _Converter(original)
    context = _Context(root)
    converter.convert_children(root, context)
    converter.flush_inline_text(context)
    return converter.items


def _find_sentence_elements(root: Element) -> list[Element]:
    """Return the `s` elements if nothing is outside them: corpora and models delimit sentences with that tag."""
    elements = [child for child in root.children if isinstance(child, Element)]
    has_other_text = any(isinstance(child, AlignedText) and has_content(child.text) for child in root.children)
    return [] if has_other_text or any(element.name != "s" for element in elements) else elements


class _Converter:
    """Traverse the elements in document order, and collect the result in `items`."""

    def __init__(self, original: str) -> None:
        self._original = original
        self.items: list[LayoutItem] = []
        self._lines: list[list[AlignedText]] = [[]]
        """The pending inline text, split at `br` elements."""

    def convert_children(self, element: Element, context: _Context) -> None:
        for child in get_visible_children(element):
            if isinstance(child, AlignedText):
                self._lines[-1].append(child)
            elif child.name == "br":
                self._lines.append([])
            elif self._is_block(child, context):
                self.flush_inline_text(context)
                self._convert_block(child, context)
            else:
                is_svg = child.name == "svg" and child.is_closed
                self.convert_children(child, replace(context, is_svg=True) if is_svg else context)

    def _is_block(self, element: Element, context: _Context) -> bool:
        """Return whether `element` starts a block. An unknown top-level one does, unless it is inside a sentence."""
        if context.is_svg and element.name == "text":
            return True
        if element.name in KNOWN_ELEMENTS or context.container.name or context.is_svg:
            return element.name in BLOCK_ELEMENTS
        previous_text = self._lines[-1][-1].text.rstrip(" ") if self._lines[-1] else ""
        return not previous_text or previous_text.endswith("\n") or ends_with_full_stop(previous_text)

    def _convert_block(self, element: Element, context: _Context) -> None:
        parent = context.container
        is_peripheral = element.is_closed and (element.name in _PERIPHERAL_ELEMENTS or context.is_svg)
        context = replace(context, container=element, is_peripheral=context.is_peripheral or is_peripheral)
        if row := context.table_rows.get(id(element)):
            self._add_block(row, context)
        elif element.name in HEADING_ELEMENTS and _is_single_block(element):
            aligned_text = flatten_element(element, self._original)
            self._add_block(Block("heading", aligned_text, level=int(element.name[1])), context)
        elif parent.name in _LABEL_PARENTS.get(element.name, ()):
            aligned_text = flatten_element(element, self._original)
            label = Block("heading", aligned_text, level=UNMARKED_HEADING_LEVEL + 1, scope_end=parent.end)
            self._add_block(label, context)
        else:
            if element.name == "table":
                context = replace(context, table_rows=parse_table(element, self._original))
            elif element.name == "li":
                context = replace(context, list_depth=context.list_depth + 1)
            self.convert_children(element, context)
            self.flush_inline_text(context)

    def _add_block(self, block: Block, context: _Context) -> None:
        self.items.append(replace(block, is_peripheral=context.is_peripheral))

    def flush_inline_text(self, context: _Context) -> None:
        """Emit the pending inline text."""
        lines = [AlignedText.from_pieces(line) if line else None for line in self._lines]
        self._lines = [[]]
        pieces: list[AlignedText] = []
        for line in lines:
            if line and not _keeps_line_breaks(line, context.container):
                line = collapse_whitespace(line)
            elif line and context.container.name != "pre":
                line = line.strip_whitespace()
            if pieces:
                pieces.append(AlignedText.from_insertion(pieces[-1].original, "\n", pieces[-1].ends[-1]))
            if line and line.text:
                pieces.append(line)
        if not pieces:
            return
        aligned_text = AlignedText.from_pieces(pieces)
        if context.container.name == "pre" and context.container.is_closed:
            self._add_block(Block("code", aligned_text), context)
        else:
            self.items.append(Segment(aligned_text, context.list_depth, context.is_peripheral))


def _is_single_block(element: Element) -> bool:
    return element.is_closed and not next(find_descendants(element, ("p", "ul", "ol", "table")), None)


def _keeps_line_breaks(line: AlignedText, container: Element) -> bool:
    """Return whether the source's line breaks are significant, as in `pre` and in Markdown between HTML tags."""
    if container.name in ("pre", "textarea", "summary") or container.name not in BLOCK_ELEMENTS:
        return True
    if not container.is_closed or "pre" in (container.attributes.get("style") or ""):
        return True
    return container.name not in _PARAGRAPH_ELEMENTS and bool(_BLANK_LINE.search(line.text.strip()))
