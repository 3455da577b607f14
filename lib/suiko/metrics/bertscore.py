"""BERTScore, computed by its authors' package on the first 512 tokens of each text."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import torch
from transformers import AutoTokenizer

from suiko.locking import synchronized
from suiko.models.device import get_device, get_dtype
from suiko.models.patches import ATTENTION_IMPLEMENTATION
from suiko.models.pretrained import load_model, resolve_pretrained_directory
from suiko.text.language import Language

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

MODEL_AND_LAYER_BY_LANGUAGE = {
    "en": ("FacebookAI/roberta-base", 10),
    "ja": ("google-bert/bert-base-multilingual-cased", 9),
}
"""The layer is the one that the package's authors tuned for that model."""
_SCORE_NAMES = ("precision", "recall", "f1")
_MAX_LENGTH = 512
_BATCH_SIZE = 8


@cache
def _load_model_and_tokenizer(language: Language) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Bypass the package's loader, which infers the architecture from the path and omits RoBERTa's prefix space."""
    model_name, layer_count = MODEL_AND_LAYER_BY_LANGUAGE[language]
    model = load_model(model_name, num_hidden_layers=layer_count, attn_implementation=ATTENTION_IMPLEMENTATION)
    tokenizer_options = {"add_prefix_space": True} if language == "en" else {}
    tokenizer = AutoTokenizer.from_pretrained(
        resolve_pretrained_directory(model_name), model_max_length=_MAX_LENGTH, **tokenizer_options
    )
    return model.to(get_device()).eval(), tokenizer


@synchronized
def compute_bertscore(
    predictions: Sequence[str], references: Sequence[str], language: Language
) -> dict[str, list[float]]:
    """Return the lists "precision", "recall" and "f1", with one value per pair. A pair with an empty text scores 0."""
    from bert_score.utils import bert_cos_score_idf

    model, tokenizer = _load_model_and_tokenizer(language)
    device = get_device()
    token_weights = defaultdict(lambda: 1.0, {tokenizer.cls_token_id: 0.0, tokenizer.sep_token_id: 0.0})
    non_empty_indices = [
        index
        for index, (prediction, reference) in enumerate(zip(predictions, references, strict=True))
        if prediction.strip() and reference.strip()
    ]
    scores = torch.zeros(len(predictions), len(_SCORE_NAMES))  # (pair, score)
    if non_empty_indices:
        with torch.autocast(device.type, torch.bfloat16, enabled=get_dtype() == torch.bfloat16):
            non_empty_scores = bert_cos_score_idf(
                model,
                [references[index] for index in non_empty_indices],
                [predictions[index] for index in non_empty_indices],
                tokenizer,
                token_weights,
                batch_size=_BATCH_SIZE,
                device=str(device),
            )
        scores[non_empty_indices] = non_empty_scores.float()
    return dict(zip(_SCORE_NAMES, scores.T.tolist(), strict=True))
