"""Find the headings that each block is under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from suiko.text.blocks import NON_CONTENT_KINDS, UNMARKED_HEADING_LEVEL, Block
from suiko.text.line_wrapping import MAX_HEADING_BYTES, ends_with_full_stop

_LEAD_IN_LEVEL = 100
"""Deeper than any heading. The indentation of the list is added for a nested lead-in."""
_MAX_PATH_LENGTH = 16
_SENTENCE_END = re.compile(r"[.!?] (?=[A-Z*])|[。！？]")


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    level: int
    scope_end: int | None = None
    item_indent: int | None = None
    """For a lead-in, the indentation of the list that it introduces."""

    def is_applicable_to(self, block: Block) -> bool:
        if self.item_indent is not None:
            return block.kind == "list item" and block.level >= self.item_indent
        return self.scope_end is None or block.aligned_text.starts[0] < self.scope_end


def assign_headings(blocks: list[Block]) -> Iterator[Block]:
    """Set `heading` and `heading_path`, and give the kind "heading" to headings that have no markup."""
    main_stack: list[_Heading] = []
    peripheral_stack: list[_Heading] = []
    for block, next_block in zip_longest(blocks, blocks[1:]):
        if block.kind in NON_CONTENT_KINDS:
            yield block
            continue
        stack = peripheral_stack if block.is_peripheral else main_stack
        stack[:] = [heading for heading in stack if heading.is_applicable_to(block)]
        lead_in = _find_lead_in(block, next_block)
        if next_block and _is_unmarked_heading(block, next_block):
            block = replace(block, kind="heading", level=UNMARKED_HEADING_LEVEL)
        new_heading = lead_in
        if not lead_in and block.kind == "heading":
            new_heading = _Heading(block.text, block.level, block.scope_end)
        if new_heading:
            stack[:] = [heading for heading in stack if _is_ancestor(heading, new_heading)]
        path = (*(heading.text for heading in stack), *block.heading_path)
        yield replace(block, heading=path[-1], heading_path=path) if path else block
        if new_heading:
            del stack[_MAX_PATH_LENGTH - 1 :]
            stack.append(new_heading)


def _is_ancestor(heading: _Heading, new_heading: _Heading) -> bool:
    is_enclosing = heading.scope_end is not None and heading.scope_end != new_heading.scope_end
    return is_enclosing or heading.level < new_heading.level


def _find_lead_in(block: Block, next_block: Block | None) -> _Heading | None:
    """Return the last sentence of `block` if it ends in a colon and `next_block` is a list item."""
    if not next_block or next_block.kind != "list item" or block.kind == "heading":
        return None
    if not block.text.rstrip("*_").endswith((":", "：")):
        return None
    last_sentence = _SENTENCE_END.split(block.text)[-1]
    level = _LEAD_IN_LEVEL + next_block.level if block.kind == "list item" else _LEAD_IN_LEVEL - 1
    return _Heading(last_sentence, level, item_indent=next_block.level)


def _is_unmarked_heading(block: Block, next_block: Block) -> bool:
    """Return whether `block` is a short line with no full stop, above prose, a list or a table."""
    text = block.text
    if block.kind != "paragraph" or len(text.encode(errors="replace")) > MAX_HEADING_BYTES:
        return False
    if ends_with_full_stop(text):
        return False
    is_json_value = bool(block.heading_path)
    return not is_json_value and (next_block.kind != "paragraph" or ends_with_full_stop(next_block.text))
