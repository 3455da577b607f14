"""SARI as an `evaluate` module."""

import datasets
import evaluate

from suiko.evaluate_modules.validation import RowValidationMixin
from suiko.metrics.sari import compute_sari


class SuikoSari(RowValidationMixin, evaluate.Metric):
    """Corpus-level SARI and its three components."""

    def _info(self) -> evaluate.MetricInfo:
        text_feature = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Corpus-level SARI from 0 to 100, with F1 for adding, keeping and deleting.",
            citation="",
            inputs_description="Sources, predictions, and a reference or a list of references for each.",
            features=datasets.Features(
                {"sources": text_feature, "predictions": text_feature, "references": datasets.List(text_feature)}
            ),
        )

    def _compute(self, sources: list[str], predictions: list[str], references: list[list[str]]) -> dict[str, float]:
        scores = compute_sari(sources, predictions, references)
        return {label.lower().replace(" ", "_"): score for label, score in scores.items()}
