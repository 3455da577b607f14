"""The study's profiles and their sample sizes. training/configs.py has the model sizes and learning rates."""

from dataclasses import dataclass

from suiko.training.configs import CPU_TRAINING_SPECS, DEMO_TRAINING_SPECS, PAPER_TRAINING_SPECS, TrainingSpec


@dataclass(frozen=True)
class Profile:
    """The scale at which the study runs."""

    training_specs: dict[str, TrainingSpec]
    """By model name."""
    sample_sizes: dict[str, int | None]
    """Row counts by purpose. None selects all rows."""
    pair_threshold: float = 0.75
    """The largest edit distance of a training pair. The paper's counts match 0.75; a small model needs a lower one."""


_CPU_SAMPLE_SIZES: dict[str, int | None] = {
    "corpus": None,
    "validation examples": 160,
    "test articles": 2000,
    "validation articles": 500,
    "summaries": 80,
    "questions": 500,
    "labelled summaries": 330,
    "tuning summaries": 120,
    "peer summaries": 20,
    "planted pairs": 40,
    "sweep steps": 200,
    "compared articles": 200,
    "rated articles": 100,
}
_DEMO_SAMPLE_SIZES: dict[str, int | None] = {
    **dict.fromkeys(_CPU_SAMPLE_SIZES, 4),
    "corpus": 200,
    "validation examples": 2,
    "summaries": 2,
    "planted pairs": 1,
    "sweep steps": 2,
    "rated articles": 8,
}
_PAPER_SAMPLE_SIZES: dict[str, int | None] = {
    **_CPU_SAMPLE_SIZES,
    "validation examples": 2000,
    "test articles": None,
    "summaries": None,
    "questions": None,
    "labelled summaries": None,
    "tuning summaries": None,
    "peer summaries": None,
    "planted pairs": 200,
    "sweep steps": 5000,
}

PROFILES = {
    "demo": Profile(DEMO_TRAINING_SPECS, _DEMO_SAMPLE_SIZES),
    "cpu": Profile(CPU_TRAINING_SPECS, _CPU_SAMPLE_SIZES, pair_threshold=0.55),
    "paper": Profile(PAPER_TRAINING_SPECS, _PAPER_SAMPLE_SIZES),
}
