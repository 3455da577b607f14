"""A faster way to run BART's decoder while edits are generated. A test holds it equal to the stock decoder.

The programmer, the interpreter and all beams of one sentence attend to the same encoder states, and their inputs share
long prefixes: until the first edit they are the same. In a prefix tree, each distinct prefix is computed once. The
stock key-value cache cannot do this, because it advances all rows of a batch by the same number of positions.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from suiko.models.patches import compute_attention, make_additive_mask

if TYPE_CHECKING:
    from transformers.models.bart.modeling_bart import BartAttention, BartDecoder

_NO_PARENT = -1


class PrefixTree:
    """A trie of token sequences. Nodes are numbered in order of insertion."""

    def __init__(self) -> None:
        self.token_ids: list[int] = []
        self.paths: list[list[int]] = []
        """For each node, the nodes from the root to it, inclusive."""
        self._children: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self.token_ids)

    def insert_sequence(self, token_ids: Sequence[int]) -> int:
        """Return the node of the last of `token_ids`, adding the nodes that are missing."""
        node = _NO_PARENT
        for token_id in token_ids:
            if (node, token_id) not in self._children:
                parent_path = [] if node == _NO_PARENT else self.paths[node]
                self._children[node, token_id] = len(self)
                self.paths.append([*parent_path, len(self)])
                self.token_ids.append(token_id)
            node = self._children[node, token_id]
        return node


class _NewNodes(NamedTuple):
    """The nodes that one pass computes. The first five fields are (new nodes,)."""

    rows: Tensor
    nodes: Tensor
    query_indices: Tensor
    """The index of each node among the new nodes of its row."""
    token_ids: Tensor
    positions: Tensor
    ancestor_mask: Tensor
    """Additive, (batch, 1, queries, nodes): a node attends to its path."""


class TreeDecoder:
    """One `PrefixTree` for each row of a batch, with the keys, values and states of its nodes. For inference only."""

    def __init__(self, decoder: BartDecoder, encoder_states: Tensor, attention_mask: Tensor) -> None:
        self._decoder = decoder
        self._trees = [PrefixTree() for _ in range(len(encoder_states))]
        self._computed_node_counts = [0] * len(encoder_states)
        self._encoder_mask = make_additive_mask(attention_mask[:, None, None, :], encoder_states.dtype)
        self._cross_attention_cache = []
        for layer in decoder.layers:
            keys = self._split_heads(layer.encoder_attn.k_proj(encoder_states))
            values = self._split_heads(layer.encoder_attn.v_proj(encoder_states))
            self._cross_attention_cache.append((keys.contiguous(), values.contiguous()))
        empty_buffer = encoder_states[:, :0]  # (batch, nodes, hidden)
        self._self_attention_cache = [(empty_buffer, empty_buffer) for _ in decoder.layers]
        self._hidden_states = empty_buffer

    def compute_last_states(self, rows: Sequence[int], sequences: Sequence[Sequence[int]]) -> Tensor:
        """Return the decoder's state at the last token of each sequence, given its batch row: (sequences, hidden)."""
        nodes = [self._trees[row].insert_sequence(sequence) for row, sequence in zip(rows, sequences, strict=True)]
        node_counts = [len(tree) for tree in self._trees]
        if node_counts != self._computed_node_counts:
            self._run_layers(self._collect_new_nodes())
            self._computed_node_counts = node_counts
        return self._hidden_states[list(rows), nodes]

    def _collect_new_nodes(self) -> _NewNodes:
        records = []
        paths = []
        for row, (tree, computed_count) in enumerate(zip(self._trees, self._computed_node_counts, strict=True)):
            for node in range(computed_count, len(tree)):
                records.append((row, node, node - computed_count, tree.token_ids[node], len(tree.paths[node]) - 1))
                paths.append(tree.paths[node])
        query_count = max(query_index for _, _, query_index, _, _ in records) + 1
        is_ancestor = np.zeros((len(self._trees), 1, query_count, max(map(len, self._trees))), dtype=bool)
        for (row, _, query_index, _, _), path in zip(records, paths, strict=True):
            is_ancestor[row, 0, query_index, path] = True
        device = self._hidden_states.device
        ancestor_mask = make_additive_mask(torch.from_numpy(is_ancestor).to(device), self._hidden_states.dtype)
        rows, nodes, query_indices, token_ids, positions = torch.tensor(records, device=device).T
        return _NewNodes(rows, nodes, query_indices, token_ids, positions, ancestor_mask)

    def _run_layers(self, new_nodes: _NewNodes) -> None:
        """Mirror `BartDecoder.forward` in evaluation mode, on unpadded states of shape (new nodes, hidden)."""
        embed_positions = self._decoder.embed_positions
        position_embeddings = embed_positions.weight[new_nodes.positions + embed_positions.offset]
        states = self._decoder.embed_tokens(new_nodes.token_ids) + position_embeddings
        states = self._decoder.layernorm_embedding(states)
        for index, layer in enumerate(self._decoder.layers):
            keys, values = self._self_attention_cache[index]
            keys = _store_states(keys, layer.self_attn.k_proj(states), new_nodes)
            values = _store_states(values, layer.self_attn.v_proj(states), new_nodes)
            self._self_attention_cache[index] = keys, values

            memory = self._split_heads(keys), self._split_heads(values)
            update = self._apply_attention(layer.self_attn, states, memory, new_nodes.ancestor_mask, new_nodes)
            states = layer.self_attn_layer_norm(states + update)

            memory = self._cross_attention_cache[index]
            update = self._apply_attention(layer.encoder_attn, states, memory, self._encoder_mask, new_nodes)
            states = layer.encoder_attn_layer_norm(states + update)

            update = layer.fc2(layer.activation_fn(layer.fc1(states)))
            states = layer.final_layer_norm(states + update)
        self._hidden_states = _store_states(self._hidden_states, states, new_nodes)

    def _apply_attention(
        self,
        attention: BartAttention,
        states: Tensor,
        memory: tuple[Tensor, Tensor],
        mask: Tensor,
        new_nodes: _NewNodes,
    ) -> Tensor:
        """Attend to the keys and values in `memory`. Only the attention itself is padded, not the projections."""
        batch_size, _, query_count, _ = new_nodes.ancestor_mask.shape
        queries = states.new_zeros(batch_size, query_count, states.shape[1])
        queries[new_nodes.rows, new_nodes.query_indices] = attention.q_proj(states)
        outputs = compute_attention(self._split_heads(queries), *memory, mask, attention.scaling)
        return attention.out_proj(outputs.transpose(1, 2)[new_nodes.rows, new_nodes.query_indices].flatten(1))

    def _split_heads(self, states: Tensor) -> Tensor:
        """Reshape (batch, length, hidden) to (batch, heads, length, head size)."""
        return states.unflatten(2, (self._decoder.config.decoder_attention_heads, -1)).transpose(1, 2)


def _store_states(buffer: Tensor, states: Tensor, new_nodes: _NewNodes) -> Tensor:
    """Return `buffer`, (batch, nodes, hidden), with `states` written at the new nodes. It grows if it must."""
    missing_count = new_nodes.ancestor_mask.shape[-1] - buffer.shape[1]
    if missing_count:
        buffer = functional.pad(buffer, (0, 0, 0, missing_count))
    buffer[new_nodes.rows, new_nodes.nodes] = states
    return buffer
