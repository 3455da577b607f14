from hypothesis import given
from hypothesis import strategies as st

from suiko.models.batching import map_in_length_batches


@given(st.lists(st.integers(1, 50), max_size=30), st.integers(1, 120))
def test_map_in_length_batches_preserves_order_within_token_limit(lengths, max_batch_tokens):
    def check_batch(batch):
        assert len(batch) == 1 or max(batch) * len(batch) <= max_batch_tokens
        return batch

    assert map_in_length_batches(check_batch, lengths, lengths, max_batch_tokens) == lengths
