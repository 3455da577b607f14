"""Parse a text into blocks in three steps: markup, then the layout of lines, then headings."""

from collections.abc import Iterator
from dataclasses import replace

from suiko.text.aligned_text import AlignedText, has_content
from suiko.text.blocks import Block, Segment
from suiko.text.headings import assign_headings
from suiko.text.line_layout import Line, count_speaker_labels, parse_lines, split_lines
from suiko.text.markup import split_markup


def parse_blocks(text: str) -> list[Block]:
    """Return the blocks of `text`, which is plain text, Markdown, HTML or JSON."""
    items = list(split_markup(AlignedText.from_text(text)))
    segments = [item for item in items if isinstance(item, Segment)]
    is_cased = not "".join(segment.aligned_text.text for segment in segments).islower()
    segment_lines = [split_lines(segment.aligned_text.text) for segment in segments]
    is_dialogue = sum(map(count_speaker_labels, segment_lines)) > 1

    remaining_lines = iter(segment_lines)
    blocks: list[Block] = []
    for item in items:
        if isinstance(item, Segment):
            blocks += _parse_segment(item, next(remaining_lines), is_cased=is_cased, is_dialogue=is_dialogue)
        else:
            blocks.append(item)
    nonempty_blocks = [block for block in blocks if has_content(block.text)]
    return list(assign_headings(nonempty_blocks))


def _parse_segment(segment: Segment, lines: list[Line], *, is_cased: bool, is_dialogue: bool) -> Iterator[Block]:
    for block in parse_lines(segment.aligned_text, lines, is_cased=is_cased, is_dialogue=is_dialogue):
        if segment.list_depth:
            block = replace(block, kind="list item", level=segment.list_depth)
        if segment.is_peripheral or segment.key_path:
            block = replace(block, is_peripheral=segment.is_peripheral, heading_path=segment.key_path)
        yield block
