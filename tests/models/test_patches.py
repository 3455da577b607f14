import hashlib
import inspect

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention

from suiko.models.patches import patch_deberta_attention

STOCK_SOURCE_HASH = "1e84a8cbe04c0237"


def create_tiny_deberta():
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=50,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        relative_attention=True,
        position_buckets=16,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        max_position_embeddings=64,
        position_biased_input=False,
        initializer_range=0.5,
    )
    return DebertaV2Model(config).eval()


@pytest.mark.parametrize("length", [1, 7, 90])
def test_patched_deberta_equals_stock_deberta(length):
    model = create_tiny_deberta()
    input_ids = torch.randint(1, 50, (2, length))
    attention_mask = torch.arange(length) < torch.tensor([[length], [length // 2 + 1]])
    expected = model(input_ids, attention_mask.long()).last_hidden_state
    patch_deberta_attention(model)
    assert all("forward" in vars(layer.attention.self) for layer in model.encoder.layer)
    for is_frozen in (False, True, True):  # the second frozen call reads the cached position projections
        model.requires_grad_(not is_frozen)
        with torch.inference_mode(is_frozen):
            actual = model(input_ids, attention_mask.long()).last_hidden_state
        torch.testing.assert_close(actual[attention_mask], expected[attention_mask], atol=1e-4, rtol=1e-4)


def test_stock_deberta_attention_source_is_unchanged():
    methods = (DisentangledSelfAttention.forward, DisentangledSelfAttention.disentangled_attention_bias)
    source = "".join(map(inspect.getsource, methods))
    assert hashlib.sha256(source.encode()).hexdigest()[:16] == STOCK_SOURCE_HASH, (
        "transformers changed DisentangledSelfAttention: review patch_deberta_attention against it, "
        "run benchmarks/deberta_attention.py, and update STOCK_SOURCE_HASH"
    )
