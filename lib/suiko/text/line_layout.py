"""Parse the lines of plain text and Markdown into blocks: paragraphs, headings, lists, tables and turns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from suiko.text.aligned_text import AlignedText
from suiko.text.blocks import CELL_BORDER, Block
from suiko.text.line_wrapping import detect_wrapped_lines, ends_with_full_stop, get_line_separator

LIST_MARKER = re.compile(
    r"""(?: [-*+–](?=\s) | [•●○■□◆◇▶▪・※] | [①-⑳] | [(（](?:\d{1,2}|[a-z]|[ivx]{2,4})[)）]
          | \d{1,2}(?:\.\)|[.)](?=\s|[^\x00-\x7f])|．(?!\d{1,3}(?![年月日\d]))|[）、](?!\d))
          | (?:[a-z]|[ivx]{2,4})[.)](?=\s[A-Z]) | (?<=[-*]\ )\[[ x]\] )\s*""",
    re.VERBOSE,
)
_NEWLINE = re.compile(r"\r\n|[\n\r\u2028\u2029\x85\x0c]")
_INDENT = re.compile(r"[\s\ufeff]*(?:>\s+)*")
_HEADING_MARKER = re.compile(r"#{1,6}(?:\s+|(?=[^\x00-\x7f]))")
_CLOSING_HASHES = re.compile(r" #+$")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_SPEAKER_LABEL = re.compile(
    r"""(?P<time>[\[(]?\d{1,2}:\d\d(?::\d\d)?[\])]?\s+)? \**
        (?P<name> (?(time)[^\W\d_]|[^\W\d_a-z])[\w.'’-]{0,19}(?:\ [^\Wa-z][\w.'’-]{0,19}){0,3} | \#\w+\# )
        (?:\ ?[(（\[][^()（）\[\]]{1,30}[)）\]])? \**
        (?::\**\s|：\**|:(?=[^\x00-\x7f])|(?(time)\u3000|(?!)))\s*(?=\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Line:
    """A line without its indentation and trailing whitespace, which starts at the offset `start` of its segment."""

    start: int
    text: str
    indent: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split_lines(text: str) -> list[Line]:
    """Return the lines of `text`, blank ones included."""
    lines = []
    start = 0
    for newline in _NEWLINE.finditer(text):
        lines.append(_build_line(text, start, newline.start()))
        start = newline.end()
    lines.append(_build_line(text, start, len(text)))
    return lines


def count_speaker_labels(lines: Sequence[Line]) -> int:
    """Return the number of `lines` that start with a label such as "Wren:"."""
    return sum(bool(_SPEAKER_LABEL.match(line.text)) for line in lines)


def parse_lines(aligned_text: AlignedText, lines: list[Line], *, is_cased: bool, is_dialogue: bool) -> Iterator[Block]:
    """Yield the blocks of `aligned_text`, whose `lines` come from `split_lines`."""
    for is_blank, paragraph_lines in groupby(lines, lambda line: not line.text):
        if not is_blank:
            yield from _parse_paragraph(aligned_text, list(paragraph_lines), is_cased=is_cased, is_dialogue=is_dialogue)


def _build_line(text: str, start: int, end: int) -> Line:
    indent = _INDENT.match(text, start, end)
    assert indent
    return Line(indent.end(), text[indent.end() : end].rstrip(), len(indent[0]))


def _parse_paragraph(
    aligned_text: AlignedText, lines: list[Line], *, is_cased: bool, is_dialogue: bool
) -> Iterator[Block]:
    """Yield the blocks of `lines`, which lie between two blank lines."""
    is_row = _detect_table_rows(lines)
    block_starts = _find_block_starts(lines, is_row, is_cased=is_cased, is_dialogue=is_dialogue)
    header: tuple[str, ...] = ()
    speaker = ""
    for start, end in pairwise([*block_starts, len(lines)]):
        block_lines = lines[start:end]
        if is_row[start]:
            row = _join_lines(aligned_text, block_lines)
            block = Block("table row" if header else "table header", row, header=header)
            header = header or block.cells
            yield block
            continue
        header = ()
        next_line = lines[end].text if end < len(lines) else ""
        if heading := _parse_heading(aligned_text, block_lines, next_line):
            speaker = ""
            yield heading
            continue
        first_line = block_lines[0]
        marker_length = _measure_list_markers(first_line.text)
        label = _SPEAKER_LABEL.match(first_line.text, marker_length) if is_dialogue else None
        labeled_speaker = label["name"] if label else ""
        content = _join_lines(aligned_text, block_lines, marker_length)
        if marker_length:
            yield Block("list item", content, labeled_speaker, level=first_line.indent)
        else:
            speaker = labeled_speaker or speaker
            yield Block("turn" if speaker else "paragraph", content, speaker)


def _parse_heading(aligned_text: AlignedText, lines: list[Line], next_line: str) -> Block | None:
    """Return `lines` as a heading if they start with hashes, or if `next_line` underlines them."""
    if marker := _HEADING_MARKER.match(lines[0].text):
        prefix_length = marker.end() + _measure_list_markers(lines[0].text[marker.end() :])
        title = _join_lines(aligned_text, lines, prefix_length).replace_matches(_CLOSING_HASHES, "")
        return Block("heading", title, level=marker[0].count("#"))
    if _UNDERLINE.fullmatch(next_line) and not ends_with_full_stop(lines[-1].text):
        return Block("heading", _join_lines(aligned_text, lines), level=1 if next_line.startswith("=") else 2)
    return None


def _detect_table_rows(lines: list[Line]) -> list[bool]:
    """Return, for each line, whether it is no list item, and both it and an adjacent line have a cell border."""
    has_border = [_has_inner_border(line.text) for line in lines]
    is_row = []
    for index, line in enumerate(lines):
        bordered_count = sum(has_border[max(index - 1, 0) : index + 2])
        is_row.append(has_border[index] and bordered_count > 1 and not _measure_list_markers(line.text))
    return is_row


def _has_inner_border(text: str) -> bool:
    if "|" not in text and "\t" not in text:  # Faster than the pattern, on most lines.
        return False
    return bool(CELL_BORDER.search(text[1:-1]))


def _find_block_starts(lines: list[Line], is_row: list[bool], *, is_cased: bool, is_dialogue: bool) -> list[int]:
    """Return the index of each line that starts a block."""
    if len(lines) == 1:
        return [0]
    texts = [line.text for line in lines]
    is_wrapped = list(detect_wrapped_lines(texts, is_cased=is_cased))
    has_list_marker = [_measure_list_markers(text) > 0 for text in texts]
    is_list = sum(has_list_marker) > 1
    has_turns = is_dialogue and (bool(_SPEAKER_LABEL.match(texts[0])) or count_speaker_labels(lines) > 1)
    is_single_line_block = [is_row[index] or _is_heading_markup(text) for index, text in enumerate(texts)]
    block_starts = [0]
    for index in range(1, len(lines)):
        starts_item = has_list_marker[index] and (is_list or texts[index - 1].endswith((":", "：")))
        starts_turn = has_turns and _SPEAKER_LABEL.match(texts[index])
        is_separate = not is_wrapped[index - 1] or is_single_line_block[index - 1] or is_single_line_block[index]
        if starts_item or starts_turn or is_separate:
            block_starts.append(index)
    return block_starts


def _is_heading_markup(text: str) -> bool:
    return bool(_HEADING_MARKER.match(text) or _UNDERLINE.fullmatch(text))


def _measure_list_markers(text: str) -> int:
    """Return the total length of the list markers that start `text`. A marker needs text after it."""
    end = 0
    while (marker := LIST_MARKER.match(text, end)) and marker.end() < len(text):
        end = marker.end()
    return end


def _join_lines(aligned_text: AlignedText, lines: Sequence[Line], prefix_length: int = 0) -> AlignedText:
    """Return `lines` as one line, without the first `prefix_length` characters."""
    start = lines[0].start + prefix_length
    line_breaks = [
        (line.end - start, next_line.start - start, get_line_separator(line.text, next_line.text))
        for line, next_line in pairwise(lines)
    ]
    return aligned_text.get_slice(start, lines[-1].end).replace_ranges(line_breaks).strip_whitespace()
