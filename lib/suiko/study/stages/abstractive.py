"""The abstractive baseline's summaries."""

import pandas as pd
import torch

from suiko.models.batching import map_in_length_batches
from suiko.models.device import get_device, get_dtype
from suiko.models.pretrained import load_model, load_tokenizer

BASELINE_MODEL_NAME = "facebook/bart-large-cnn"
_MAX_INPUT_TOKENS = 1024
_MAX_INPUT_CHARACTERS = 4500
"""About `_MAX_INPUT_TOKENS` tokens."""
_MAX_BATCH_CHARACTERS = 40_000


class AbstractiveSummarizer:
    """Summarizes a batch of articles with the baseline model and its published generation config."""

    def __init__(self, dtype: torch.dtype) -> None:
        self._tokenizer = load_tokenizer(BASELINE_MODEL_NAME)
        self._model = load_model(BASELINE_MODEL_NAME, "AutoModelForSeq2SeqLM", dtype).to(get_device())

    def __call__(self, articles: list[str]) -> list[str]:
        inputs = self._tokenizer(
            articles, truncation=True, max_length=_MAX_INPUT_TOKENS, padding=True, return_tensors="pt"
        )
        output_ids = self._model.generate(**inputs.to(get_device()))
        return self._tokenizer.batch_decode(output_ids, skip_special_tokens=True)


def summarize_abstractively(articles: list[str]) -> pd.DataFrame:
    """Return the baseline's `summary` of each article."""
    summarizer = AbstractiveSummarizer(get_dtype())
    lengths = [min(len(article), _MAX_INPUT_CHARACTERS) for article in articles]
    return pd.DataFrame({"summary": map_in_length_batches(summarizer, articles, lengths, _MAX_BATCH_CHARACTERS)})
