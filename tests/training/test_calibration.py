import numpy as np
import pandas as pd
import pytest

from suiko.factcheck.calibration import DECISION_THRESHOLD, compute_claim_score
from suiko.training.calibration import fit_calibration

pytestmark = pytest.mark.quick


def make_claim_features():
    """Return summaries of 1 and of 15 claims. In an unfaithful one, the first claim has a higher logit."""
    generator = np.random.default_rng(0)
    rows = []
    for summary_index in range(1200):
        is_long = summary_index % 2 == 1
        is_faithful = summary_index % 4 < 2
        logits = generator.normal(size=15 if is_long else 1)
        if not is_faithful:
            logits[0] += 3
        rows += [("long" if is_long else "short", summary_index, is_faithful, logit, 0.0) for logit in logits]
    return pd.DataFrame(rows, columns=["set", "summary", "faithful", "non_entailment_logit", "unsupported_quantity"])


def test_fit_calibration_limits_false_positive_rate_on_long_summaries():
    claims = make_claim_features()
    weights = fit_calibration(claims, ["non_entailment_logit", "unsupported_quantity"], {"long": 0.2})
    claims["score"] = [compute_claim_score(row, weights) for row in claims.to_dict("records")]
    is_flagged = claims.groupby(["set", "faithful", "summary"]).score.min() < DECISION_THRESHOLD
    flagged_rates = is_flagged.groupby(["set", "faithful"]).mean()
    assert flagged_rates["long", True] == pytest.approx(0.2, abs=0.01)
    assert flagged_rates["short", False] > 0.7
    assert compute_claim_score({"unsupported_quantity": 1.0}, weights) < DECISION_THRESHOLD
