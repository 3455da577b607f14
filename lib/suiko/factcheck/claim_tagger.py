"""A token classifier that separates a sentence's assertions from text about the summary or the conversation."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from suiko.models.batching import pad_sequences
from suiko.models.encoder import MemoryMappedEmbedding
from suiko.models.pretrained import load_tokenizer
from suiko.models.trainable import ModelConfig, TrainableModel

_HIDDEN_SIZE = 128
_TOKEN_DROPOUT = 0.05
_STATISTICS_ROWS = slice(1000, 3000)
"""The token IDs whose embeddings estimate the mean and standard deviation."""
_IGNORE_INDEX = -100


class ClaimLabel(IntEnum):
    """The class of a token."""

    CLAIM = 0
    METADISCOURSE = 1
    """Greetings, offers, generic headings and attributions to the source."""
    ABSENCE = 2
    """The topic of a remark that the source omits something: "the date" in "the date is not specified"."""


class TaggedSentence(NamedTuple):
    """A training example."""

    text: str
    labels: Sequence[int]
    """One `ClaimLabel` for each character of `text`."""


class ClaimTagger(TrainableModel[TaggedSentence]):
    """A bidirectional GRU over the frozen input embeddings of the verifier's base model."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.tokenizer = load_tokenizer(config.base_model_name_or_path)
        self.embeddings = MemoryMappedEmbedding(config.base_model_name_or_path)
        # The rows share a large common component. Without standardization, training converges several times slower.
        sample_rows = self.embeddings(torch.arange(len(self.tokenizer))[_STATISTICS_ROWS])
        self.embedding_mean = nn.Buffer(sample_rows.mean(dim=0), persistent=False)
        self.embedding_std = nn.Buffer(sample_rows.std(dim=0), persistent=False)
        self.projection = nn.Linear(sample_rows.shape[1], _HIDDEN_SIZE)
        self.encoder = nn.GRU(_HIDDEN_SIZE, _HIDDEN_SIZE // 2, num_layers=2, batch_first=True, bidirectional=True)
        self.classifier = nn.Linear(_HIDDEN_SIZE, len(ClaimLabel))

    def get_sequence_length(self, example: TaggedSentence) -> int:
        """Return the character count of the sentence."""
        return len(example.text)

    def compute_logits(self, input_ids: list[list[int]]) -> torch.Tensor:
        """Return logits of shape (batch, tokens, labels)."""
        padded_ids = pad_sequences(input_ids, self.tokenizer.pad_token_id, self.device)
        unique_ids, inverse_indices = padded_ids.unique(return_inverse=True)
        embeddings = (self.embeddings(unique_ids) - self.embedding_mean) / self.embedding_std
        hidden_states = functional.embedding(inverse_indices, self.projection(embeddings))
        # Dropping whole tokens makes a label depend on its context, and not on the grammar's vocabulary alone.
        hidden_states = functional.dropout1d(hidden_states, _TOKEN_DROPOUT, self.training)
        lengths = [len(row) for row in input_ids]
        # cuDNN's GRU rounds float32 more coarsely than the CPU does, and warns about bfloat16.
        with torch.autocast(self.device.type, enabled=False), torch.backends.cudnn.flags(enabled=False):
            hidden_states = hidden_states.to(self.classifier.weight.dtype)
            packed = nn.utils.rnn.pack_padded_sequence(hidden_states, lengths, batch_first=True, enforce_sorted=False)
            packed_output, _ = self.encoder(packed)
            hidden_states, _ = nn.utils.rnn.pad_packed_sequence(packed_output, batch_first=True)
        return self.classifier(hidden_states).float()

    def forward(self, examples: list[TaggedSentence]) -> tuple[torch.Tensor, int]:
        """Return the summed cross-entropy of the tokens, each labeled as its last character, and their count."""
        encoding = self.tokenizer([example.text for example in examples], return_offsets_mapping=True)
        token_labels = [
            [example.labels[end - 1] if start < end else _IGNORE_INDEX for start, end in offsets]
            for example, offsets in zip(examples, encoding.offset_mapping, strict=True)
        ]
        labels = pad_sequences(token_labels, _IGNORE_INDEX, self.device)
        logits = self.compute_logits(encoding.input_ids)
        loss = functional.cross_entropy(logits.transpose(1, 2), labels, ignore_index=_IGNORE_INDEX, reduction="sum")
        return loss, int((labels != _IGNORE_INDEX).sum())

    @torch.inference_mode()
    def predict_probabilities(self, text: str) -> torch.Tensor:
        """Return label probabilities of shape (characters, labels). A character outside all tokens is a `CLAIM`."""
        encoding = self.tokenizer(text, return_offsets_mapping=True)
        token_probabilities = self.compute_logits([encoding.input_ids])[0].softmax(dim=1).cpu()
        probabilities = torch.zeros(len(text), len(ClaimLabel), dtype=token_probabilities.dtype)
        probabilities[:, ClaimLabel.CLAIM] = 1
        for (start, end), row in zip(encoding.offset_mapping, token_probabilities, strict=True):
            probabilities[start:end] = row
        return probabilities
