"""Distinguish line breaks that end a block from those that wrapping inserted inside a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from suiko.text import japanese
from suiko.text.english import FUNCTION_WORDS
from suiko.text.english_boundaries import is_capitalized_common_word

JAPANESE_LETTER = re.compile(r"[ぁ-んァ-ヶｦ-ﾝ一-鿿]")
_FINAL_FULL_STOP = re.compile(r"""[.!?。！？．｡](?:[\s"'”’)」』）｣*_]|\[[^\[\]]{1,16}\])*$""")
_WRAPPED_LINE_CUE = re.compile(r"(?:,|\b(?:the|an?|of|to|in|on|at|by|for|and|that|with|from|Mr\.|Dr\.))$|[、。].|\. \w")
_WRAPPED_LAST_LINE_CUE = re.compile(r"^[ぁ-ん、。]|。.|\. \w")
_JAPANESE_SUBJECT = re.compile(r"[^。]{1,30}?[^ぁ-ん][はが]")
_TITLE_ENDING = re.compile(r"(?:に(?:ついて|関して|向けて|あたって)|とは|(?:はじめ|おわり|終わり)に)$")
_OUTLINE_MARKER = re.compile(r"\w{0,2}\d[\d.．]*\w?[\s.．)）]|[■□◆◇●○]")
_FIRST_WORD = re.compile(r"([A-Z][a-z]*)(?:['’][a-z]+)?,? [a-z]")
_INCOMPLETE_ENDING = re.compile(r"(?:[,:;\"“‘'(–—-]|(?<!\w)(?:the|an?|and|or|of|called|named))$")
_NAMED_SUBJECT = re.compile(
    r"(?:[A-Z][\w.'’-]{0,30} ){0,3}[A-Z][\w'’-]{0,30}(?:, [^,.]{1,50},)?"
    r" (?:said|told|was|has|had|is|will|[a-z]{2,20}ed)\b"
)
_PRESENT_TENSE = re.compile(r" (?:[a-z]{2,}[^\Wsui]s|to) \w")
_NON_HEADLINE_WORD = re.compile(r"\b(?:said|says|told|was|were|has|have|had|that|when|which|who)\b|ed$")
_INNER_SENTENCE_BREAK = re.compile(r"[。「]|[.!?]\W? [A-Z]")
_ASCII_WORD = re.compile(r"[!-~]*")
_DATE_WORDS = frozenset(
    """January February March April May June July August September October November December
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday""".split()
)
_MIN_HEADLINE_WORD_COUNT = 4
MAX_HEADING_BYTES = 100
"""In UTF-8, so about 33 Japanese characters."""
_MAX_OUTLINE_MARKER_LENGTH = 4
_MIN_WRAP_WIDTH = 24
_MIN_FULL_LINE_RATIO = 0.8
"""A line is full if, with a margin and the next word, it exceeds this fraction of the paragraph's width."""
_FULL_LINE_MARGIN = 2
_MAX_QUOTATION_LINE_COUNT = 6
_MAX_SENTENCE_LINE_COUNT = 5

# The number of characters that each test reads at the end or the start of a line.
_FULL_STOP_CONTEXT_LENGTH = 40
SEPARATOR_CONTEXT_LENGTH = 30
_MORPHEME_CONTEXT_LENGTH = 20
_SCRIPT_CONTEXT_LENGTH = 3


def ends_with_full_stop(line: str) -> bool:
    """Return whether `line` ends with a sentence terminator, before any closing marks and citations."""
    return bool(_FINAL_FULL_STOP.search(line[-_FULL_STOP_CONTEXT_LENGTH:]))


def get_line_separator(before: str, after: str) -> str:
    """Return the string that joins the lines `before` and `after`: "" in Japanese, and otherwise a space."""
    context = before[-SEPARATOR_CONTEXT_LENGTH:] + after[:SEPARATOR_CONTEXT_LENGTH]
    return "" if JAPANESE_LETTER.search(context) and not _is_mostly_english(before + after) else " "


def detect_wrapped_lines(lines: Sequence[str], *, is_cased: bool) -> Iterator[bool]:
    """Yield, for each of a paragraph's `lines` but the last, whether its sentence continues on the next line."""
    has_full_stop = [ends_with_full_stop(line) for line in lines]
    is_incomplete = _detect_incomplete_lines(lines, has_full_stop, is_cased=is_cased)
    paragraph_width = max(map(_measure_width, lines))
    is_prose = paragraph_width >= _MIN_WRAP_WIDTH and _is_wrapped_prose(lines, has_full_stop, is_incomplete)
    for index, (line, next_line) in enumerate(pairwise(lines)):
        is_wrapped = is_incomplete[index] or (is_prose and _is_full_line(line, next_line, paragraph_width))
        starts_sentence = index == 0 or has_full_stop[index - 1]
        yield is_wrapped and not (starts_sentence and _is_heading(line, next_line))


def _is_mostly_english(text: str) -> bool:
    return len(JAPANESE_LETTER.findall(text)) < 2 * text.count(" ")


def _measure_width(line: str) -> int:
    """Return the display width of `line` in columns, of which a Japanese letter takes two."""
    return len(line) if line.isascii() else len(line) + len(JAPANESE_LETTER.findall(line))


def _detect_incomplete_lines(lines: Sequence[str], has_full_stop: list[bool], *, is_cased: bool) -> list[bool]:
    """Return, for each line but the last, whether its grammar or an open quotation needs the next line."""
    quote_depths = list(accumulate(line.count("「") - line.count("」") for line in lines))
    is_incomplete = []
    for index, (line, next_line) in enumerate(pairwise(lines)):
        if quote_depths[index] > 0 and 0 in quote_depths[index : index + _MAX_QUOTATION_LINE_COUNT]:
            is_incomplete.append(True)
        elif has_full_stop[index]:
            is_incomplete.append(False)
        elif is_cased and next_line[:1].islower():
            is_incomplete.append(True)
        else:
            is_full_stop_near = any(has_full_stop[index : index + _MAX_SENTENCE_LINE_COUNT])
            is_incomplete.append(is_full_stop_near and _ends_mid_clause(line, next_line))
    return is_incomplete


def _is_wrapped_prose(lines: Sequence[str], has_full_stop: list[bool], is_incomplete: list[bool]) -> bool:
    """Tell wrapped prose, most of whose lines end in mid-sentence, from a list."""
    if not any(has_full_stop) or 2 * sum(has_full_stop[:-1]) >= len(lines):
        return False
    if any(is_incomplete) or any(_WRAPPED_LINE_CUE.search(line) for line in lines[:-1]):
        return True
    return bool(_WRAPPED_LAST_LINE_CUE.search(lines[-1]))


def _is_full_line(line: str, next_line: str, paragraph_width: int) -> bool:
    next_word = _ASCII_WORD.match(next_line)
    assert next_word
    return _measure_width(line) + _FULL_LINE_MARGIN + len(next_word[0]) > _MIN_FULL_LINE_RATIO * paragraph_width


def _is_heading(line: str, next_line: str) -> bool:
    """Return whether `line` is a heading although it looks wrapped, because `next_line` starts a new sentence."""
    if len(line.encode(errors="replace")) > MAX_HEADING_BYTES:
        return False
    if _INNER_SENTENCE_BREAK.search(line, _MAX_OUTLINE_MARKER_LENGTH):
        return False
    if _TITLE_ENDING.search(line):
        has_new_subject = _JAPANESE_SUBJECT.match(next_line) and not _JAPANESE_SUBJECT.match(line)
        return bool(_OUTLINE_MARKER.match(line) or has_new_subject)
    if _is_headline(line) and _NAMED_SUBJECT.match(next_line):
        return True
    next_match = _FIRST_WORD.match(next_line)
    if not next_match or _INCOMPLETE_ENDING.search(line):
        return False
    next_word = next_match[1]
    if next_word == "I" or not is_capitalized_common_word(next_word):
        return False
    # After a capitalized word, a capitalized content word may continue a name.
    last_word = line.rpartition(" ")[2]
    return last_word.islower() or next_word.lower() in FUNCTION_WORDS


def _is_headline(line: str) -> bool:
    """Return whether `line` is a whole clause in headline style: present tense, no leading article and no comma."""
    words = line.split()
    if len(words) < _MIN_HEADLINE_WORD_COUNT or not line[0].isupper() or "," in line or _INCOMPLETE_ENDING.search(line):
        return False
    if words[0].lower() in FUNCTION_WORDS or words[-1].lower() in FUNCTION_WORDS or _NON_HEADLINE_WORD.search(line):
        return False
    # A capitalized last word may be the start of the name on the next line, unless it is a date.
    return bool(_PRESENT_TENSE.search(line)) and (not words[-1].istitle() or words[-1] in _DATE_WORDS)


def _ends_mid_clause(line: str, next_line: str) -> bool:
    """Return whether `line` is Japanese and ends with a comma, a particle, an adnominal or a conjunction."""
    if line.isascii() or not JAPANESE_LETTER.search(line[-_SCRIPT_CONTEXT_LENGTH:]):
        return False
    last = japanese.analyze_morphemes(line[-_MORPHEME_CONTEXT_LENGTH:])[-1]
    if last.surface in "にへもでと":  # Headlines end with these particles too.
        has_two_subjects = _JAPANESE_SUBJECT.match(line) and _JAPANESE_SUBJECT.match(next_line)
        return "\u3000" not in line and not has_two_subjects
    is_particle = last.part_of_speech == "助詞" and last.detail != "終助詞"
    return is_particle or last.surface in "、," or last.part_of_speech in ("連体詞", "接続詞")
