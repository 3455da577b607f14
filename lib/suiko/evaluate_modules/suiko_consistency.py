"""The consistency score as an `evaluate` module."""

from typing import Any

import datasets
import evaluate

import suiko
from suiko.evaluate_modules.validation import RowValidationMixin


class SuikoConsistency(RowValidationMixin, evaluate.Metric):
    """`suiko.score`, with summaries as predictions and articles as references."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Whether each summary (predictions) is supported by its article (references).",
            citation="",
            inputs_description="Takes the options of suiko.score. Returns a list for each result field.",
            features=datasets.Features({name: datasets.Value("string") for name in ("predictions", "references")}),
        )

    def _compute(self, predictions: list[str], references: list[str], **options: Any) -> dict[str, Any]:
        results = suiko.score(list(references), list(predictions), **options)
        return {
            name: [getattr(result, name) for result in results]
            for name in ("score", "supported", "qags", "coverage", "signature")
        }
