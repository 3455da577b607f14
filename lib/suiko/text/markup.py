"""Pass each region of a text to the parser of its format. Markup that is never closed hides nothing."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace

from suiko.text.aligned_text import AlignedText, has_content
from suiko.text.blocks import Block, BlockKind, LayoutItem, Segment
from suiko.text.code_detection import split_code
from suiko.text.html_layout import split_html
from suiko.text.html_tree import decode_entities, parse_html
from suiko.text.json_layout import split_json, split_string_list, starts_with_json
from suiko.text.markdown import remove_inline_markup, split_fences

_MAX_DEPTH = 4
"""The maximum nesting of formats, such as JSON in a fence. Deeper text is read as plain text."""
_MAX_FRONT_MATTER_LENGTH = 20_000
_FRONT_MATTER = re.compile(r"[\ufeff\s]*+(---|\+\+\+)[ \t]*\r?\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.DOTALL)
_REASONING_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_WHITESPACE = re.compile(r"\s+")


def split_markup(aligned_text: AlignedText, depth: int = 0) -> Iterator[LayoutItem]:
    """Yield the finished blocks and the segments of plain text in `aligned_text`, in order."""
    if depth > _MAX_DEPTH:
        yield Segment(aligned_text)
    elif strings := split_string_list(aligned_text):
        yield from map(Segment, strings)
    elif starts_with_json(aligned_text.text):
        yield from _split_json_values(aligned_text, depth)
    else:
        if front_matter_end := _find_front_matter_end(aligned_text.text):
            yield _build_block("front matter", aligned_text.get_slice(0, front_matter_end))
        for is_reasoning, region in _split_reasoning(aligned_text.get_slice(front_matter_end)):
            if is_reasoning:
                yield _build_block("reasoning", region)
            elif starts_with_json(region.text):
                yield from _split_json_values(region, depth)
            else:
                yield from _split_markdown(region, depth)


def _build_block(kind: BlockKind, aligned_text: AlignedText) -> Block:
    return Block(kind, aligned_text.strip_whitespace().replace_matches(_WHITESPACE, " "))


def _find_front_matter_end(text: str) -> int:
    """Return the end offset of a leading YAML or TOML mapping between delimiter lines, or 0."""
    match = _FRONT_MATTER.match(text, 0, _MAX_FRONT_MATTER_LENGTH)
    if not match:
        return 0
    import yaml

    source = match[2] + "\n"
    try:
        if match[1] == "+++":
            is_mapping = bool(tomllib.loads(source))
        else:
            is_mapping = isinstance(yaml.compose(source, yaml.SafeLoader), yaml.MappingNode)
    except ValueError, yaml.YAMLError, RecursionError:
        return 0
    # A blank line after `---` makes it a thematic break.
    first_line = source.partition("\n")[0]
    return match.end() if is_mapping and first_line.strip() else 0


def _split_reasoning(aligned_text: AlignedText) -> Iterator[tuple[bool, AlignedText]]:
    """Yield the regions of `aligned_text`, and whether each is a closed reasoning block."""
    offset = 0
    start = None
    tags = (tag for tag in _REASONING_TAG.finditer(aligned_text.text) if not _is_code_span(tag))
    for tag_index, tag in enumerate(tags):
        is_end_tag = bool(tag[1])
        if not is_end_tag:
            start = tag.start()
            continue
        if tag_index == 0 and has_content(aligned_text.text[tag.end() :]):
            start = 0  # A chat template puts the start tag in the prompt.
        if start is not None:
            yield False, aligned_text.get_slice(offset, start)
            yield True, aligned_text.get_slice(start, tag.end())
            offset = tag.end()
            start = None
    yield False, aligned_text.get_slice(offset)


def _is_code_span(tag: re.Match[str]) -> bool:
    return tag.string.endswith("`", 0, tag.start()) and tag.string.startswith("`", tag.end())


def _split_json_values(aligned_text: AlignedText, depth: int) -> Iterator[LayoutItem]:
    for item in split_json(aligned_text):
        if isinstance(item, Block):
            yield item
        elif isinstance(item, AlignedText):
            yield from split_markup(item, depth + 1)
        else:
            for inner_item in split_markup(item.aligned_text, depth + 1):
                if isinstance(inner_item, Segment):
                    yield replace(inner_item, key_path=(*item.key_path, *inner_item.key_path))
                else:
                    yield replace(inner_item, heading_path=(*item.key_path, *inner_item.heading_path))


def _split_markdown(aligned_text: AlignedText, depth: int) -> Iterator[LayoutItem]:
    for language_label, region in split_fences(aligned_text):
        if language_label is None:
            yield from _split_html(region, depth)
        else:
            yield from _split_preformatted(region, language_label, depth)


def _split_preformatted(aligned_text: AlignedText, language_label: str, depth: int) -> Iterator[LayoutItem]:
    for is_code, region in split_code(aligned_text, language_label):
        if is_code:
            yield _build_block("code", region)
        else:
            yield from split_markup(region, depth + 1)


def _split_html(aligned_text: AlignedText, depth: int) -> Iterator[LayoutItem]:
    root = parse_html(aligned_text)
    if root is None:
        yield from _split_text(Segment(decode_entities(aligned_text)), depth)
        return
    for item in split_html(root, aligned_text.original):
        if isinstance(item, Segment):
            yield from _split_text(item, depth)
        elif item.kind == "code":
            yield from _split_preformatted(item.aligned_text, "", _MAX_DEPTH)
        else:
            yield item


def _split_text(segment: Segment, depth: int) -> Iterator[LayoutItem]:
    """Separate the JSON values that fill whole lines, and remove inline Markdown from the rest."""
    if any(isinstance(item, Block | Segment) for item in split_json(segment.aligned_text)):
        yield from _split_json_values(segment.aligned_text, depth)
    else:
        yield replace(segment, aligned_text=remove_inline_markup(segment.aligned_text))
