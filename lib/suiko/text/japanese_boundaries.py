"""Find the sentence boundaries of Japanese text."""

import re
from bisect import bisect_right

from suiko.text.japanese import analyze_morphemes
from suiko.text.sentence_boundaries import EMOJI, propose_boundaries, skip_trailing_marks

_OPENING_BRACKETS = "「『（(【［〈《〔“｢"
_CLOSING_BRACKETS = "」』）)】］〉》〕”｣"
_BRACKET = re.compile(f"[{_OPENING_BRACKETS}{_CLOSING_BRACKETS}]")
_MAX_QUOTATION_LENGTH = 400
_CONTEXT_LENGTH = 12
"""The number of characters on each side of a candidate boundary that MeCab analyzes."""
_FULL_STOP_VARIANT = re.compile(
    r"""｡ | (?<![\d.．])[.．](?![.．A-Za-zＡ-Ｚａ-ｚ])(?<![A-ZＡ-Ｚ].)(?<!No.) | (?<=\d)[.．](?![\d.．])
      | (?<=[^\x00-\x7f\d])． | (?<=[A-Z]{2})．""",
    re.VERBOSE,
)
"""Academic papers write ． for 。, except within a number or a name and after a list number."""
_MASKED_PUNCTUATION = re.compile(rf"[.．\"'\[\]{_OPENING_BRACKETS}{_CLOSING_BRACKETS}]")
"""Hidden from sentencex, because this module handles periods and brackets."""
_LIST_NUMBER = re.compile(r"\s{0,40}\d{1,2}")
_INFORMAL_TERMINATOR = re.compile(rf"(?<=[ぁ-ん])[ー〜～]*(?={EMOJI}|[(（]|[wｗ]{{1,9}}[^\x00-\x7f])")
_LAUGHTER = re.compile(r"[wｗ]*")
_TERMINATOR = re.compile(r"[。！？]+")
_QUOTED_TERMINATOR = re.compile(r"[。！？!?][」』｣]")
_PARTICLES = frozenset("と って など なんて が を の に は も や で へ から という".split())
_SENTENCE_INITIAL_CONNECTIVES = ("でも", "では", "で、", "もし", "とはいえ", "というのも")


def find_boundaries(text: str) -> list[int]:
    """Return the offsets in `text` at which a sentence ends, in ascending order."""
    bracket_ranges = _find_bracket_ranges(text)
    boundaries = []
    start = 0
    for candidate in sorted(_find_candidates(text)):
        if candidate <= start or _is_inside_brackets(candidate, bracket_ranges):
            continue
        if _LIST_NUMBER.fullmatch(text, start, candidate - 1):
            continue
        end = skip_trailing_marks(text, candidate)
        before = text[max(start, candidate - _CONTEXT_LENGTH) : candidate]
        after = text[end : end + _CONTEXT_LENGTH]
        if not _continues_sentence(before, after):
            boundaries.append(end)
            start = end
    return boundaries


def _find_candidates(text: str) -> set[int]:
    """Return the offset after each mark that may end a sentence."""
    has_period = any(period in text for period in ".．｡")
    masked_text = _FULL_STOP_VARIANT.sub("。", text) if has_period else text
    masked_text = _MASKED_PUNCTUATION.sub("・", masked_text)
    candidates = set(propose_boundaries(masked_text, "ja"))
    # sentencex misses a terminator before a digit, a lowercase Latin letter or a closing bracket.
    candidates.update(match.end() for match in _TERMINATOR.finditer(masked_text))
    candidates.update(match.end() for match in _QUOTED_TERMINATOR.finditer(text))
    for match in _INFORMAL_TERMINATOR.finditer(text):
        if end := _find_informal_end(text, match):
            candidates.add(end)
    return candidates


def _find_bracket_ranges(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) of the outermost bracket pairs. An unclosed bracket encloses nothing."""
    ranges: list[tuple[int, int]] = []
    open_offsets = []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in _OPENING_BRACKETS:
            open_offsets.append(bracket.start())
        elif open_offsets:
            start = open_offsets.pop()
            if bracket.start() - start < _MAX_QUOTATION_LENGTH:
                while ranges and ranges[-1][0] > start:
                    ranges.pop()
                ranges.append((start, bracket.end()))
    return ranges


def _is_inside_brackets(offset: int, bracket_ranges: list[tuple[int, int]]) -> bool:
    preceding_count = bisect_right(bracket_ranges, (offset, 0))
    if not preceding_count:
        return False
    _, end = bracket_ranges[preceding_count - 1]
    return offset < end


def _find_informal_end(text: str, match: re.Match[str]) -> int | None:
    """Return the end of an emoji, an emoticon or (笑) that ends a sentence, because it follows a final predicate."""
    laughter = _LAUGHTER.match(text, match.end())
    assert laughter
    end = skip_trailing_marks(text, laughter.end())
    if end == match.end():
        return None
    last = analyze_morphemes(text[max(match.start() - _CONTEXT_LENGTH, 0) : match.start()])[-1]
    is_predicate = last.part_of_speech in ("助動詞", "形容詞", "動詞", "感動詞") or last.detail == "終助詞"
    return end if is_predicate and last.surface not in ("な", "で", "に") else None


def _continues_sentence(before: str, after: str) -> bool:
    """Return whether the terminator that ends `before` is inside a name such as Yahoo!, or precedes a particle."""
    if re.search(r"[A-Za-zＡ-Ｚａ-ｚ][!！]$", before) and re.match(r"\s?[ァ-ヶA-Z]|[一-鿿]", after):
        return True
    if not re.match(r"[ぁ-ん、,]", after):
        return False
    first, *following = analyze_morphemes(after)
    if first.surface in "、,":
        return True
    if first.surface not in _PARTICLES or after.startswith(_SENTENCE_INITIAL_CONNECTIVES):
        return False
    if before[-1] not in "。．｡.":
        return True
    # After a full stop, the particle must attach to a noun, and が、 may start a sentence.
    preceding = analyze_morphemes(before[:-1])
    if not preceding or not following:
        return False
    return preceding[-1].part_of_speech in ("名詞", "接尾辞") and following[0].surface != "、"
