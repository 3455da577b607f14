"""A transformer encoder over a pair of texts, shared by the question-answering model and the verifier."""

from typing import Any
from weakref import WeakValueDictionary

import torch
from torch import nn

from suiko.models.batching import pad_sequences
from suiko.models.device import get_dtype
from suiko.models.patches import ATTENTION_IMPLEMENTATION, patch_deberta_attention
from suiko.models.pretrained import load_model, load_tokenizer
from suiko.models.trainable import ModelConfig, TrainableModel

_LORA_TARGET_SUFFIXES = (
    *("query_proj", "value_proj"),  # DeBERTa
    *("query", "value", "output.dense"),  # BERT and RoBERTa; the last also DeBERTa
    *("q_lin", "v_lin", "lin2"),  # DistilBERT
    *("Wqkv", "Wo"),  # ModernBERT
)

TokenPair = tuple[list[int], list[int]]
"""The token IDs of the first and the second segment, without special tokens."""

_embedding_tables: WeakValueDictionary[str, torch.Tensor] = WeakValueDictionary()


class MemoryMappedEmbedding(nn.Module):
    """A base model's frozen input embeddings, memory-mapped so that only the rows in use are resident.

    The embedding table holds most of the parameters of a multilingual model.
    """

    def __init__(self, base_model_name_or_path: str) -> None:
        super().__init__()
        table = _embedding_tables.get(base_model_name_or_path)
        if table is None:
            # Map the file a second time, so that the model's mapping, whose pages are all resident, can be closed.
            table = load_model(base_model_name_or_path, dtype=None).get_input_embeddings().weight.data
            _embedding_tables[base_model_name_or_path] = table
        self._table = table
        # `Module.to` moves this empty parameter, which thus records the output device and dtype.
        self.output_template = nn.Parameter(torch.empty(0), requires_grad=False)

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        return self._table[input_ids.cpu()].to(self.output_template)


class PairEncoder[Example](TrainableModel[Example]):
    """A base model with the task head of the transformers class `auto_class_name`."""

    def __init__(self, config: ModelConfig, auto_class_name: str, **config_overrides: Any) -> None:
        super().__init__(config)
        base_model_name = config.base_model_name_or_path
        self.tokenizer = load_tokenizer(base_model_name)
        config_overrides |= self.get_dropout_overrides()
        model = load_model(base_model_name, auto_class_name, dtype=None, **config_overrides)
        if config.lora_rank != 0:
            model.set_input_embeddings(MemoryMappedEmbedding(base_model_name))
        model.to(get_dtype() if config.lora_rank is None else torch.float32)
        if model.config.model_type in ("bert", "roberta"):
            model.set_attn_implementation(ATTENTION_IMPLEMENTATION)
        patch_deberta_attention(model)
        self.model: Any = self.add_lora_adapters(model, self._select_lora_targets(model))
        task_head = model.qa_outputs if hasattr(model, "qa_outputs") else model.classifier
        task_head.requires_grad_(True)
        # A pair's special tokens are the first token, the last token, and the separators between the segments.
        separator_count = self.tokenizer.num_special_tokens_to_add(pair=True) - 2
        self.separator_ids = [self.tokenizer.sep_token_id] * separator_count

    def _select_lora_targets(self, model: Any) -> list[str]:
        layer_count = model.config.num_hidden_layers
        # With no adapters in the lowest third of the layers, the backward pass stops above them.
        first_layer_index = 0 if self.config.adapts_all_layers else layer_count // 3
        layer_infixes = [f".{index}." for index in range(first_layer_index, layer_count)]
        names = [name for name, _ in model.named_modules() if name.endswith(_LORA_TARGET_SUFFIXES)]
        return [name for name in names if any(infix in name for infix in layer_infixes)]

    def tokenize(self, text: str) -> list[int]:
        """Return the token IDs of `text`, without special tokens."""
        return self.tokenizer.encode(text, add_special_tokens=False)

    def get_second_segment_start(self, first_ids: list[int]) -> int:
        """Return the input position of the second segment's first token."""
        return 1 + len(first_ids) + len(self.separator_ids)

    def encode_pairs(self, pairs: list[TokenPair], **options: bool) -> Any:
        """Add special tokens to `pairs`, pad them, and return the transformers output for the batch."""
        input_ids = []
        attention_mask = []
        token_type_ids = []
        for first_ids, second_ids in pairs:
            first_segment = [self.tokenizer.cls_token_id, *first_ids, *self.separator_ids]
            second_segment = [*second_ids, self.tokenizer.sep_token_id]
            input_ids.append(first_segment + second_segment)
            attention_mask.append([1] * len(input_ids[-1]))
            token_type_ids.append([0] * len(first_segment) + [1] * len(second_segment))
        inputs = {
            "input_ids": pad_sequences(input_ids, self.tokenizer.pad_token_id, self.device),
            "attention_mask": pad_sequences(attention_mask, 0, self.device),
        }
        if getattr(self.model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = pad_sequences(token_type_ids, 0, self.device)
        return self.model(**inputs, **options)
