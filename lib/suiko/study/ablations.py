"""The experiment of notebook 11: change one factor of the edit model at a time, and measure the effect on ROUGE-1."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from suiko.errors import SuikoError
from suiko.metrics.rouge import compute_rouge
from suiko.rewriting.config import KEEP_HEAVY_CLASS_WEIGHTS
from suiko.study.experiments import generate_summaries
from suiko.study.run import Run
from suiko.study.training_stages import train_comparison_rewriter

_CONTROL_THRESHOLD = 0.75
_NUM_BEAMS = 4
_CASED_OVERRIDES = {"do_lower_case": False}
_SWEEP_ARGUMENTS = {"threshold", "steps", "seed"}
"""A run that changes only these has no variant name, so it shares its model with notebook 06."""


class Ablation(NamedTuple):
    """A trained edit model, and how to evaluate it."""

    model_directory: Path
    dataset: pd.DataFrame
    num_beams: int | None = None


def _get_training_factors(seed: int, steps: int) -> dict[str, dict[str, Any]]:
    """Return the arguments of `train_comparison_rewriter` that each factor changes."""
    return {
        "seed": {"seed": seed + 1},
        "pairs to 0.95": {"threshold": 0.95},
        "pairs to 0.55": {"threshold": 0.55},
        "pairs to 0.35": {"threshold": 0.35},
        "whole article": {"config_overrides": {"context": "article", "max_length": 512}},
        "equation 6": {"config_overrides": {"head": "softmax"}},
        "inverse class weights": {"config_overrides": {"class_weights": "inverse_frequency"}},
        "cautious class weights": {"config_overrides": {"class_weights": KEEP_HEAVY_CLASS_WEIGHTS}},
        "a quarter of the examples": {"steps": steps // 4 + 1},
        "twice the examples": {"steps": 2 * steps},
        "bart-large-cnn": {"base_model": "facebook/bart-large-cnn"},
    }


def _get_available_factors(run: Run, steps: int) -> dict[str, dict[str, Any]]:
    factors = _get_training_factors(run.seed, steps)
    factors["beam search"] = {"num_beams": _NUM_BEAMS}
    if run.has_corpus("cased-train"):
        factors["cased text"] = _CASED_OVERRIDES
    return factors


def describe_factors(run: Run, steps: int) -> pd.DataFrame:
    """Return each available `factor` and its `change` to the control, which trains for `steps` steps."""
    rows = []
    for factor_name, arguments in _get_available_factors(run, steps).items():
        changes = arguments.get("config_overrides", arguments)
        rows.append((factor_name, ", ".join(f"{name}={value!r}" for name, value in changes.items())))
    return pd.DataFrame(rows, columns=["factor", "change"])


def select_factors(run: Run, factors: str | None) -> list[str]:
    """Parse the comma-separated names in `factors`. None selects all factors, or only beam search in the demo."""
    available_names = list(_get_available_factors(run, steps=1))
    if not factors:
        return ["beam search"] if run.is_demo else available_names
    factor_names = [name.strip() for name in factors.split(",")]
    for name in factor_names:
        if name not in available_names:
            raise SuikoError(f"there is no factor {name!r}; choose from {', '.join(available_names)}")
    return factor_names


def train_ablations(run: Run, factor_names: Sequence[str], steps: int, dataset: pd.DataFrame) -> dict[str, Ablation]:
    """Train the control and a model for each factor. Return them and "the final set-up", by run name."""
    control_arguments: dict[str, Any] = {"threshold": _CONTROL_THRESHOLD, "steps": steps, "seed": run.seed}

    def train_ablation(run_name: str, **changes: Any) -> Path:
        variant_name = "" if changes.keys() <= _SWEEP_ARGUMENTS else run_name
        return train_comparison_rewriter(run, "rewriter", variant_name=variant_name, **control_arguments | changes)

    ablations = {"control": Ablation(train_ablation("control"), dataset)}
    for name, changes in _get_training_factors(run.seed, steps).items():
        if name in factor_names:
            ablations[name] = Ablation(train_ablation(name, **changes), dataset)
    if "cased text" in factor_names:
        # Cased text needs cased articles, so it has a control that is trained and evaluated on the same ones.
        cased_dataset = run.load_dataset("cased-train")
        splits = {"validation": cased_dataset[: len(dataset)], "train": cased_dataset[len(dataset) :]}
        for name, overrides in {"cased text, control": None, "cased text": _CASED_OVERRIDES}.items():
            model_directory = train_ablation(name, datasets_by_split=splits, config_overrides=overrides)
            ablations[name] = Ablation(model_directory, splits["validation"])
    if "beam search" in factor_names:
        ablations["beam search"] = ablations["control"]._replace(num_beams=_NUM_BEAMS)
    ablations["the final set-up"] = Ablation(run.resolve_model("rewriter"), dataset)
    return ablations


def _truncate_words(text: str, fraction: float) -> str:
    words = text.split()
    return " ".join(words[: round(fraction * len(words))])


def _evaluate_ablation(run: Run, ablation: Ablation) -> pd.DataFrame:
    extracts = generate_summaries(run, ablation.dataset, "lead3")
    rewrites = generate_summaries(
        run,
        ablation.dataset,
        "lead3",
        "edits",
        rewriter_directory=ablation.model_directory,
        num_beams=ablation.num_beams,
    )
    length_ratios = rewrites.words / extracts.words
    truncated_extracts = list(map(_truncate_words, extracts.summary, length_ratios, strict=True))
    truncated_rouge = 100 * pd.DataFrame(compute_rouge(truncated_extracts, extracts.reference.tolist()))["ROUGE-1"]
    return pd.DataFrame(
        {
            "gain": rewrites["ROUGE-1"] - extracts["ROUGE-1"],
            "by length": truncated_rouge - extracts["ROUGE-1"],
            "by skill": rewrites["ROUGE-1"] - truncated_rouge,
            "% of words": 100 * length_ratios,
            "% changed": 100 * (rewrites.summary != extracts.summary),
        }
    )


def evaluate_ablations(run: Run, ablations: Mapping[str, Ablation]) -> pd.DataFrame:
    """Return each run's `gain` in ROUGE-1 over lead-3 on each article, and its difference from its control's.

    `by length` is the gain of the extract truncated to the rewrite's length, and `by skill` is the remainder.
    """
    results = {run_name: _evaluate_ablation(run, ablation) for run_name, ablation in ablations.items()}
    for run_name, result in results.items():
        control_name = "cased text, control" if run_name.startswith("cased text") else "control"
        result["over the control"] = result.gain - results[control_name].gain
    return pd.concat(results, names=["run", "article"]).reset_index()
