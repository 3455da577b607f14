"""The scale of a table's values, which is stated once, as in "($ millions)" or "単位：百万円"."""

import re

from suiko.factcheck.quantities import Quantity
from suiko.factcheck.quantity_patterns import QuantityValue

_PATTERN_BY_SCALE = {
    1e3: r"thousands?|['’]000s?|[$£€] ?k|(?<![百十])千",
    1e4: r"(?<![百千十])万",
    1e6: r"millions?|[$£€] ?mn?|百万",
    1e8: r"(?<![百千十])億",
    1e9: r"billions?|[$£€] ?bn?|十億",
}
_SCALE_NOTE_PATTERN = re.compile(r"(?i)[(（][^()（）1-9１-９]{1,60}[)）]|\bin \w+s\b|単位[:：]\s*\w+")


def find_table_scales(source: str) -> list[float]:
    """Return every scale that a note in `source` states."""
    notes = " ".join(_SCALE_NOTE_PATTERN.findall(source))
    return [scale for scale, pattern in _PATTERN_BY_SCALE.items() if re.search(rf"(?i)(?:{pattern})(?![a-z])", notes)]


def add_scaled_values(quantity: Quantity, scales: list[float]) -> Quantity:
    """Return `quantity` with another value for each of `scales`, unless it is a date, time, percentage or scaled."""
    unit, amount = quantity.values[0]
    if isinstance(amount, tuple) or unit in ("%", "clock") or quantity.precision:
        return quantity
    return quantity.add_values(*(QuantityValue(unit, amount * scale) for scale in scales))
