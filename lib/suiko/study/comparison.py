"""HTML views of a summary's text for notebook 10."""

import difflib
import re
from html import escape

from IPython.display import HTML

_TOKEN_PATTERN = re.compile(r"\s*(?:\w+|\S)")
_MIN_SIMILARITY = 0.4
"""A line with a lower ratio to every other line is marked whole."""


def _split_tokens(sentence: str) -> list[str]:
    return _TOKEN_PATTERN.findall(sentence)


def _mark_differences(text: str, other_text: str, tag: str) -> str:
    """Wrap in `tag` what each line of `text` has and the most similar line of `other_text` lacks."""
    other_sentences = [[token.strip() for token in _split_tokens(line)] for line in other_text.splitlines() or [""]]
    lines = []
    for line in text.splitlines():
        tokens = _split_tokens(line)
        words = [token.strip() for token in tokens]
        matchers = [difflib.SequenceMatcher(None, words, other, autojunk=False) for other in other_sentences]
        matcher = max(matchers, key=difflib.SequenceMatcher.ratio)
        if matcher.ratio() < _MIN_SIMILARITY:
            matcher = difflib.SequenceMatcher(None, words, [])
        segments = []
        for operation, start, end, _, _ in matcher.get_opcodes():
            segment = escape("".join(tokens[start:end]))
            segments.append(f"<{tag}>{segment}</{tag}>" if segment and operation != "equal" else segment)
        lines.append("".join(segments))
    return "<br>".join(lines)


def render_text(text: str) -> HTML:
    """Show `text` as a block quotation."""
    return HTML(f'<blockquote style="white-space: pre-line">{escape(text)}</blockquote>')


def render_comparison(before: str, after: str, before_title: str, after_title: str) -> HTML:
    """Show two summaries, one sentence a line, side by side with their differences marked."""
    panels = [
        (before_title, _mark_differences(before, after, "del")),
        (after_title, _mark_differences(after, before, "ins")),
    ]
    html = "".join(f'<div style="flex: 1 1 18rem"><b>{escape(title)}</b><br>{text}</div>' for title, text in panels)
    return HTML(
        "<style>.suiko-comparison del { color: #8a2f00; background: #fdeee4 } "
        ".suiko-comparison ins { color: #00527f; background: #e3f1fa }</style>"
        '<div class="suiko-comparison" style="display: flex; flex-wrap: wrap; gap: 1.5rem; line-height: 1.6; '
        f'padding: .6rem 0; border-top: 1px solid #8885">{html}</div>'
    )
