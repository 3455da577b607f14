"""The experiment of notebook 06: train and evaluate the rewriters at each pair threshold."""

from collections.abc import Sequence

import pandas as pd

from suiko.metrics.sari import compute_sari
from suiko.study import paper_results
from suiko.study.experiments import generate_summaries, rewrite_pairs
from suiko.study.profiles import PROFILES
from suiko.study.run import Run
from suiko.study.training_stages import train_comparison_rewriter
from suiko.summarization.summarizer import PAPER_REWRITER_MODEL_NAMES

_DEFAULT_THRESHOLDS = (0.55, 0.75, 0.95, 1.15)
_DEMO_THRESHOLDS = (0.95,)


def resolve_thresholds(run: Run, thresholds: Sequence[float] | None) -> list[float]:
    """Return `thresholds`, or the profile's if it is None, and record them as the parameter's value."""
    default_thresholds = _DEMO_THRESHOLDS if run.is_demo else _DEFAULT_THRESHOLDS
    resolved_thresholds = list(thresholds or default_thresholds)
    run.record_parameter("thresholds", resolved_thresholds)
    return resolved_thresholds


def select_repeated_threshold(thresholds: Sequence[float]) -> float:
    """Return the threshold to train with a second seed: the closest to the one that the paper's pair counts match."""
    return min(thresholds, key=lambda threshold: abs(threshold - PROFILES["paper"].pair_threshold))


def train_sweep_models(run: Run, thresholds: Sequence[float], steps: int, *, include_baseline: bool) -> pd.DataFrame:
    """Train at each threshold, on ROUGE-L pairs, and with a second seed. Return pairs, seed, model, model_directory."""
    settings: list[tuple[float | None, int]] = [(threshold, run.seed) for threshold in dict.fromkeys(thresholds)]
    settings.append((None, run.seed))
    settings.append((select_repeated_threshold(thresholds), run.seed + 1))
    rewriters = ["edits", "seq2seq"] if include_baseline else ["edits"]
    rows = []
    for threshold, seed in settings:
        pairs_label = "ROUGE-L" if threshold is None else str(threshold)
        for rewriter in rewriters:
            directory = train_comparison_rewriter(run, PAPER_REWRITER_MODEL_NAMES[rewriter], threshold, steps, seed)
            rows.append((pairs_label, seed, rewriter, directory))
    return pd.DataFrame(rows, columns=["pairs", "seed", "model", "model_directory"])


def evaluate_sweep_models(run: Run, models: pd.DataFrame, dataset: pd.DataFrame) -> pd.DataFrame:
    """Return row, pairs, seed, model, measure and value, on `dataset`'s articles and on the pairs of half of them."""
    pair_dataset = dataset.head(len(dataset) // 2 + 1)
    frames = []
    for pairs_label, seed, rewriter, model_directory in models.itertuples(index=False):
        summaries = generate_summaries(run, dataset, "lead3", rewriter, rewriter_directory=model_directory)
        pairs = rewrite_pairs(run, pair_dataset, paper_results.PAIR_THRESHOLD, model_directory)
        sari_scores = [compute_sari([row.source], [row.output], [[row.target]])["SARI"] for row in pairs.itertuples()]
        values_by_measure = {
            "lead-3 ROUGE-1": summaries["ROUGE-1"],
            "pair SARI, by sentence": sari_scores,
            "% unchanged": 100 * (pairs.source == pairs.output),
        }
        for measure, values in values_by_measure.items():
            columns = {"pairs": pairs_label, "seed": seed, "model": rewriter, "measure": measure, "value": values}
            frames.append(pd.DataFrame(columns))
    return pd.concat(frames).reset_index(names="row")


def load_sweep_table(run: Run) -> pd.DataFrame | None:
    """Return the table `threshold_sweep`, or None if notebook 06 has not exported it."""
    path = run.output_directory / "tables" / "threshold_sweep.csv"
    return pd.read_csv(path, dtype={"pairs": str}) if path.exists() else None
