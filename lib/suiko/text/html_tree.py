"""Build the tree of HTML elements, supplying the end tags that HTML allows to be omitted."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from html import unescape
from html.entities import html5

from suiko.text.aligned_text import AlignedText
from suiko.text.html_tokens import BLOCK_ELEMENTS, Tag, find_tags

HEADING_ELEMENTS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});?")
_CELL_ELEMENTS = frozenset({"td", "th", "caption"})
_ROW_GROUPS = frozenset({"thead", "tbody", "tfoot"})
_TABLE_ELEMENTS = _CELL_ELEMENTS | _ROW_GROUPS | {"tr", "table"}
_RUBY_ELEMENTS = frozenset({"rb", "rt", "rp", "rtc"})
_IMPLIED_END_TAGS: dict[str, tuple[frozenset[str], frozenset[str]]] = {
    "li": (frozenset({"li"}), frozenset({"ul", "ol", "menu", "table"})),
    "option": (frozenset({"option"}), frozenset({"select"})),
    "tr": (_CELL_ELEMENTS | {"tr"}, frozenset({"table"})),
    **dict.fromkeys(("dt", "dd"), (frozenset({"dt", "dd"}), frozenset({"dl", "table"}))),
    **dict.fromkeys(_CELL_ELEMENTS, (_CELL_ELEMENTS, frozenset({"table"}))),
    **dict.fromkeys(_ROW_GROUPS, (_CELL_ELEMENTS | _ROW_GROUPS | {"tr"}, frozenset({"table"}))),
    **dict.fromkeys(_RUBY_ELEMENTS, (_RUBY_ELEMENTS, frozenset({"ruby"}))),
    **dict.fromkeys(HEADING_ELEMENTS, (HEADING_ELEMENTS, frozenset({"table"}))),
}
"""For a start tag: the open elements that it closes, and the elements that bound the search for them."""
_OPTIONAL_END_TAGS = frozenset({"p", *_IMPLIED_END_TAGS}) - HEADING_ELEMENTS - _RUBY_ELEMENTS
_MAX_DEPTH = 120
"""Deeper elements are left empty, and their content goes to their parent."""


@dataclass(slots=True)
class Element:
    """An HTML element, whose `children` are elements and text nodes."""

    name: str
    attributes: dict[str, str | None]
    start: int
    end: int
    """Offsets in the original text."""
    children: list[Element | AlignedText] = field(default_factory=list)
    is_closed: bool = False
    """Whether its end tag closed it, or another tag did where HTML makes the end tag optional."""


def decode_entities(aligned_text: AlignedText, *, is_html: bool = False) -> AlignedText:
    """Decode character references. Outside HTML, a reference needs its semicolon."""

    def decode_entity(match: re.Match[str]) -> str:
        entity = match[0]
        is_valid = entity[1] == "#" or entity[1:] in html5
        if is_valid and (is_html or entity.endswith(";")):
            return unescape(entity).replace("\xa0", " ")
        return entity

    return aligned_text.replace_matches(_ENTITY, decode_entity)


def parse_html(aligned_text: AlignedText) -> Element | None:
    """Return the root element, whose name is empty, or None if `aligned_text` has no HTML markup."""
    tags = find_tags(aligned_text.text) if "<" in aligned_text.text else []
    if not tags:
        return None
    builder = _TreeBuilder(aligned_text)
    offset = 0
    for tag in tags:
        builder.add_text(offset, tag.start)
        if tag.kind == "end":
            builder.add_end_tag(tag)
        elif tag.kind != "ignored":
            builder.add_start_tag(tag)
        offset = tag.end
    builder.add_text(offset, len(aligned_text.text))
    return builder.stack[0]


class _TreeBuilder:
    def __init__(self, aligned_text: AlignedText) -> None:
        self.aligned_text = aligned_text
        self.stack = [Element("", {}, aligned_text.starts[0], aligned_text.ends[-1])]
        self._depths_by_name: dict[str, list[int]] = defaultdict(list)

    def add_text(self, start: int, end: int) -> None:
        if start < end:
            self.stack[-1].children.append(decode_entities(self.aligned_text.get_slice(start, end), is_html=True))

    def add_start_tag(self, tag: Tag) -> None:
        start = self.aligned_text.starts[tag.start]
        if tag.name in _IMPLIED_END_TAGS:
            self._close_elements(*_IMPLIED_END_TAGS[tag.name], start)
        if tag.name in BLOCK_ELEMENTS:
            self._close_elements(_RUBY_ELEMENTS | {"p"}, frozenset({"table"}), start)
        element = Element(tag.name, tag.attributes, start, self.aligned_text.ends[-1])
        self.stack[-1].children.append(element)
        if tag.kind == "start" and len(self.stack) < _MAX_DEPTH:
            self._depths_by_name[tag.name].append(len(self.stack))
            self.stack.append(element)

    def add_end_tag(self, tag: Tag) -> None:
        names = HEADING_ELEMENTS if tag.name in HEADING_ELEMENTS else frozenset({tag.name})
        depth = self._find_innermost(names)
        is_out_of_scope = tag.name not in _TABLE_ELEMENTS and depth < self._find_innermost(_CELL_ELEMENTS)
        if depth and not is_out_of_scope:
            self.stack[depth].is_closed = True
            self._pop_elements(depth, self.aligned_text.ends[tag.end - 1])
        elif tag.name in BLOCK_ELEMENTS or tag.name == "br":
            # An unmatched end tag still separates the text on its two sides.
            offset = self.aligned_text.starts[tag.start]
            self.stack[-1].children.append(Element("br" if tag.name == "br" else "hr", {}, offset, offset))

    def _find_innermost(self, names: frozenset[str]) -> int:
        """Return the stack index of the innermost open element with one of `names`, or 0."""
        return max((depths[-1] for name in names if (depths := self._depths_by_name.get(name))), default=0)

    def _close_elements(self, names: frozenset[str], scope_names: frozenset[str], end: int) -> None:
        while (depth := self._find_innermost(names)) and depth > self._find_innermost(scope_names):
            self._pop_elements(depth, end)

    def _pop_elements(self, depth: int, end: int) -> None:
        while len(self.stack) > depth:
            element = self.stack.pop()
            element.end = end
            if element.name in _OPTIONAL_END_TAGS or (element.name in _RUBY_ELEMENTS and self._depths_by_name["ruby"]):
                element.is_closed = True
            self._depths_by_name[element.name].pop()
