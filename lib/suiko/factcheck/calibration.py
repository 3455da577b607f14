"""How a claim's features become a score. The weights are fitted on whole summaries, and stored with the verifier."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from suiko.models.registry import SHIPPED, describe

if TYPE_CHECKING:
    import pandas as pd

SUPPORTED = 0.5
IN_ANY_LANGUAGE = ("doubt", "worst_word", "stray_quantity")
FEATURES = (*IN_ANY_LANGUAGE, "stray_name", "swapped_roles", "stray_words", "stray_bigrams", "new_links", "spliced")
_SHRINKAGE = 0.0002
_SOFTNESS = 0.3
_QUANTITY_MARGIN = 1.0
_ENOUGH = 20
"""A set's verdict with fewer summaries than this counts for less, or two of them could decide a weight."""

type Weights = Mapping[str, float]


def weights_of(verifier: Path, *, translated: bool = False) -> Weights:
    """A verifier that was trained without labelled summaries has none of its own, and takes the shipped one's."""
    stored = describe(verifier).get("calibration") or describe(SHIPPED / verifier.name)["calibration"]
    return stored["translated" if translated else "same language"]


def claim_score(features: Mapping[str, float], weights: Weights) -> float:
    against = sum(weight * features.get(name, 0) for name, weight in weights.items() if name in FEATURES)
    return 1 / (1 + math.exp(against - weights["bias"]))


def fit(claims: pd.DataFrame, names: Sequence[str], max_false_positive_rates: Mapping[str, float]) -> dict[str, float]:
    """Fit the bias and the weights of the features `names` on summary labels.

    `claims` has `set`, `summary`, `faithful` and the features. Each set, and each label in it, has equal weight. The
    bias is then set to the lowest value at which no set in `max_false_positive_rates` has a larger share of its
    faithful summaries flagged. A quantity that the source lacks always outweighs the bias.
    """
    import numpy as np
    from scipy.optimize import minimize

    owner = claims.groupby(["set", "summary"]).ngroup().to_numpy()
    summaries = claims.groupby(["set", "summary"], as_index=False).faithful.first()
    share = 1 / summaries.groupby(["set", "faithful"]).summary.transform("size").clip(lower=_ENOUGH).to_numpy()
    sign = np.where(summaries.faithful, 1, -1)
    features = claims.reindex(columns=list(names)).fillna(0).to_numpy()

    def compute_logits(weights: np.ndarray, softness: float) -> np.ndarray:
        against = features @ weights[1:]
        worst = np.full(len(summaries), -np.inf)
        np.maximum.at(worst, owner, against)
        others = np.log(np.bincount(owner, np.exp((against - worst[owner]) / _SOFTNESS)))
        return weights[0] - worst - softness * others

    def compute_loss(weights: np.ndarray) -> float:
        errors = np.logaddexp(0, -sign * compute_logits(weights, _SOFTNESS))
        return np.average(errors, weights=share) + _SHRINKAGE * (weights[1:] ** 2).sum()

    bounds = [(None, None), *[(0, None)] * len(names)]
    weights = minimize(compute_loss, np.full(len(names) + 1, 0.1), bounds=bounds).x
    has_stray_quantity = np.bincount(owner, claims.stray_quantity) > 0
    required_biases = np.where(has_stray_quantity, np.inf, weights[0] - compute_logits(weights, 0))
    quantiles = [
        np.quantile(required_biases[(summaries["set"] == name) & summaries.faithful], 1 - rate, method="higher")
        for name, rate in max_false_positive_rates.items()
    ]
    if np.isfinite(max(quantiles)):
        weights[0] = max(quantiles)
    quantity_index = 1 + names.index("stray_quantity")
    weights[quantity_index] = max(weights[quantity_index], weights[0] + _QUANTITY_MARGIN)
    return dict(zip(("bias", *names), weights.round(3).tolist(), strict=True))
