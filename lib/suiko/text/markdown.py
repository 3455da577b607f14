"""Locate Markdown fences, links, images, escapes and strikethrough with markdown-it-py."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from suiko.text.aligned_text import AlignedText, has_content

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

type _InlineRule = Callable[[StateInline, bool], bool]

_NEWLINE = re.compile(r"\r\n?|\n")
_LANGUAGE_LABEL = re.compile(r"[\w+#-]*(?= *$| +\{| +\w+=)", re.ASCII)
_INLINE_MARKUP_INDICATORS = ("](", "][", "]:", "~~", "\\")
_MAX_NESTING = 8


@cache
def _get_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt, rules_inline

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"])
    # Indented text is prose. Inline parsing runs on the source lines instead, to keep their offsets.
    parser.disable(["code", "inline", "text_join", "emphasis", "fragments_join"])
    parser.inline.ruler.at("link", _record_offsets(rules_inline.link))
    parser.inline.ruler.at("image", _record_offsets(rules_inline.image))
    parser.inline.ruler.at("escape", _record_offsets(rules_inline.escape))
    parser.inline.ruler.at("strikethrough", _record_offsets(rules_inline.strikethrough.tokenize))
    parser.render("[Compile](the) ~~rules~~ before any other thread can use the parser.")
    parser.inline.parse("~~text~~", parser, {}, [])
    return parser


def _record_offsets(rule: _InlineRule) -> _InlineRule:
    """Wrap `rule` to store its source offsets in the `meta` of the last token that it emits."""

    def run_rule(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, silent):
            return False
        if not silent:
            token = state.tokens[-1]
            token.meta.update(start=start, end=state.pos)
            if token.type == "link_close":
                token.meta["label_end"] = state.md.helpers.parseLinkLabel(state, start)
        return True

    return run_rule


def _find_line_starts(text: str) -> list[int]:
    """Return the start offset of each line, followed by `len(text)`."""
    return [0, *(newline.end() for newline in _NEWLINE.finditer(text)), len(text)]


def split_fences(aligned_text: AlignedText) -> Iterator[tuple[str | None, AlignedText]]:
    """Yield the regions of `aligned_text`: a closed fence with its language label, and any other text with None."""
    offset = 0
    if "```" in aligned_text.text or "~~~" in aligned_text.text:
        line_starts = _find_line_starts(aligned_text.text)
        for token in _get_parser().parse(aligned_text.text.replace("\ufeff", " ")):
            if token.type != "fence" or not token.map:
                continue
            first_line, end_line = token.map
            fence_start = aligned_text.text.index(token.markup, line_starts[first_line])
            yield None, aligned_text.get_slice(offset, fence_start)
            label = _LANGUAGE_LABEL.match(token.info.strip())
            content_start = line_starts[first_line + 1] if label else fence_start + len(token.markup)
            last_line = aligned_text.text[line_starts[end_line - 1] : line_starts[end_line]]
            is_closed = end_line - first_line > 1 and token.markup in last_line and not has_content(last_line)
            if is_closed:
                language_label = label[0].lower() if label else ""
                yield language_label, aligned_text.get_slice(content_start, line_starts[end_line - 1])
            else:
                yield "text", aligned_text.get_slice(content_start, line_starts[end_line])
            offset = line_starts[end_line]
    yield None, aligned_text.get_slice(offset)


def remove_inline_markup(aligned_text: AlignedText) -> AlignedText:
    """Remove struck-out text, images, link destinations and the backslashes of escapes. Emphasis markers stay."""
    text = aligned_text.text
    if not _may_contain_inline_markup(text):
        return aligned_text
    environment: dict[str, Any] = {}
    tokens = _get_parser().parse(text, environment)
    line_starts = _find_line_starts(text)
    deletions = []
    for reference in environment.get("references", {}).values():
        if "/" in reference["href"] and not reference["title"]:
            first_line, end_line = reference["map"]
            deletions.append((line_starts[first_line], line_starts[end_line]))
    line_ranges = {(token.map[0], token.map[1]) for token in tokens if token.type == "inline" and token.map}
    for first_line, end_line in line_ranges:
        offset = line_starts[first_line]
        source = text[offset : line_starts[end_line]]
        if _may_contain_inline_markup(source):
            deletions += [(offset + start, offset + end) for start, end in _find_inline_markup(source, environment)]
    return aligned_text.replace_ranges(_merge_deletions(deletions))


def _may_contain_inline_markup(text: str) -> bool:
    return any(indicator in text for indicator in _INLINE_MARKUP_INDICATORS)


def _find_inline_markup(source: str, environment: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each range to delete from `source`."""
    parser = _get_parser()
    strikethrough_starts = []
    for token in parser.inline.parse(source, parser, environment, []):
        if token.type == "s_open":
            strikethrough_starts.append(token.meta.get("start"))
        elif token.type == "s_close":
            start = strikethrough_starts.pop()
            if start is not None and "end" in token.meta:
                end = token.meta["end"]
                is_between_spaces = source[start - 1 : start] == " " == source[end : end + 1]
                yield start, end + 1 if is_between_spaces else end
        elif token.type == "image":
            yield token.meta["start"], token.meta["end"]
        elif token.type == "link_close" and "label_end" in token.meta:
            start = token.meta["start"]
            label_end = token.meta["label_end"]
            end = token.meta["end"]
            if _is_link(source[start + 1 : label_end], source[label_end + 1 : end]):
                yield start, start + 1
                yield label_end, end
        elif token.info == "escape" and token.content != token.markup and token.content not in "|\\":
            yield token.meta["start"], token.meta["start"] + 1


def _is_link(label: str, destination: str) -> bool:
    """Exclude citations, such as `[1][2]`, and a remark in parentheses after brackets."""
    if destination.startswith("["):
        return not label.isdigit()
    if destination.isascii() and destination and not label.isascii():
        return True
    return any(character in destination for character in "/.#")


def _merge_deletions(deletions: list[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
    offset = 0
    for start, end in sorted(deletions):
        if end > offset:
            yield max(start, offset), end, ""
            offset = end
