"""The written forms of amounts, dates and clock times, each with a function that parses its match into values."""

import re
from collections.abc import Callable
from typing import NamedTuple

from suiko.factcheck.units import CURRENCY_PATTERN, UNIT_BY_SPELLING, UNIT_PATTERN
from suiko.text.numerals import parse_numeral

type Date = tuple[int | None, int | None, int | None]
"""(year, month, day), with None for an unstated field."""


class QuantityValue(NamedTuple):
    """One interpretation of a quantity."""

    unit: str | None
    amount: float | Date
    """Minutes after midnight for the unit "clock", and a `Date` for the unit "date"."""


MINUTES_PER_HOUR = 60
NOON_MINUTES = 12 * MINUTES_PER_HOUR
SCALE_BY_WORD = {
    "hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9,
    "trillion": 1e12, "dozen": 12,
}  # fmt: skip
_MONTH_ABBREVIATIONS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_YEAR_OFFSET_BY_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867}
_NUMERATOR_BY_WORD = {"two": 2, "three": 3, "four": 4}
_DENOMINATOR_BY_WORD = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_DECREASE_PATTERN = re.compile(
    r"(?i)fell|fall|down|drop|declin|decreas|loss|lost|shr[aiu]nk|cut|negative|減|下落|低下|赤字|損失|下が"
)
_DECREASE_LOOKBEHIND_LENGTH = 25
_DECREASE_LOOKAHEAD_LENGTH = 6

_MONTH_NAME = r"""\b(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    |sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b"""
_MONTH = rf"{_MONTH_NAME}\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![.,:]\d|%)"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_JAPANESE_MONTH_AND_DAY = r"(?:(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?)?"
_AMOUNT = rf"""
    (?P<minus>(?:マイナス|氷点下|零下|minus\ |[▲△]|(?<![\w)%.])[-−](?!\ )|(?<=[はが])[-−]))?
    (?:(?P<currency>{CURRENCY_PATTERN})\ ?)?
    (?P<number>\d{{1,15}}(?:,\d{{3}}(?!\d))*(?:\.\d+)?(?:[万億兆千](?:\d{{1,4}}[万億千]?)*)?)
    (?P<ordinal>(?:st|nd|rd|th)\b)?
    (?:\ ?(?P<scale>{"|".join(SCALE_BY_WORD)})(?![a-z]))?
    (?:[\ -]?(?P<unit>{UNIT_PATTERN})(?![a-z]))?
    (?P<half>半)?
    (?P<below_zero>\ below\ zero)?
"""
FRACTION_WORD_PATTERN = re.compile(
    rf"(?i)\b(?:(?:an?|one|(?P<numerator>{'|'.join(_NUMERATOR_BY_WORD)}))[ -]"
    rf"(?P<denominator>{'|'.join(_DENOMINATOR_BY_WORD)})s?|half)\b|半[分数額減]"
)


def parse_fraction_word(match: re.Match[str]) -> QuantityValue:
    """Return the percentage for a match of `FRACTION_WORD_PATTERN`."""
    numerator = _NUMERATOR_BY_WORD.get((match["numerator"] or "").lower(), 1)
    denominator = _DENOMINATOR_BY_WORD[(match["denominator"] or "half").lower()]
    return _make_percentage(numerator, denominator)


def _make_percentage(numerator: int, denominator: int) -> QuantityValue:
    return QuantityValue("%", 100 * numerator / max(denominator, 1))


def _parse_date(match: re.Match[str]) -> list[QuantityValue]:
    groups = match.groupdict()
    year = None
    if year_text := groups.get("year"):
        year = 1 if year_text == "元" else int(year_text)
        year += _YEAR_OFFSET_BY_ERA.get(groups.get("era", ""), 0)
    month = None
    if month_text := groups.get("month"):
        month = int(month_text) if month_text.isdigit() else _MONTH_ABBREVIATIONS.index(month_text[:3].lower()) + 1
    day = int(groups["day"]) if groups.get("day") else None
    return [QuantityValue("date", (year, month, day))]


def _parse_slash_expression(match: re.Match[str]) -> list[QuantityValue]:
    """Return the values of "3/4": month/day, day/month and, without a year, a fraction."""
    first = int(match["first"])
    second = int(match["second"])
    year = int(match["year"]) if match["year"] else None
    values = [QuantityValue("date", (year, first, second)), QuantityValue("date", (year, second, first))]
    if second and not year:
        values.append(_make_percentage(first, second))
    return values


def _parse_clock_time(match: re.Match[str]) -> list[QuantityValue]:
    hour = int(match["hour"])
    minute_text = match["minute"] or "0"
    minute = 30 if minute_text == "半" else int(minute_text.rstrip("分"))
    period = (match["period"] or "").lower()
    if period.startswith(("p", "午後", "夕", "夜")):
        possible_hours = [hour % 12 + 12]
    elif period.startswith(("a", "午前", "朝", "未明")):
        possible_hours = [hour % 12]
    else:
        possible_hours = [hour, hour + 12] if hour < 12 else [hour]
    return [QuantityValue("clock", MINUTES_PER_HOUR * possible_hour + minute) for possible_hour in possible_hours]


def _parse_noon(match: re.Match[str]) -> list[QuantityValue]:
    return [QuantityValue("clock", NOON_MINUTES)]


def _parse_japanese_fraction(match: re.Match[str]) -> list[QuantityValue]:
    return [_make_percentage(int(match["numerator"]), int(match["denominator"]))]


def _parse_japanese_ratio(match: re.Match[str]) -> list[QuantityValue]:
    """Return the percentage for a ratio such as 3割5分2厘, which is 35.2%."""
    percentage = 10 * float(match["tens"]) + int(match["ones"] or 0) + int(match["tenths"] or 0) / 10
    return [QuantityValue("%", percentage)]


def _parse_half_period(match: re.Match[str]) -> list[QuantityValue]:
    unit = {"年": "year", "月": "month", "日": "day"}[match["period"]]
    return [QuantityValue(unit, 0.5)]


def _parse_amount(match: re.Match[str]) -> list[QuantityValue]:
    """Return the amount, followed by its alternative interpretations."""
    number = float(parse_numeral(match["number"]))
    if match["half"]:
        number += 0.5
    if match["minus"] or match["below_zero"]:
        number = -number
    scale_word = (match["scale"] or "").lower()
    amount = number * SCALE_BY_WORD.get(scale_word, 1)
    unit = UNIT_BY_SPELLING.get((match["currency"] or match["unit"] or "").lower())
    values = [QuantityValue(unit, amount)]
    if scale_word == "m" and not unit:
        values.append(QuantityValue("meter", number))
    if re.fullmatch(_YEAR, match[0]):
        values.append(QuantityValue("date", (int(number), None, None)))
    if match["ordinal"] or match["unit"] == "日":
        values.append(QuantityValue("date", (None, None, int(number))))
    context_start = max(match.start() - _DECREASE_LOOKBEHIND_LENGTH, 0)
    if _DECREASE_PATTERN.search(match.string[context_start : match.end() + _DECREASE_LOOKAHEAD_LENGTH]):
        values.append(QuantityValue(unit, -amount))
    return values


type ValueParser = Callable[[re.Match[str]], list[QuantityValue]]

_FORMS: list[tuple[str, ValueParser]] = [
    # 2019-05-01, 5/1/2019
    (rf"{_YEAR}[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?!\d)", _parse_date),
    (r"(?<![\d/.])(?P<first>\d\d?)/(?P<second>\d\d?)(?:/(?P<year>\d{4}))?(?![\d/])", _parse_slash_expression),
    # May 1, 2019; 1st of May; May 2019; a capitalized month name that does not start a longer name
    (rf"{_MONTH}\ {_DAY}(?:,?\ {_YEAR})?", _parse_date),
    (rf"\b{_DAY}\ (?:of\ )?{_MONTH}(?:,?\ {_YEAR})?", _parse_date),
    (rf"{_MONTH},?\ (?:of\ )?{_YEAR}", _parse_date),
    (rf"(?:(?<=[a-z,]\ )|(?<=\()|^(?!may))(?-i:(?=[A-Z])){_MONTH_NAME}(?!\ (?-i:[A-Z]))", _parse_date),
    # 令和元年5月1日, 2019年5月, 5月1日
    (rf"(?P<era>{'|'.join(_YEAR_OFFSET_BY_ERA)})(?P<year>\d\d?|元)年{_JAPANESE_MONTH_AND_DAY}", _parse_date),
    (rf"(?<!\d){_YEAR}年(?![間前後]){_JAPANESE_MONTH_AND_DAY}", _parse_date),
    (r"(?<!\d)(?P<month>[01]?\d)月(?:(?P<day>\d\d?)日)?", _parse_date),
    # 午後2時半, 2.30 pm, 14:30, noon
    (r"(?P<period>午前|午後|夕方|夜|朝|未明)?(?<!\d)(?P<hour>\d\d?)時(?!間)(?P<minute>半|\d\d?分)?", _parse_clock_time),
    (r"(?<![\d.:])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?\ ?(?P<period>[ap]\.m\.|[ap]\.?m\b)", _parse_clock_time),
    (r"(?P<period>午前|午後)?(?<![\d.:])(?P<hour>\d\d?):(?P<minute>\d\d)(?!\d)", _parse_clock_time),
    (r"正午|\b(?:noon|midday)\b", _parse_noon),
    # 3分の2, 3割5分, 半年
    (r"(?P<denominator>\d+)分の(?P<numerator>\d+)", _parse_japanese_fraction),
    (r"(?P<tens>\d+(?:\.\d)?)割(?:(?P<ones>\d)分(?:(?P<tenths>\d)厘)?)?", _parse_japanese_ratio),
    (r"(?<![前後上下])半(?P<period>年|月|日)", _parse_half_period),
    (_AMOUNT, _parse_amount),
]
QUANTITY_PATTERNS = [(re.compile(pattern, re.VERBOSE | re.IGNORECASE), parser) for pattern, parser in _FORMS]
"""In order of precedence: a later pattern does not match text that an earlier one has matched."""
