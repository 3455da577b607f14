"""Fit the checker's calibration weights on summary-level labels."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize

L2_PENALTY = 0.0002
LOGSUMEXP_TEMPERATURE = 0.3
"""A summary's logit is that of its worst claim. The loss smooths that maximum with this temperature."""
MIN_GROUP_SIZE = 20
"""A (set, label) group with fewer summaries has less total weight, so that a few rows cannot determine the fit."""
QUANTITY_MARGIN = 1.0
"""The weight of `unsupported_quantity` exceeds the bias by at least this."""
_INITIAL_PARAMETER = 0.1
_DECIMALS = 3


def fit_calibration(
    claim_features: pd.DataFrame, feature_names: Sequence[str], max_false_positive_rates: Mapping[str, float]
) -> dict[str, float]:
    """Return the bias and a non-negative weight for each of `feature_names`.

    `claim_features` has one row per claim, with the columns `set`, `summary`, `faithful` and the features. Each set,
    and each label in it, has equal weight in the loss. The bias is then set to the lowest value at which no set in
    `max_false_positive_rates` has a larger share of its faithful summaries flagged. `feature_names` must include
    `unsupported_quantity`, whose weight always outweighs the bias.
    """
    summary_indices = claim_features.groupby(["set", "summary"]).ngroup().to_numpy()  # (claims,)
    summaries = claim_features.groupby(["set", "summary"], as_index=False).faithful.first()
    group_sizes = summaries.groupby(["set", "faithful"]).summary.transform("size")
    sample_weights = 1 / group_sizes.clip(lower=MIN_GROUP_SIZE).to_numpy()  # (summaries,)
    label_signs = np.where(summaries.faithful, 1, -1)
    features = claim_features.reindex(columns=list(feature_names)).fillna(0).to_numpy()  # (claims, features)

    def compute_max_error_logits(error_logits: np.ndarray) -> np.ndarray:
        max_logits = np.full(len(summaries), -np.inf)
        np.maximum.at(max_logits, summary_indices, error_logits)
        return max_logits

    def compute_loss(parameters: np.ndarray) -> float:
        bias = parameters[0]
        weights = parameters[1:]
        error_logits = features @ weights
        max_logits = compute_max_error_logits(error_logits)
        exponentials = np.exp((error_logits - max_logits[summary_indices]) / LOGSUMEXP_TEMPERATURE)
        summary_logits = bias - max_logits - LOGSUMEXP_TEMPERATURE * np.log(np.bincount(summary_indices, exponentials))
        losses = np.logaddexp(0, -label_signs * summary_logits)
        return np.average(losses, weights=sample_weights) + L2_PENALTY * (weights**2).sum()

    bounds = [(None, None), *((0, None) for _ in feature_names)]
    parameters = minimize(compute_loss, np.full(len(bounds), _INITIAL_PARAMETER), bounds=bounds).x

    # The lowest bias at which each summary is supported. No bias supports one with an unsupported quantity.
    has_unsupported_quantity = np.bincount(summary_indices, claim_features.unsupported_quantity) > 0
    required_biases = np.where(has_unsupported_quantity, np.inf, compute_max_error_logits(features @ parameters[1:]))
    set_biases = []
    for set_name, rate in max_false_positive_rates.items():
        is_faithful_in_set = (summaries["set"] == set_name) & summaries.faithful
        set_biases.append(np.quantile(required_biases[is_faithful_in_set], 1 - rate, method="higher"))
    if set_biases and np.isfinite(max(set_biases)):
        parameters[0] = max(set_biases)
    quantity_index = 1 + feature_names.index("unsupported_quantity")
    parameters[quantity_index] = max(parameters[quantity_index], parameters[0] + QUANTITY_MARGIN)
    return dict(zip(("bias", *feature_names), parameters.round(_DECIMALS).tolist(), strict=True))
