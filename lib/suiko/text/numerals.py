"""Parse and format Japanese numerals, so that 三千五百, ３５００ and 3,500 are the same input to every model."""

import re
from decimal import Decimal

from suiko.text.aligned_text import AlignedText
from suiko.text.japanese import analyze_morphemes

_KANJI_DIGITS = "〇一二三四五六七八九"
_TO_ASCII_DIGITS = str.maketrans(f"{_KANJI_DIGITS}・", "0123456789.", ",")
_LARGE_UNITS = {"兆": 10**12, "億": 10**8, "万": 10**4}
_SMALL_UNITS = {"千": 1000, "百": 100, "十": 10}
NUMERAL_PATTERN = re.compile(
    rf"(?<![数何幾0-9{_KANJI_DIGITS}十百千])[0-9{_KANJI_DIGITS}十百千]"
    rf"(?:[0-9{_KANJI_DIGITS}十百千万億兆]|,(?=\d{{3}}(?!\d))|(?<=\d)\.(?=\d)"
    rf"|(?<=[{_KANJI_DIGITS}十])・(?=[{_KANJI_DIGITS}])){{0,24}}"
)
_DIGITS_AND_UNIT = re.compile(r"(\d+(?:\.\d+)?)?([十百千万億兆]?)")
_PRESERVED_NUMERAL = re.compile(r"\d{1,4}(\.\d+)*|0\d+")
"""A number below 10,000, a version number or a code with a leading zero."""
_FUSED_COUNTERS = "人日月"
"""Counters that MeCab may put in one morpheme with their numeral, as in 二人."""


def parse_numeral(numeral: str) -> Decimal:
    """Return the value of `numeral`, which may mix digits and kanji."""
    total = Decimal(0)
    group = Decimal(0)  # The value since the last large unit.
    ascii_numeral = numeral.translate(_TO_ASCII_DIGITS).replace("十.", "十0.")
    for digits, unit in _DIGITS_AND_UNIT.findall(ascii_numeral):
        if unit in _SMALL_UNITS:
            group += Decimal(digits or 1) * _SMALL_UNITS[unit]
            continue
        group += Decimal(digits or 0)
        if unit:
            total += group * _LARGE_UNITS[unit]
            group = Decimal(0)
    return total + group


def format_digits(number: Decimal) -> str:
    """Return `number` in digits and large units, as newspapers print it: 1万5000."""
    text = ""
    remainder = number
    for unit, unit_value in _LARGE_UNITS.items():
        count, remainder = divmod(remainder, unit_value)
        if count:
            text += f"{count:f}{unit}"
    if remainder or not text:
        text += f"{remainder.normalize():f}"
    return text


def format_kanji(number: int) -> str:
    """Return `number` in kanji: 一万五千."""
    for unit, unit_value in (_LARGE_UNITS | _SMALL_UNITS).items():
        if number >= unit_value:
            count, remainder = divmod(number, unit_value)
            prefix = "" if count == 1 and unit in _SMALL_UNITS else format_kanji(count)
            suffix = format_kanji(remainder) if remainder else ""
            return prefix + unit + suffix
    return _KANJI_DIGITS[number]


def normalize_numerals(sentence: AlignedText | str) -> AlignedText:
    """Return `sentence` in NFKC, with every numeral rewritten by `format_digits`."""
    if isinstance(sentence, str):
        sentence = AlignedText.from_text(sentence)
    normalized = sentence.normalize_nfkc()
    text = normalized.text
    matches = [match for match in NUMERAL_PATTERN.finditer(text) if not _PRESERVED_NUMERAL.fullmatch(match[0])]
    if not all(map(_starts_with_digit, matches)):
        numeral_starts = _find_numeral_starts(text)
        matches = [match for match in matches if _starts_with_digit(match) or match.start() in numeral_starts]
    replacements = [(match.start(), match.end(), format_digits(parse_numeral(match[0]))) for match in matches]
    return normalized.replace_ranges(replacements)


def _starts_with_digit(match: re.Match[str]) -> bool:
    return match[0][0].isdigit()


def _find_numeral_starts(text: str) -> set[int]:
    """Return the offsets at which MeCab finds a numeral, as opposed to a word such as 九州 or 一部."""
    starts = set()
    end = 0
    for morpheme in analyze_morphemes(text):
        start = text.find(morpheme.surface, end)
        end = start + len(morpheme.surface)
        has_counter = morpheme.surface[-1] in _FUSED_COUNTERS and not morpheme.detail.startswith("固有名詞")
        if morpheme.detail.startswith("数詞") or (has_counter and NUMERAL_PATTERN.fullmatch(morpheme.surface[:-1])):
            starts.add(start)
    return starts
