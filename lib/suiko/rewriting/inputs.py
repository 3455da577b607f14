"""Tokenize rewriting examples and collate them into the tensors that the models of modeling.py take."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import torch

from suiko.models.batching import pad_sequences
from suiko.models.pretrained import load_tokenizer
from suiko.rewriting.config import RewriterConfig
from suiko.rewriting.edit_scripts import Edit, compute_edit_script
from suiko.rewriting.edit_state import ADD, DEL, KEEP, EditState
from suiko.rewriting.examples import RewriteExample, RewriteInput

IGNORE_INDEX = -100
"""The label of a padded step."""
MAX_SOURCE_LENGTH = 160
"""In tokens. A longer sentence is not rewritten."""

_MAX_SOURCE_CHARACTERS = 20 * MAX_SOURCE_LENGTH
_ENCODER_SPECIAL_TOKEN_COUNT = 3
_WORD_CACHE_SIZE = 100_000
_WORD_START_MARKER = "Ġ"  # a leading space in byte-level BPE


class SentenceID(IntEnum):
    """The role of an encoder token (equation 2)."""

    ARTICLE = 0
    SOURCE = 1
    SUMMARY_PREFIX = 2


class EncoderInputs(NamedTuple):
    """The unpadded encoder input of one example."""

    input_ids: list[int]
    segment_ids: list[int]
    """The `SentenceID` of each token."""
    source_start: int


class RewriteCollator:
    """Convert between normalized sentences, edit scripts and BART's token ids."""

    def __init__(self, config: RewriterConfig) -> None:
        self.config = config
        self.tokenizer = tokenizer = load_tokenizer(config.base_model_name_or_path)
        self.decoder_prompt_ids: tuple[int, ...] = (tokenizer.eos_token_id, tokenizer.bos_token_id)

        @lru_cache(_WORD_CACHE_SIZE)
        def tokenize_word(word: str) -> tuple[int, ...]:
            return tuple(tokenizer.encode(f" {word}", add_special_tokens=False))

        self.tokenize_word = tokenize_word

    def tokenize(self, text: str) -> list[int]:
        """Return the token ids of the space-separated words of `text`, without special tokens."""
        return [token_id for word in text.split() for token_id in self.tokenize_word(word)]

    def is_valid_source(self, sentence: str) -> bool:
        """Return whether `sentence` has 1 to `MAX_SOURCE_LENGTH` tokens."""
        return 0 < len(self.tokenize(sentence[:_MAX_SOURCE_CHARACTERS])) <= MAX_SOURCE_LENGTH

    def select_context_sentences(self, rewrite_input: RewriteInput) -> tuple[Sequence[str], Sequence[str]]:
        """Return the article sentences that the encoder reads before the source, and those after it."""
        sentences = rewrite_input.article_sentences
        preceding_sentences = sentences[: rewrite_input.source_index]
        if self.config.context == "article":
            return preceding_sentences, sentences[rewrite_input.source_index + 1 :]
        if len(preceding_sentences) <= 2:
            return preceding_sentences, []
        return [preceding_sentences[0], preceding_sentences[-1]], []

    def build_encoder_inputs(self, rewrite_input: RewriteInput) -> EncoderInputs:
        """Return `<s> preceding source following </s> summary prefix </s>`, truncated to `config.max_length`.

        The source is never truncated. The end of the summary prefix gets up to a third of the remaining length, then
        the preceding text keeps its start and its end, and the following text fills what is left.
        """
        source_ids = self.tokenize(rewrite_input.source_sentence)
        remaining_length = max(self.config.max_length - len(source_ids) - _ENCODER_SPECIAL_TOKEN_COUNT, 0)

        summary_ids = _get_suffix(self.tokenize(" ".join(rewrite_input.summary_prefix)), remaining_length // 3)
        remaining_length -= len(summary_ids)

        preceding_sentences, following_sentences = self.select_context_sentences(rewrite_input)
        preceding_ids = self.tokenize(" ".join(preceding_sentences))
        if len(preceding_ids) > remaining_length:
            prefix_length = remaining_length // 2
            preceding_ids = preceding_ids[:prefix_length] + _get_suffix(preceding_ids, remaining_length - prefix_length)
        remaining_length -= len(preceding_ids)
        following_ids = self.tokenize(" ".join(following_sentences))[:remaining_length]

        segments = [
            ([self.tokenizer.bos_token_id, *preceding_ids], SentenceID.ARTICLE),
            (source_ids, SentenceID.SOURCE),
            ([*following_ids, self.tokenizer.eos_token_id], SentenceID.ARTICLE),
            ([*summary_ids, self.tokenizer.eos_token_id], SentenceID.SUMMARY_PREFIX),
        ]
        input_ids: list[int] = []
        segment_ids: list[int] = []
        for token_ids, sentence_id in segments:
            input_ids += token_ids
            segment_ids += [sentence_id.value] * len(token_ids)
        return EncoderInputs(input_ids, segment_ids, source_start=1 + len(preceding_ids))

    def make_initial_state(self, rewrite_input: RewriteInput, source_start: int) -> EditState:
        """Return the state before the first edit. The source begins at `source_start` in the encoder's input."""
        word_token_ids = (*map(self.tokenize_word, rewrite_input.source_words), (self.tokenizer.eos_token_id,))
        return EditState(
            word_token_ids,
            encoder_position=source_start,
            programmer_input_ids=self.decoder_prompt_ids + word_token_ids[0],
            interpreter_input_ids=self.decoder_prompt_ids,
        )

    def encode_edits(self, edits: Sequence[Edit]) -> list[int]:
        """Return the labels of `edits`, followed by the KEEP of the end token."""
        labels = []
        for edit in edits:
            if edit.op == "ADD":
                labels += [ADD + token_id for token_id in self.tokenize_word(edit.word)]
            else:
                labels.append(KEEP if edit.op == "KEEP" else DEL)
        return [*labels, KEEP]

    def decode_edits(self, labels: Sequence[int], source_words: Sequence[str]) -> list[Edit]:
        """Return the word-level edits of `labels`: the inverse of `encode_edits`."""
        edits = []
        remaining_words = iter(source_words)
        for is_addition, label_group in groupby(labels[:-1], key=lambda label: label >= ADD):
            if is_addition:
                token_ids = [label - ADD for label in label_group]
                text = self.tokenizer.decode(token_ids, clean_up_tokenization_spaces=False)
                text = text.replace("\N{REPLACEMENT CHARACTER}", "")  # from an incomplete UTF-8 sequence
                edits += [Edit("ADD", word) for word in text.split()]
            else:
                edits += [Edit("KEEP" if label == KEEP else "DEL", next(remaining_words)) for label in label_group]
        return edits

    @cached_property
    def text_token_mask(self) -> torch.Tensor:
        """True for each token that is not a special token. (tokenizer size,)"""
        mask = torch.ones(len(self.tokenizer), dtype=torch.bool)
        mask[self.tokenizer.all_special_ids] = False
        return mask

    @cached_property
    def word_start_mask(self) -> torch.Tensor:
        """True for each text token that begins with a space. (tokenizer size,)"""
        tokens = self.tokenizer.convert_ids_to_tokens(list(range(len(self.tokenizer))))
        return self.text_token_mask & torch.tensor([token.startswith(_WORD_START_MARKER) for token in tokens])

    def collate_encoder_inputs(self, rows: Sequence[EncoderInputs], device: torch.device) -> dict[str, torch.Tensor]:
        """Return the arguments of `BartRewriter.encode_context`."""
        input_ids = pad_sequences([row.input_ids for row in rows], self.tokenizer.pad_token_id, device)
        return {
            "input_ids": input_ids,
            "attention_mask": input_ids != self.tokenizer.pad_token_id,
            "segment_ids": pad_sequences([row.segment_ids for row in rows], SentenceID.ARTICLE.value, device),
        }

    def collate_edits(self, examples: Sequence[RewriteExample], device: torch.device) -> dict[str, torch.Tensor]:
        """Return the arguments of `ProgrammerInterpreter.forward`, with one step for each label of the gold script."""
        encoder_rows = [self.build_encoder_inputs(example.rewrite_input) for example in examples]
        step_states = []  # for each example, the state before each label
        label_rows = []
        for (rewrite_input, target), encoder_row in zip(examples, encoder_rows, strict=True):
            target_words = target.split()[:MAX_SOURCE_LENGTH]
            labels = self.encode_edits(compute_edit_script(rewrite_input.source_words, target_words))
            states = [self.make_initial_state(rewrite_input, encoder_row.source_start)]
            for label in labels[:-1]:
                states.append(states[-1].apply_edit(label))
            step_states.append(states)
            label_rows.append(labels)

        def collate_steps(get_value: Callable[[EditState], int]) -> torch.Tensor:
            return pad_sequences([list(map(get_value, states)) for states in step_states], 0, device)

        # The decoder is causal, so the last step's inputs contain those of every earlier step as prefixes.
        programmer_rows = [states[-1].programmer_input_ids for states in step_states]
        interpreter_rows = [states[-1].interpreter_input_ids for states in step_states]
        return self.collate_encoder_inputs(encoder_rows, device) | {
            "programmer_input_ids": pad_sequences(programmer_rows, self.tokenizer.pad_token_id, device),
            "interpreter_input_ids": pad_sequences(interpreter_rows, self.tokenizer.pad_token_id, device),
            "programmer_positions": collate_steps(lambda state: len(state.programmer_input_ids) - 1),
            "interpreter_positions": collate_steps(lambda state: len(state.interpreter_input_ids) - 1),
            "encoder_positions": collate_steps(lambda state: state.encoder_position),
            "previous_operations": collate_steps(lambda state: state.previous_operation),
            "labels": pad_sequences(label_rows, IGNORE_INDEX, device),
        }

    def collate_targets(self, examples: Sequence[RewriteExample], device: torch.device) -> dict[str, torch.Tensor]:
        """Return the arguments of `Seq2SeqRewriter.forward`."""
        encoder_rows = [self.build_encoder_inputs(example.rewrite_input) for example in examples]
        decoder_rows = []
        label_rows = []
        for example in examples:
            target_ids = self.tokenize(example.target)[:MAX_SOURCE_LENGTH]
            decoder_rows.append([*self.decoder_prompt_ids, *target_ids])
            label_rows.append([IGNORE_INDEX, *target_ids, self.tokenizer.eos_token_id])  # <s> is given, not predicted
        return self.collate_encoder_inputs(encoder_rows, device) | {
            "decoder_input_ids": pad_sequences(decoder_rows, self.tokenizer.pad_token_id, device),
            "labels": pad_sequences(label_rows, IGNORE_INDEX, device),
        }


def _get_suffix(token_ids: list[int], max_length: int) -> list[int]:
    return token_ids[max(len(token_ids) - max_length, 0) :]
