"""Step 4: parse the amounts, dates and clock times of an English or Japanese text into values."""

import re
from typing import NamedTuple, override

from text_to_num import Token, find_numbers

from suiko.factcheck.quantity_patterns import (
    FRACTION_WORD_PATTERN,
    MINUTES_PER_HOUR,
    NOON_MINUTES,
    QUANTITY_PATTERNS,
    SCALE_BY_WORD,
    QuantityValue,
    parse_fraction_word,
)
from suiko.text.aligned_text import AlignedText
from suiko.text.language import Language
from suiko.text.numerals import parse_numeral

_PREFIX_AND_SUFFIX_BY_HEDGE = {
    "over": (r"over|more than|at least|above|exceed\w*|upwards of", r"以上|を?超|余|あまり|強|を上回|\+| or more"),
    "under": (r"under|less than|fewer than|below|up to|within|at most", r"以下|未満|以内|弱|足らず|を下回"),
    "about": (
        r"about|around|nearly|almost|some|roughly|approximately|close to|estimated|~|約|およそ|ほぼ",
        r"近く|ほど|前後|程度|ごろ|頃|台",
    ),
    "between": (r"between|between \S+ and", r"の間"),
}
_MAX_HEDGE_PREFIX_LENGTH = 24
_MAX_LOOSE_COUNT = 10
_RANGE_SEPARATOR_PATTERN = re.compile(r" ?(?:[-–—~〜]|to|and|or|から) ?")
_RANGE_SCALES = (1e3, 1e4, 1e6, 1e8, 1e9, 1e12)
_QUANTITY_HINT_PATTERN = re.compile(r"[\d半午]|noon|midday|\b[JFMASOND]")
"""A fast filter: text without a match is not searched for `QUANTITY_PATTERNS`."""
_NUMBER_TOKEN_PATTERN = re.compile(r"[A-Za-z]+(?:-(?:one|two|three|four|five|six|seven|eight|nine)\b)?|\S")
_MASK_CHARACTER = "#"


class Quantity(NamedTuple):
    """A span of text that expresses an amount, a date or a clock time."""

    start: int
    end: int
    text: str
    values: tuple[QuantityValue, ...]
    """Its possible interpretations, the primary one first: 5m may be meters or millions, and 3時 a.m. or p.m."""
    hedge: str = ""
    """One of "over", "under", "about" and "between", or "loose" for a small count or ordinal that may be inferred."""
    precision: float = 0.0
    """The rounding error that a scale word allows: half a unit of the last digit."""

    def add_values(self, *values: QuantityValue) -> Quantity:
        """Return a copy with `values` as further interpretations."""
        return self._replace(values=(*self.values, *values))


class _NumberToken(Token):
    """A regex match as a token of text_to_num."""

    def __init__(self, match: re.Match[str]) -> None:
        self.match = match

    @override
    def text(self) -> str:
        return self.match[0]

    @override
    def not_a_number_part(self) -> bool:
        """Leave a scale word after digits, as in "2.5 million", to the amount pattern."""
        if self.match[0].lower() not in SCALE_BY_WORD:
            return False
        preceding_text = self.match.string[: self.match.start()].rstrip()
        return bool(preceding_text) and preceding_text[-1].isdigit()


def parse_quantities(text: str, language: Language) -> list[Quantity]:
    """Return the quantities of `text` in order. `text` must be normalized with `normalize_for_models`."""
    quantities = []
    for match in FRACTION_WORD_PATTERN.finditer(text):
        hedge = "about" if match["numerator"] else "loose"
        quantities.append(Quantity(match.start(), match.end(), match[0], (parse_fraction_word(match),), hedge))
    aligned_text = AlignedText.from_text(text).replace_matches(FRACTION_WORD_PATTERN, _MASK_CHARACTER)
    if language == "en":
        aligned_text = _convert_number_words(aligned_text)
    if _QUANTITY_HINT_PATTERN.search(aligned_text.text):
        quantities += _match_quantity_patterns(aligned_text)
    quantities.sort()
    for index in range(len(quantities) - 1):
        lower = quantities[index]
        upper = quantities[index + 1]
        if _RANGE_SEPARATOR_PATTERN.fullmatch(text, lower.end, upper.start):
            quantities[index], quantities[index + 1] = _complete_range(lower, upper)
    return quantities


def _convert_number_words(aligned_text: AlignedText) -> AlignedText:
    """Replace English number words with digits."""
    tokens = [_NumberToken(match) for match in _NUMBER_TOKEN_PATTERN.finditer(aligned_text.text)]
    return aligned_text.replace_ranges(
        (tokens[number.start].match.start(), tokens[number.end - 1].match.end(), number.text)
        for number in find_numbers(tokens, "en", 0)
    )


def _match_quantity_patterns(aligned_text: AlignedText) -> list[Quantity]:
    quantities = []
    masked_text = aligned_text.text
    for pattern, parse_values in QUANTITY_PATTERNS:
        for match in pattern.finditer(masked_text):
            span = aligned_text.get_span(match.start(), match.end())
            hedge = _classify_hedge(match, span.text)
            quantities.append(Quantity(*span, tuple(parse_values(match)), hedge, _compute_precision(match)))
        masked_text = pattern.sub(lambda match: _MASK_CHARACTER * len(match[0]), masked_text)
    return quantities


def _classify_hedge(match: re.Match[str], original_text: str) -> str:
    """Return the `Quantity.hedge` of `match`. `original_text` is its text before number words became digits."""
    prefix_start = max(match.start() - _MAX_HEDGE_PREFIX_LENGTH, 0)
    prefix = match.string[prefix_start : match.start()].lower()
    suffix = match.string[match.end() :]
    if "number" in match.groupdict() and _is_loose_amount(match, original_text, prefix, suffix):
        return "loose"
    for hedge, (prefix_pattern, suffix_pattern) in _PREFIX_AND_SUFFIX_BY_HEDGE.items():
        if re.search(rf"(?<![a-z])(?:{prefix_pattern}) ?$", prefix) or re.match(suffix_pattern, suffix):
            return hedge
    return ""


def _is_loose_amount(match: re.Match[str], original_text: str, prefix: str, suffix: str) -> bool:
    """Return whether the amount is in a name such as "COVID-19", an ordinal word, or a small count with no unit."""
    is_spelled_out = not original_text[0].isdigit()
    if re.search(r"[a-z]-?$|第$", prefix) or (match["ordinal"] and is_spelled_out):
        return True
    if match["unit"] or match["currency"] or match["scale"] or match["minus"]:
        return False
    is_small = float(parse_numeral(match["number"])) <= _MAX_LOOSE_COUNT
    return match["number"] == "1" or (is_small and (is_spelled_out or suffix.startswith("つ")))


def _compute_precision(match: re.Match[str]) -> float:
    groups = match.groupdict()
    number = groups.get("number", "")
    if scale_word := groups.get("scale"):
        scale = float(SCALE_BY_WORD[scale_word.lower()])
    elif number.endswith(("万", "億", "兆")):
        scale = float(parse_numeral("1" + number[-1]))
    else:
        return 0.0
    _, _, decimals = number.partition(".")
    return scale / 10 ** len(decimals) / 2


def _complete_range(lower: Quantity, upper: Quantity) -> tuple[Quantity, Quantity]:
    """Give each end of a range what only the other states: the scale in "5-6 thousand", or the month in "3-5 May"."""
    lower_unit, lower_amount = lower.values[0]
    upper_unit, upper_amount = upper.values[0]
    if isinstance(lower_amount, tuple):
        if not isinstance(upper_amount, tuple):
            year, month, _ = lower_amount
            upper = upper.add_values(QuantityValue("date", (year, month, int(upper_amount))))
    elif isinstance(upper_amount, tuple):
        year, month, _ = upper_amount
        lower = lower.add_values(QuantityValue("date", (year, month, int(lower_amount))))
    elif upper_unit == "clock" and lower_unit != "clock":
        minutes = MINUTES_PER_HOUR * lower_amount
        lower = lower._replace(values=(QuantityValue("clock", minutes), QuantityValue("clock", minutes + NOON_MINUTES)))
    elif upper.precision and lower_amount > 0:
        scale = max((scale for scale in _RANGE_SCALES if lower_amount * scale <= upper_amount), default=1)
        lower = lower._replace(values=(QuantityValue(lower_unit or upper_unit, lower_amount * scale), *lower.values))
    return lower, upper
