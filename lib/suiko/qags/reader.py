"""The reader: an extractive question answering model that can predict "no answer", as in SQuAD 2.0."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import torch
from torch.nn import functional

from suiko.models.batching import map_in_length_batches
from suiko.models.encoder import PairEncoder
from suiko.models.trainable import ModelConfig

_MAX_BATCH_TOKENS = 1000
_MAX_QUESTION_LENGTH = 96
_MAX_ANSWER_LENGTH = 30
_WINDOW_OVERLAP = 64
_TOKENIZATION_CACHE_SIZE = 256
_MAX_TOKEN_GAP = 16
"""The number of characters that a slow tokenizer may drop between two tokens."""
_NO_ANSWER_POSITION = 0
_MASKED_LOGIT = -1e4

type Offsets = list[tuple[int, int]]


class QAExample(NamedTuple):
    """A question and its context. The training label is `context[answer_start:answer_end]`, empty for "no answer"."""

    question: str
    context: str
    answer_start: int = 0
    answer_end: int = 0


class AnswerPrediction(NamedTuple):
    """The character offsets of the best answer span in a context."""

    start: int
    end: int
    null_score_difference: float
    """The span's logit minus that of "no answer". It is negative where "no answer" is more likely."""


class _Window(NamedTuple):
    """A question with a slice of its context that fits in the model."""

    question_ids: list[int]
    context_ids: list[int]
    offsets: Offsets


class ExtractiveQAModel(PairEncoder[QAExample]):
    """An encoder with a head that predicts the start and end tokens of an answer."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config, "AutoModelForQuestionAnswering", num_labels=2)
        self._tokenize_context = lru_cache(_TOKENIZATION_CACHE_SIZE)(self._tokenize_with_offsets)

    def get_sequence_length(self, example: QAExample) -> int:
        """Return the token count of the question and its context."""
        return len(self.tokenize(example.question + example.context))

    def forward(self, examples: list[QAExample]) -> tuple[torch.Tensor, int]:
        """Return the summed cross-entropy of every window's start and end positions, and their count."""
        windows = []
        positions = []
        for example in examples:
            for window in self._split_into_windows(example):
                windows.append(window)
                positions.append(self._find_answer_positions(window, example))
        logits = self._compute_logits(windows)  # (windows, 2, sequence)
        labels = torch.tensor(positions, device=self.device)  # (windows, 2)
        loss = functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
        return loss, labels.numel()

    @torch.inference_mode()
    def predict_answers(
        self, examples: Sequence[QAExample], find_candidate_spans: Callable[[QAExample], Offsets] | None = None
    ) -> list[AnswerPrediction]:
        """Return the best span of each example over all its windows.

        With `find_candidate_spans`, an answer must lie within one of the spans that it returns for the example.
        """
        example_indices = []
        inputs = []
        for example_index, example in enumerate(examples):
            candidate_spans = find_candidate_spans(example) if find_candidate_spans else [(0, len(example.context))]
            for window in self._split_into_windows(example):
                if window.context_ids:
                    example_indices.append(example_index)
                    inputs.append((window, candidate_spans))
        lengths = [len(window.question_ids) + len(window.context_ids) for window, _ in inputs]
        window_predictions = map_in_length_batches(self._predict_batch, inputs, lengths, _MAX_BATCH_TOKENS)
        predictions = [AnswerPrediction(0, 0, _MASKED_LOGIT)] * len(examples)
        for index, prediction in zip(example_indices, window_predictions, strict=True):
            predictions[index] = max(predictions[index], prediction, key=attrgetter("null_score_difference"))
        return predictions

    def _tokenize_with_offsets(self, text: str) -> tuple[list[int], Offsets]:
        if self.tokenizer.is_fast:
            encoding = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
            return encoding["input_ids"], encoding["offset_mapping"]
        # The MeCab-based tokenizer of the Japanese BERT returns no offsets.
        tokens = self.tokenizer.tokenize(text)
        offsets = []
        end = 0
        for token in tokens:
            surface = token.removeprefix("##")
            start = text.find(surface, end, end + len(surface) + _MAX_TOKEN_GAP)
            if start >= 0:
                end = start + len(surface)
            else:  # an unknown token is assigned one character
                start = end
                end = min(end + 1, len(text))
            offsets.append((start, end))
        return self.tokenizer.convert_tokens_to_ids(tokens), offsets

    def _split_into_windows(self, example: QAExample) -> list[_Window]:
        """Return overlapping windows that cover the whole context."""
        question_ids = self.tokenize(example.question)[:_MAX_QUESTION_LENGTH]
        context_ids, offsets = self._tokenize_context(example.context)
        window_length = self.config.max_length - self.get_second_segment_start(question_ids) - 1
        windows = []
        for start in range(0, max(len(context_ids) - _WINDOW_OVERLAP, 1), window_length - _WINDOW_OVERLAP):
            end = start + window_length
            windows.append(_Window(question_ids, context_ids[start:end], offsets[start:end]))
        return windows

    def _get_context_positions(self, window: _Window) -> slice:
        context_start = self.get_second_segment_start(window.question_ids)
        return slice(context_start, context_start + len(window.context_ids))

    def _find_answer_positions(self, window: _Window, example: QAExample) -> tuple[int, int]:
        """Return the positions of the answer's first and last tokens, or "no answer" unless `window` has all of it."""
        token_indices = [
            index
            for index, (start, end) in enumerate(window.offsets)
            if start < example.answer_end and end > example.answer_start
        ]
        if not token_indices:
            return _NO_ANSWER_POSITION, _NO_ANSWER_POSITION
        window_start, _ = window.offsets[0]
        _, window_end = window.offsets[-1]
        if window_start > example.answer_start or window_end < example.answer_end:
            return _NO_ANSWER_POSITION, _NO_ANSWER_POSITION
        context_start = self._get_context_positions(window).start
        return context_start + token_indices[0], context_start + token_indices[-1]

    def _compute_logits(self, windows: list[_Window]) -> torch.Tensor:
        """Return start and end logits of shape (windows, 2, sequence), masked but for the context and "no answer"."""
        output = self.encode_pairs([(window.question_ids, window.context_ids) for window in windows])
        logits = torch.stack([output.start_logits, output.end_logits], dim=1).float()
        is_allowed = torch.zeros_like(logits, dtype=torch.bool)
        is_allowed[:, :, _NO_ANSWER_POSITION] = True
        for row_index, window in enumerate(windows):
            is_allowed[row_index, :, self._get_context_positions(window)] = True
        return logits.masked_fill(~is_allowed, _MASKED_LOGIT)

    def _predict_batch(self, batch: list[tuple[_Window, Offsets]]) -> list[AnswerPrediction]:
        batch_logits = self._compute_logits([window for window, _ in batch]).cpu()
        return [
            self._select_best_span(window, candidate_spans, logits)
            for (window, candidate_spans), logits in zip(batch, batch_logits, strict=True)
        ]

    def _select_best_span(self, window: _Window, candidate_spans: Offsets, logits: torch.Tensor) -> AnswerPrediction:
        """Return the best span within one of `candidate_spans`. `logits` has shape (2, sequence)."""
        start_logits, end_logits = logits[:, self._get_context_positions(window)]
        token_starts, token_ends = torch.tensor(window.offsets).unbind(dim=1)
        candidate_starts, candidate_ends = torch.tensor(candidate_spans).reshape(-1, 2).unbind(dim=1)
        # (tokens, candidates)
        overlaps = ((token_starts[:, None] < candidate_ends) & (token_ends[:, None] > candidate_starts)).float()
        # (start token, end token)
        shares_candidate = (overlaps @ overlaps.T).bool()
        is_valid = shares_candidate.triu().tril(_MAX_ANSWER_LENGTH)
        span_logits = (start_logits[:, None] + end_logits).masked_fill(~is_valid, _MASKED_LOGIT)
        start_index, end_index = divmod(int(span_logits.argmax()), len(window.context_ids))
        null_score_difference = float(span_logits[start_index, end_index] - logits[:, _NO_ANSWER_POSITION].sum())
        # A subword token may extend past its candidate span.
        start, _ = window.offsets[start_index]
        _, end = window.offsets[end_index]
        clipped_spans = [(max(span_start, start), min(span_end, end)) for span_start, span_end in candidate_spans]
        start, end = max(clipped_spans, key=lambda span: span[1] - span[0], default=(0, 0))
        return AnswerPrediction(start, end, null_score_difference)
