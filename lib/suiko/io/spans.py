"""Display a span of a user's text: without the markup of an HTML source, and with highlighted ranges."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from suiko.text.aligned_text import AlignedText
from suiko.text.html_text import flatten_element
from suiko.text.html_tokens import Tag, find_tags
from suiko.text.html_tree import decode_entities, parse_html


def _is_quoted_markup(tag: Tag, text: str) -> bool:
    """Return whether `tag` reads as text that the user wrote: a script, or a lone start tag as in "the <b> tag"."""
    has_event_handler = any(name.startswith("on") for name in tag.attributes)
    if has_event_handler or text[tag.start : tag.end].lower().startswith("<script"):
        return True
    is_word = text[tag.start - 1 : tag.start] == " " and text[tag.end : tag.end + 1] in (" ", ".", ",")
    return tag.kind == "start" and not tag.attributes and is_word


def _remove_markup(text: str) -> AlignedText:
    aligned_text = AlignedText.from_text(text)
    is_plain_text = all(_is_quoted_markup(tag, text) for tag in find_tags(text))
    root = None if is_plain_text else parse_html(aligned_text)
    return flatten_element(root, text) if root else decode_entities(aligned_text)


def split_highlights(span: dict[str, Any], highlights: Iterable[dict[str, Any] | None]) -> list[tuple[str, bool]]:
    """Return the visible text of `span` as (text, is_highlighted) segments."""
    aligned_text = _remove_markup(span["text"])
    ranges = [range(highlight["start"], highlight["end"]) for highlight in highlights if highlight]

    def is_highlighted(index: int) -> bool:
        return any(span["start"] + aligned_text.starts[index] in offsets for offsets in ranges)

    groups = groupby(range(len(aligned_text.text)), is_highlighted)
    segments = []
    for has_highlight, indices in groups:
        segments.append(("".join(aligned_text.text[index] for index in indices), has_highlight))
    return segments


def has_visible_letters(span: dict[str, Any]) -> bool:
    """Return whether `span` has a letter outside its HTML markup."""
    return any(character.isalpha() for text, _ in split_highlights(span, []) for character in text)
