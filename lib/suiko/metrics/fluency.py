"""A language model's cross-entropy per token, which the study uses as a measure of fluency."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from suiko.locking import synchronized
from suiko.models.batching import map_in_length_batches, pad_sequences
from suiko.models.device import get_device, get_dtype
from suiko.models.pretrained import load_model, load_tokenizer

LANGUAGE_MODEL_NAME = "distilbert/distilgpt2"
_MAX_LENGTH = 1024
_MAX_BATCH_TOKENS = 600


@synchronized
@torch.inference_mode()
def compute_loss_per_token(texts: Sequence[str]) -> list[float]:
    """Return the mean next-token cross-entropy of each of `texts`, in nats."""
    device = get_device()
    tokenizer = load_tokenizer(LANGUAGE_MODEL_NAME)
    model = load_model(LANGUAGE_MODEL_NAME, "AutoModelForCausalLM", get_dtype()).to(device)

    def compute_batch_losses(batch: list[list[int]]) -> list[float]:
        # Causal attention never reads the right padding, so no attention mask is needed.
        batch_logits = model(pad_sequences(batch, 0, device)).logits  # (batch, length, vocabulary)
        losses = []
        for input_ids, logits in zip(batch, batch_logits, strict=True):
            labels = torch.tensor(input_ids[1:], device=device)
            losses.append(functional.cross_entropy(logits[: len(labels)].float(), labels).item())
        return losses

    sequences = []
    for text in texts:
        input_ids = [tokenizer.bos_token_id, *tokenizer.encode(" ".join(text.split()))]
        sequences.append(input_ids[:_MAX_LENGTH])
    return map_in_length_batches(compute_batch_losses, sequences, list(map(len, sequences)), _MAX_BATCH_TOKENS)
