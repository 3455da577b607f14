"""Extract the text that a browser renders for an HTML element."""

import re
from collections.abc import Iterator

from suiko.text.aligned_text import AlignedText
from suiko.text.html_tokens import BLOCK_ELEMENTS
from suiko.text.html_tree import Element
from suiko.text.line_wrapping import SEPARATOR_CONTEXT_LENGTH, ends_with_full_stop, get_line_separator

_HIDDEN_ELEMENTS = frozenset("del s strike rt rp rtc template noscript datalist desc metadata annotation".split())
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|text-decoration(?:-line)?\s*:[^;:]*line-through)",
    re.IGNORECASE,
)
_WHITESPACE = re.compile(r"[ \t\r\n\f]+")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _is_hidden(element: Element) -> bool:
    """Return whether `element` is not rendered, or is struck out. An element that is never closed hides nothing."""
    if not element.is_closed:
        return False
    if element.name in _HIDDEN_ELEMENTS or "hidden" in element.attributes:
        return True
    return bool(_HIDING_STYLE.search(element.attributes.get("style") or ""))


def get_visible_children(element: Element) -> Iterator[Element | AlignedText]:
    """Yield the text nodes of `element`, and its child elements that are not hidden."""
    for child in element.children:
        if isinstance(child, Element):
            if not _is_hidden(child):
                yield child
        elif element.name == "sup" and child.text.isdecimal():
            # A footnote number must not become a digit of the number before it.
            yield AlignedText(child.original, child.text.translate(_SUPERSCRIPTS), child.starts, child.ends)
        else:
            yield child


def collapse_whitespace(aligned_text: AlignedText) -> AlignedText:
    """Replace each run of whitespace with a space, or with nothing at a line break in Japanese."""

    def get_separator(match: re.Match[str]) -> str:
        if "\n" not in match[0]:
            return " "
        before = aligned_text.text[max(match.start() - SEPARATOR_CONTEXT_LENGTH, 0) : match.start()]
        after = aligned_text.text[match.end() : match.end() + SEPARATOR_CONTEXT_LENGTH]
        return get_line_separator(" ".join(before.split()), " ".join(after.split()))

    return aligned_text.strip_whitespace().replace_matches(_WHITESPACE, get_separator)


def flatten_element(element: Element, original: str) -> AlignedText:
    """Return the text of `element` on one line, with a semicolon between blocks that no full stop separates."""
    runs: list[list[AlignedText]] = [[]]
    _collect_runs(element, runs)
    pieces = [AlignedText.from_insertion(original, "", element.start)]
    for run in runs:
        if not run:
            continue
        aligned_text = collapse_whitespace(AlignedText.from_pieces(run))
        if not aligned_text.text:
            continue
        previous = pieces[-1]
        if previous.text:
            is_separated = ends_with_full_stop(previous.text) or previous.text.endswith((",", ":", ";", "、"))
            pieces.append(AlignedText.from_insertion(original, " " if is_separated else "; ", previous.ends[-1]))
        pieces.append(aligned_text)
    return AlignedText.from_pieces(pieces)


def _collect_runs(element: Element, runs: list[list[AlignedText]]) -> None:
    """Append the text nodes under `element` to `runs`, and start a new run at each block boundary."""
    for child in get_visible_children(element):
        if isinstance(child, AlignedText):
            runs[-1].append(child)
        elif child.name == "br" and runs[-1]:
            runs[-1].append(AlignedText.from_insertion(runs[-1][-1].original, "\n", child.start))
        elif child.name in BLOCK_ELEMENTS:
            runs.append([])
            _collect_runs(child, runs)
            runs.append([])
        else:
            _collect_runs(child, runs)
