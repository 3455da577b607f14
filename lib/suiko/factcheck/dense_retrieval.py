"""Retrieve evidence by multilingual sentence embeddings, for a claim that is not in its source's language."""

from functools import cache

import torch
from torch import nn
from torch.nn import functional

from suiko.locking import synchronized
from suiko.models.batching import map_in_length_batches
from suiko.models.device import get_device, get_dtype
from suiko.models.pretrained import load_model, load_tokenizer

EMBEDDING_MODEL_NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MAX_BATCH_CHARACTERS = 4000


@synchronized
@torch.inference_mode()
def embed_sentences(sentences: list[str]) -> torch.Tensor:
    """Return mean-pooled unit vectors of shape (sentences, hidden_size)."""
    model = _load_embedding_model(get_device(), get_dtype())
    tokenizer = load_tokenizer(EMBEDDING_MODEL_NAME)

    def embed_batch(batch: list[str]) -> list[torch.Tensor]:
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt").to(get_device())
        hidden_states = model(**inputs).last_hidden_state.float()  # (batch, tokens, hidden_size)
        pooled = (hidden_states * inputs.attention_mask[..., None]).sum(dim=1)
        return list(functional.normalize(pooled).cpu())

    lengths = [len(sentence) for sentence in sentences]
    return torch.stack(map_in_length_batches(embed_batch, sentences, lengths, _MAX_BATCH_CHARACTERS))


def find_nearest_indices(claim: str, embeddings: torch.Tensor, count: int) -> list[int]:
    """Return the indices of the `count` rows of `embeddings` that are most similar to `claim`, best first."""
    similarities = embeddings @ embed_sentences([claim])[0]
    return similarities.argsort(descending=True)[:count].tolist()


@cache
def _load_embedding_model(device: torch.device, dtype: torch.dtype) -> nn.Module:
    return load_model(EMBEDDING_MODEL_NAME, dtype=dtype).to(device)
