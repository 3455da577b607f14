"""ROUGE for English and Japanese as an `evaluate` module."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import datasets
import evaluate

from suiko.evaluate_modules.validation import RowValidationMixin
from suiko.metrics.rouge import ROUGE_LABELS, compute_best_rouge


class SuikoRouge(RowValidationMixin, evaluate.Metric):
    """ROUGE F1 against the best of each row's references."""

    def _info(self) -> evaluate.MetricInfo:
        text_feature = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Mean ROUGE F1 from 0 to 1: stemmed in English, over MeCab words in Japanese.",
            citation="",
            inputs_description="A reference for each prediction, or a list of them, of which the best counts.",
            features=datasets.Features({"predictions": text_feature, "references": datasets.List(text_feature)}),
        )

    def _compute(
        self,
        predictions: list[str],
        references: list[list[str]],
        rouge_types: Sequence[str] | None = None,
        use_aggregator: bool = True,
        **options: Any,
    ) -> dict[str, Any]:
        """`options` are `language`, `use_stemmer` and `tokenizer`. Without `use_aggregator`, return each row's F1."""
        keys = rouge_types or list(ROUGE_LABELS)
        rows = zip(predictions, references, strict=True)
        scores = [compute_best_rouge(*row, rouge_types=keys, **options) for row in rows]
        aggregate = fmean if use_aggregator else list
        return {key: aggregate([score[key] for score in scores]) for key in keys}
