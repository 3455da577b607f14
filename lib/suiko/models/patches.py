"""Every patch that suiko applies to another library's models. Each returns the stock result in less time."""

from types import MethodType
from typing import Any

import torch
from torch.nn import functional
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

ATTENTION_IMPLEMENTATION = "suiko"
"""The `attn_implementation` that makes a transformers model call `compute_attention`."""

_MASKED_SCORE = -1e4
_DEBERTA_SCORE_TERM_COUNT = 3
"""Content to content, content to position, and position to content."""


def compute_attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    bias: torch.Tensor | None,
    scale: float,
    dropout: float = 0.0,
) -> torch.Tensor:
    """Return softmax(`scale` * query @ key.T + `bias`) @ value, for shapes (batch, heads, length, head size)."""
    if bias is not None:
        bias = bias.to(query.dtype)
    if query.device.type != "cpu" or query.dtype != torch.bfloat16 or dropout:
        return functional.scaled_dot_product_attention(query, key, value, bias, dropout, scale=scale)
    # In bfloat16 on a CPU, two matrix products are about four times as fast as the fused kernel.
    scores = (query * scale).contiguous() @ key.contiguous().transpose(2, 3)
    if bias is not None:
        scores.add_(bias)
    return torch.softmax(scores, dim=-1) @ value.contiguous()


def make_additive_mask(attention_mask: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Convert a boolean mask to a bias that is 0 where `attention_mask` is true and very negative elsewhere."""
    return (~attention_mask).to(dtype) * _MASKED_SCORE


def _compute_transformers_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    output = compute_attention(query, key, value, attention_mask, scaling, dropout)
    return output.transpose(1, 2).contiguous(), None


AttentionInterface.register(ATTENTION_IMPLEMENTATION, _compute_transformers_attention)
AttentionMaskInterface.register(ATTENTION_IMPLEMENTATION, eager_mask)


def disable_adapter_input_casts(backbone: Any) -> None:
    """Disable PEFT's input cast, which under autocast only makes a float32 copy of every activation."""
    for module in backbone.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False


def patch_deberta_attention(model: Any) -> None:
    """Replace `DisentangledSelfAttention.forward` in a DeBERTa-v3 model. Leave any other model unchanged.

    The stock method scores every token against all 512 relative positions and gathers from the result. A sequence of
    n tokens needs only 2n - 1 of them, and if they are sorted by offset, a strided view replaces the gather.
    `benchmarks/deberta_attention.py` measures the gain.
    """
    config = model.config
    is_deberta_v3 = (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type) == {"c2p", "p2c"}
    )
    if is_deberta_v3:
        for layer in model.base_model.encoder.layer:
            attention = layer.attention.self
            attention.forward = MethodType(_compute_deberta_attention, attention)


def _compute_deberta_attention(
    attention: Any,
    hidden_states: torch.Tensor,  # (batch, n, hidden size)
    attention_mask: torch.Tensor,  # (batch, 1, n, n)
    *_: Any,
    relative_pos: torch.Tensor,  # (..., n, n)
    rel_embeddings: torch.Tensor,  # (2 * pos_ebd_size, hidden size)
    **__: Any,
) -> tuple[torch.Tensor, None]:
    head_count = attention.num_attention_heads
    query = _split_heads(attention.query_proj(hidden_states), head_count)  # (heads, batch, n, head size)
    key = _split_heads(attention.key_proj(hidden_states), head_count)
    value = _split_heads(attention.value_proj(hidden_states), head_count)
    scale = (_DEBERTA_SCORE_TERM_COUNT * query.shape[-1]) ** -0.5

    ascending_indices, descending_indices = _get_position_indices(relative_pos, attention.pos_ebd_size)
    all_position_keys, all_position_queries = _project_positions(attention, rel_embeddings)
    position_keys = _split_heads(all_position_keys[descending_indices] * scale, head_count)  # (heads, 2n, head size)
    position_queries = _split_heads(all_position_queries[ascending_indices] * scale, head_count)

    padding_bias = make_additive_mask(attention_mask[:, 0, :1].bool(), query.dtype)  # (batch, 1, n)
    bias = _score_positions(query, position_keys) + padding_bias  # (heads, batch, n, n)
    # In bfloat16, adding a transposed view is five times as slow as copying it first.
    bias += _score_positions(key, position_queries).contiguous().transpose(2, 3).contiguous()

    dropout = attention.dropout.p if attention.training else 0.0
    output = compute_attention(query, key, value, bias, scale, dropout)
    return output.permute(1, 2, 0, 3).flatten(2), None


def _split_heads(hidden_states: torch.Tensor, head_count: int) -> torch.Tensor:
    """Reshape (..., hidden size) to (heads, ..., head size)."""
    return hidden_states.unflatten(-1, (head_count, -1)).movedim(-2, 0).contiguous()


def _get_position_indices(relative_pos: torch.Tensor, max_bucket: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the embedding rows of the offsets 1 - n ... n - 1, in ascending and in descending order.

    Both end with one unused index, so that they have the length 2n that `_score_positions` needs.
    """
    buckets = relative_pos.reshape(relative_pos.shape[-2:])  # [i, j] is the bucket of the offset i - j
    negative_buckets = buckets[0, 1:].flip(0)
    nonnegative_buckets = buckets[:, 0]
    indices = (torch.cat([negative_buckets, nonnegative_buckets]) + max_bucket).clamp(0, 2 * max_bucket - 1)
    unused_index = indices[:1]
    return torch.cat([indices, unused_index]), torch.cat([indices.flip(0), unused_index])


def _project_positions(attention: Any, rel_embeddings: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Project `rel_embeddings` to keys and queries. A frozen layer caches them: they are a quarter of one call."""
    is_frozen = torch.is_inference_mode_enabled() and not any(weight.requires_grad for weight in attention.parameters())
    if not is_frozen:
        return attention.key_proj(rel_embeddings), attention.query_proj(rel_embeddings)
    cache = vars(attention).setdefault("position_projection_cache", {})
    cache_key = (rel_embeddings.device, rel_embeddings.dtype)
    if cache_key not in cache:
        cache[cache_key] = (attention.key_proj(rel_embeddings), attention.query_proj(rel_embeddings))
    return cache[cache_key]


def _score_positions(tokens: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """Return (heads, batch, n, n) scores, where [i, j] is token i's dot product with row n - 1 + j - i of `positions`.

    `tokens` is (heads, batch, n, head size) and `positions` is (heads, 2n, head size).
    """
    batch_size, n = tokens.shape[1:3]
    scores = (tokens.flatten(1, 2) @ positions.transpose(1, 2)).unflatten(1, (batch_size, n))  # (..., n, 2n)
    # Reading the flat scores from column n - 1 with a row stride of 2n - 1 shifts each row one column further.
    row_stride = 2 * n - 1
    shifted_scores = scores.flatten(-2).narrow(-1, n - 1, n * row_stride).unflatten(-1, (n, row_stride))
    return shifted_scores[..., :n]
