"""The rule that decides whether a paper's claim is reproduced."""

import math

from suiko.metrics.significance import Estimate

VERDICT_RULE = (
    "A claim names a range of values. It is reproduced if our 95% interval lies within that range, not reproduced if "
    "the interval lies outside it, and inconclusive otherwise. It is not tested without the paper's method or raters."
)
VERDICTS = ("reproduced", "not reproduced", "inconclusive", "not tested")


def decide_verdict(estimate: Estimate | None, lower_bound: float, upper_bound: float) -> str:
    """Compare the confidence interval of `estimate` with the claimed open range, and return one of `VERDICTS`."""
    if estimate is None or math.isnan(estimate.value):
        return "not tested"
    if lower_bound < estimate.low and estimate.high < upper_bound:
        return "reproduced"
    if estimate.high <= lower_bound or estimate.low >= upper_bound:
        return "not reproduced"
    return "inconclusive"
