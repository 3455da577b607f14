"""Match the quantities of a claim with those of its source, by value."""

import math
from collections.abc import Sequence
from itertools import combinations, product

from suiko.factcheck.quantities import Quantity
from suiko.factcheck.quantity_patterns import Date, QuantityValue
from suiko.factcheck.units import get_conversion_factor

_APPROXIMATION_TOLERANCE = 0.1
_CONVERSION_TOLERANCE = 0.03
_EXACT_TOLERANCE = 1e-6
_MAX_BOUND_RATIO = 1.5
_RATIO_RANGE_BY_HEDGE = {"over": (1, _MAX_BOUND_RATIO), "under": (1 / _MAX_BOUND_RATIO, 1)}
"""The range of stated amount / claimed amount that a hedge allows. Other hedges allow `_APPROXIMATE_RATIO_RANGE`."""
_APPROXIMATE_RATIO_RANGE = (1 - _APPROXIMATION_TOLERANCE, 1 + _APPROXIMATION_TOLERANCE)


def find_matching_quantity(claimed: Quantity, source_quantities: Sequence[Quantity]) -> str | None:
    """Return the spelling of `claimed` for the verifier, or None if none of `source_quantities` matches its value.

    An exact match takes precedence over one that needs the claim's hedge.
    """
    source_dates = [amount for stated in source_quantities for _, amount in stated.values if isinstance(amount, tuple)]
    hedges = ["", claimed.hedge] if claimed.hedge else [""]
    for hedge, stated in product(hedges, source_quantities):
        for claimed_value, stated_value in product(claimed.values, stated.values):
            if _is_matching_value(claimed_value, stated_value, hedge, claimed.precision, source_dates):
                return stated.text if _can_respell(claimed, claimed_value, stated, stated_value) else claimed.text
    return None


def is_difference(claimed: Quantity, source_quantities: Sequence[Quantity]) -> bool:
    """Return whether `claimed` is the difference of two amounts in its unit, as "7 fewer" is for 45 and 38."""
    claimed_unit, difference = claimed.values[0]
    if not isinstance(difference, float):
        return False
    primary_values = [stated.values[0] for stated in source_quantities]
    amounts = [amount for unit, amount in primary_values if unit == claimed_unit and isinstance(amount, float)]
    return any(math.isclose(abs(difference), abs(first - second)) for first, second in combinations(amounts, 2))


def _is_matching_value(
    claimed: QuantityValue, stated: QuantityValue, hedge: str, precision: float, source_dates: list[Date]
) -> bool:
    if isinstance(claimed.amount, tuple) and isinstance(stated.amount, tuple):
        return _is_matching_date(claimed.amount, stated.amount, source_dates)
    if isinstance(claimed.amount, tuple) or isinstance(stated.amount, tuple):
        return False
    if claimed.unit != stated.unit and "clock" in (claimed.unit, stated.unit):
        return False
    stated_amount = stated.amount
    magnitude = abs(claimed.amount)
    if claimed.unit and stated.unit and claimed.unit != stated.unit:
        conversion_factor = get_conversion_factor(stated.unit, claimed.unit)
        if not conversion_factor:
            return False
        stated_amount *= conversion_factor
        precision = max(precision, _CONVERSION_TOLERANCE * magnitude)
    if hedge and claimed.unit == stated.unit != "clock":
        min_ratio, max_ratio = _RATIO_RANGE_BY_HEDGE.get(hedge, _APPROXIMATE_RATIO_RANGE)
        sign = math.copysign(1, claimed.amount)
        return min_ratio * magnitude <= sign * stated_amount <= max_ratio * magnitude
    return math.isclose(claimed.amount, stated_amount, rel_tol=_EXACT_TOLERANCE, abs_tol=precision)


def _is_matching_date(claimed: Date, stated: Date, source_dates: list[Date]) -> bool:
    """Return whether `stated` has every field of `claimed`.

    A source states the year or the month once and then omits it, so any of `source_dates` may supply a missing field
    other than the claim's finest one.
    """
    field_indices = [index for index, field in enumerate(claimed) if field is not None]
    finest_index = field_indices[-1]
    if claimed[finest_index] != stated[finest_index]:
        return False
    for index in field_indices:
        is_implied = stated[index] is None and any(date[index] == claimed[index] for date in source_dates)
        if claimed[index] != stated[index] and not is_implied:
            return False
    return True


def _can_respell(
    claimed: Quantity, claimed_value: QuantityValue, stated: Quantity, stated_value: QuantityValue
) -> bool:
    """Return whether the text of `stated` can replace that of `claimed` without changing the claim's meaning.

    With the source's spelling of a value, the verifier only has to check what the value refers to.
    """
    if claimed.hedge not in ("", "about") or stated.hedge == "loose":
        return False
    if isinstance(claimed_value.amount, tuple) and isinstance(stated_value.amount, tuple):
        are_primarily_dates = claimed_value.unit == claimed.values[0].unit == stated.values[0].unit
        claimed_fields = [field is not None for field in claimed_value.amount]
        stated_fields = [field is not None for field in stated_value.amount]
        return are_primarily_dates and claimed_fields == stated_fields
    has_same_sign = _is_negative(claimed) == _is_negative(stated)
    return bool(claimed_value.unit) == bool(stated_value.unit) and has_same_sign


def _is_negative(quantity: Quantity) -> bool:
    amount = quantity.values[0].amount
    return not isinstance(amount, tuple) and amount < 0
