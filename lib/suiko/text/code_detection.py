"""Distinguish code from prose in a fenced block or a `pre` element."""

import re
from collections.abc import Iterator
from itertools import groupby

from suiko.text.aligned_text import AlignedText, has_content
from suiko.text.json_layout import starts_with_json
from suiko.text.line_wrapping import JAPANESE_LETTER, ends_with_full_stop

_TEXT_LABELS = frozenset({"markdown", "md", "text", "txt", "plain", "plaintext", "html", "xml", "json"})
_LINE = re.compile(r"[^\r\n]+")
_CODE_SYNTAX = re.compile(
    r"""[{}=]|;\s*$|[A-Za-z_][(\[](?!s\)|\d+\]|[^\x00-\x7f])|[A-Za-z]_[A-Za-z]|\s--?[a-z]|&&|^\s*(?:\$\s|>>>|//|/\*)"""
)
_COMMENT = re.compile(r"""\s*(?:#|//|/?\*[*\s]|--|\"\"\"|''')""")
_MIN_WORD_COUNT = 3
_MIN_UNCAPITALIZED_WORD_COUNT = 6


def split_code(aligned_text: AlignedText, language_label: str) -> Iterator[tuple[bool, AlignedText]]:
    """Yield (is_code, region) for each region of `aligned_text`. A line that is a whole sentence is never code."""
    lines = [line for line in _LINE.finditer(aligned_text.text) if has_content(line[0])]
    if language_label in _TEXT_LABELS or starts_with_json(aligned_text.text) or _is_prose(lines, language_label):
        yield False, aligned_text
        return
    for is_sentence, group in groupby(lines, lambda line: _is_sentence(line[0])):
        group_lines = list(group)
        yield not is_sentence, aligned_text.get_slice(group_lines[0].start(), group_lines[-1].end())


def _is_prose(lines: list[re.Match[str]], language_label: str) -> bool:
    if not language_label and not any(_CODE_SYNTAX.search(line[0]) for line in lines):
        return True
    prose_line_count = sum(_is_prose_line(line[0]) for line in lines)
    return prose_line_count > len(lines) / 2


def _is_prose_line(line: str) -> bool:
    if _is_sentence(line):
        return True
    if _CODE_SYNTAX.search(line) or line.lstrip().startswith("#"):
        return False
    words = line.lstrip(" \t-*•").split()
    is_capitalized = words[0].istitle() and len(words) >= _MIN_WORD_COUNT
    return is_capitalized or len(words) >= _MIN_UNCAPITALIZED_WORD_COUNT or bool(JAPANESE_LETTER.search(line))


def _is_sentence(line: str) -> bool:
    if _COMMENT.match(line) or line.startswith(("    ", "\t")) or not ends_with_full_stop(line):
        return False
    if _CODE_SYNTAX.search(line) and not line.rstrip().endswith((".", "。")):
        return False
    return len(line.split()) >= _MIN_WORD_COUNT or bool(JAPANESE_LETTER.search(line))
