"""Seeded 95% bootstrap confidence intervals, the sign test and inter-rater agreement."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

_RESAMPLE_COUNT = 1000
_INTERVAL_PERCENTILES = (2.5, 97.5)


class Estimate(NamedTuple):
    """A point estimate with the bounds of its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __format__(self, format_spec: str) -> str:
        return f"{self.value:{format_spec}} ({self.low:{format_spec}} to {self.high:{format_spec}})"


def bootstrap_statistic(
    statistic: Callable[[np.ndarray], float], groups: Iterable[Hashable], seed: int = 0
) -> Estimate:
    """Return `statistic`, a function of row indices, with its interval.

    `groups` has a key for each row. Rows with the same key, such as one article's sentences, are resampled together.
    """
    row_indices_by_group: dict[Hashable, list[int]] = {}
    for row_index, group in enumerate(groups):
        row_indices_by_group.setdefault(group, []).append(row_index)
    if not row_indices_by_group:
        return Estimate(np.nan, np.nan, np.nan)
    clusters = [np.array(row_indices) for row_indices in row_indices_by_group.values()]
    all_row_indices = np.concatenate(clusters)
    generator = np.random.default_rng(seed)

    def resample_row_indices() -> np.ndarray:
        cluster_indices = generator.integers(len(clusters), size=len(clusters))
        if len(all_row_indices) == len(clusters):  # Every cluster is one row.
            return all_row_indices[cluster_indices]
        return np.concatenate([clusters[cluster_index] for cluster_index in cluster_indices])

    replicates = np.array([statistic(resample_row_indices()) for _ in range(_RESAMPLE_COUNT)])
    replicates = replicates[~np.isnan(replicates)]
    low, high = np.percentile(replicates, _INTERVAL_PERCENTILES) if len(replicates) else (np.nan, np.nan)
    return Estimate(float(statistic(all_row_indices)), float(low), float(high))


def bootstrap_mean(values: ArrayLike, seed: int = 0) -> Estimate:
    """Return the mean of `values`, ignoring NaN. For a paired interval, pass the per-row differences."""
    sample = np.asarray(values, dtype=float)
    sample = sample[~np.isnan(sample)]
    # This equals `bootstrap_statistic` with one row per group, without the cost of building the groups.
    if not len(sample):
        return Estimate(np.nan, np.nan, np.nan)
    generator = np.random.default_rng(seed)
    replicates = [sample[generator.integers(len(sample), size=len(sample))].mean() for _ in range(_RESAMPLE_COUNT)]
    low, high = np.percentile(replicates, _INTERVAL_PERCENTILES)
    return Estimate(float(sample.mean()), float(low), float(high))


def bootstrap_group_means(frame: pd.DataFrame, by: str | list[str], column: str, seed: int = 0) -> pd.DataFrame:
    """Return one row per group of `by`, with the mean of `column` and the bounds `low` and `high`."""
    key_columns = by if isinstance(by, list) else [by]
    rows = []
    for keys, group_rows in frame.groupby(key_columns, sort=False):
        rows.append((*keys, *bootstrap_mean(group_rows[column], seed)))
    return pd.DataFrame(rows, columns=[*key_columns, column, "low", "high"])


def bootstrap_auc(labels: ArrayLike, scores: ArrayLike, groups: Iterable[Hashable], seed: int = 0) -> Estimate:
    """Return the ROC AUC: the probability that a row with a true label scores above a row with a false one."""
    label_array = np.asarray(labels, dtype=bool)
    score_array = np.asarray(scores, dtype=float)

    def compute_auc(row_indices: np.ndarray) -> float:
        is_positive = label_array[row_indices]
        positive_count = is_positive.sum()
        pair_count = positive_count * (len(row_indices) - positive_count)
        if not pair_count:
            return np.nan
        positive_rank_sum = stats.rankdata(score_array[row_indices])[is_positive].sum()
        mann_whitney_u = positive_rank_sum - positive_count * (positive_count + 1) / 2
        return mann_whitney_u / pair_count

    return bootstrap_statistic(compute_auc, groups, seed)


def bootstrap_pearson(x: ArrayLike, y: ArrayLike, seed: int = 0) -> Estimate:
    """Return the Pearson correlation of `x` and `y`, over the rows in which neither is NaN."""
    observations = np.array([x, y], dtype=float)  # (2, row)
    observations = observations[:, ~np.isnan(observations).any(axis=0)]

    def compute_correlation(row_indices: np.ndarray) -> float:
        sample = observations[:, row_indices]
        has_variance = np.ptp(sample, axis=1).all()
        return np.corrcoef(sample)[0, 1] if has_variance else np.nan

    return bootstrap_statistic(compute_correlation, range(observations.shape[1]), seed)


def compute_sign_test_p_value(win_count: int, loss_count: int) -> float:
    """Return the two-sided p-value of the sign test. Ties are excluded."""
    trial_count = win_count + loss_count
    return float(stats.binomtest(win_count, trial_count).pvalue) if trial_count else 1.0


def compute_fleiss_kappa(counts: ArrayLike) -> float:
    """Return Fleiss' kappa for `counts` of shape (item, category). Items may have different numbers of raters."""
    table = np.asarray(counts, dtype=float)
    table = table[table.sum(axis=1) > 1]
    if not len(table):
        return np.nan
    rater_counts = table.sum(axis=1)
    observed_agreement = ((table * (table - 1)).sum(axis=1) / (rater_counts * (rater_counts - 1))).mean()
    expected_agreement = ((table.sum(axis=0) / rater_counts.sum()) ** 2).sum()
    if expected_agreement >= 1:
        return np.nan
    return float((observed_agreement - expected_agreement) / (1 - expected_agreement))
