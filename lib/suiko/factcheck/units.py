"""The spellings of units. In each group "a/b/c" the first is canonical, and is Pint's name if it is convertible."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pint

_CURRENCIES = (
    "dollar/$/us$/usd/dollars/ドル pound_sterling/£/gbp/ポンド euro/€/eur/euros/ユーロ yen/¥/jpy/円 won/ウォン yuan/元"
)
_COUNTERS = "%/percent/per_cent/パーセント ポイント 倍 歳/才 人/名 台 棟 隻 機 件 社 世帯 階 冊 度/°c/°/degrees"
_MEASURES = """
    year/years/年/年間 month/months/か月/カ月/ヶ月/ケ月/ヵ月/箇月 week/weeks/週/週間 day/days/日/日間
    hour/hours/hrs/時間 minute/minutes/mins/分/分間 seconds/秒 meter/meters/metre/metres/メートル
    kilometer/km/kilometers/kilometre/kilometres/キロメートル cm/centimetres/centimeters/センチ/センチメートル
    mm/millimetres/millimeters/ミリ/ミリメートル mile/miles/マイル foot/feet/ft/フィート inch/inches/インチ
    kg/kilograms/キログラム gram/g/grams/グラム tonne/tonnes/トン lb/lbs liter/liters/litre/litres/リットル
    hectare/hectares/ha/ヘクタール acre/acres gigabyte/gb/gigabytes terabyte/tb megabyte/mb
"""
UNIT_BY_SPELLING = {
    spelling.replace("_", " "): group.split("/")[0]
    for group in f"{_CURRENCIES} {_COUNTERS} {_MEASURES}".split()
    for spelling in group.split("/")
}
UNIT_PATTERN = "|".join(map(re.escape, sorted(UNIT_BY_SPELLING, key=len, reverse=True)))
CURRENCY_PATTERN = r"us\$|[$£€¥]|\b(?:usd|gbp|eur|jpy)"
_CONVERTIBLE_UNITS = frozenset(group.split("/")[0] for group in _MEASURES.split())


@cache
def get_conversion_factor(source_unit: str, target_unit: str) -> float | None:
    """Return the number of `target_unit` in one `source_unit`, or None if they are not convertible."""
    if source_unit not in _CONVERTIBLE_UNITS or target_unit not in _CONVERTIBLE_UNITS:
        return None
    quantity = _load_unit_registry().Quantity(1, source_unit)
    return quantity.to(target_unit).magnitude if quantity.is_compatible_with(target_unit) else None


@cache
def _load_unit_registry() -> pint.UnitRegistry:
    import pint

    return pint.UnitRegistry()
