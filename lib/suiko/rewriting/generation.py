"""Decode edit scripts: greedy and beam search for the programmer-interpreter, and `generate()` for the baseline."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from suiko.errors import SuikoError
from suiko.models.batching import map_in_length_batches
from suiko.rewriting.edit_scripts import Edit, compute_edit_script
from suiko.rewriting.edit_state import ADD, DEL, KEEP, EditState
from suiko.rewriting.examples import RewriteInput
from suiko.rewriting.modeling import BartRewriter, EditFeatures, ProgrammerInterpreter
from suiko.rewriting.tree_decoder import TreeDecoder

MAX_ADDED_TOKENS = 24
"""The number of ADD labels that one script may have."""
MAX_BASELINE_EXTRA_TOKENS = 15
"""The number of tokens by which the baseline's output may be longer than its source."""

_MIN_BATCH_TOKENS = 6000
_BATCH_TOKENS_PER_GIB = 2000  # the cross-attention cache of bart-large in float32 then takes a fifth of the memory


@torch.inference_mode()
def generate_edits(
    model: BartRewriter, rewrite_inputs: Sequence[RewriteInput], *, num_beams: int | None = None, keep_bias: float = 0.0
) -> list[list[Edit]]:
    """Return the edit script that `model`, in evaluation mode, predicts for each of `rewrite_inputs`.

    `num_beams` defaults to `model.config.num_beams`. `keep_bias` is added to the log-probability of KEEP at every
    step, so a positive value gives fewer edits.
    """
    beam_count = model.config.num_beams if num_beams is None else num_beams
    if beam_count < 1:
        raise SuikoError(f"num_beams is {beam_count}; set it to 1 or more")
    if keep_bias and not isinstance(model, ProgrammerInterpreter):
        raise SuikoError(f"keep_bias is {keep_bias}, but {type(model).__name__} has no KEEP label; set it to 0")

    def generate_batch(batch: list[RewriteInput]) -> list[list[Edit]]:
        if not isinstance(model, ProgrammerInterpreter):
            return _generate_baseline_edits(model, batch, beam_count)
        scorer = EditScorer(model, batch, keep_bias)
        final_states = run_greedy_search(scorer) if beam_count == 1 else run_beam_search(scorer, beam_count)
        return [
            model.collator.decode_edits(state.labels, rewrite_input.source_words)
            for state, rewrite_input in zip(final_states, batch, strict=True)
        ]

    lengths = [len(model.collator.build_encoder_inputs(rewrite_input).input_ids) for rewrite_input in rewrite_inputs]
    return map_in_length_batches(generate_batch, rewrite_inputs, lengths, get_max_batch_tokens(model.device))


def get_max_batch_tokens(device: torch.device) -> int:
    """Return the number of padded encoder tokens in a batch: proportional to the memory of a CUDA device."""
    if device.type != "cuda":
        return _MIN_BATCH_TOKENS
    memory_gib = torch.cuda.get_device_properties(device).total_memory / 2**30
    return max(int(memory_gib * _BATCH_TOKENS_PER_GIB), _MIN_BATCH_TOKENS)


class EditScorer:
    """Score the next label of partial scripts for one batch of inputs, which is encoded once."""

    def __init__(self, model: ProgrammerInterpreter, rewrite_inputs: Sequence[RewriteInput], keep_bias: float) -> None:
        self.model = model
        self.keep_bias = keep_bias
        collator = model.collator
        encoder_rows = [collator.build_encoder_inputs(rewrite_input) for rewrite_input in rewrite_inputs]
        self.initial_states = [
            collator.make_initial_state(rewrite_input, encoder_row.source_start)
            for rewrite_input, encoder_row in zip(rewrite_inputs, encoder_rows, strict=True)
        ]
        batch = collator.collate_encoder_inputs(encoder_rows, model.device)
        self._encoder_states = model.encode_context(**batch)
        self._decoder = TreeDecoder(model.bart.decoder, self._encoder_states, batch["attention_mask"])
        self._text_token_mask = self._resize_token_mask(collator.text_token_mask)
        self._word_start_mask = self._resize_token_mask(collator.word_start_mask)

        # The programmer's states do not depend on the edits, so one pass computes them all.
        sources = [tuple(chain(collator.decoder_prompt_ids, *state.word_token_ids)) for state in self.initial_states]
        self._decoder.compute_last_states(range(len(sources)), sources)

    def compute_scores(self, rows: list[int], states: list[EditState], *, is_greedy: bool = False) -> Tensor:
        """Return log P_edit plus the KEEP bias, (states, V + 2), with -inf for each label that a state cannot take.

        `rows` has each state's index in the batch. With `is_greedy`, only the best label of each state is reliable:
        no ADD(w) is likelier than ADD itself, so the tokens are not scored where KEEP beats ADD.
        """
        step_values = [
            (state.encoder_position, state.previous_operation, state.added_token_count, state.is_at_end_token)
            for state in states
        ]
        step_tensor = torch.tensor(step_values, device=self.model.device)
        encoder_positions, previous_operations, added_token_counts, is_at_end_token = step_tensor.T
        features = EditFeatures(
            self._decoder.compute_last_states(rows, [state.programmer_input_ids for state in states]),
            self._decoder.compute_last_states(rows, [state.interpreter_input_ids for state in states]),
            self._encoder_states[rows, encoder_positions],
            previous_operations,
        )
        scores = self.model.head(features, min_add_log_odds=self.keep_bias if is_greedy else None)
        scores[:, KEEP] += self.keep_bias

        # The end token cannot be deleted, and an addition must begin with a new word.
        scores[:, DEL].masked_fill_(is_at_end_token.bool(), -torch.inf)
        is_after_add = (previous_operations == ADD)[:, None]
        can_add = torch.where(is_after_add, self._text_token_mask, self._word_start_mask)  # (states, V)
        can_add &= (added_token_counts < MAX_ADDED_TOKENS)[:, None]
        scores[:, ADD:].masked_fill_(~can_add, -torch.inf)
        return scores

    def _resize_token_mask(self, token_mask: Tensor) -> Tensor:
        """Pad or truncate to (V,): a model's vocabulary may differ in size from its tokenizer's."""
        padding = (0, self.model.head.vocab_size - len(token_mask))
        return torch.nn.functional.pad(token_mask, padding, value=False).to(self.model.device)


def run_greedy_search(scorer: EditScorer) -> list[EditState]:
    """Return the final state of each input, taking the best label at every step."""
    states = list(scorer.initial_states)
    while active_rows := [row for row, state in enumerate(states) if not state.is_finished]:
        scores = scorer.compute_scores(active_rows, [states[row] for row in active_rows], is_greedy=True)
        for row, label in zip(active_rows, scores.argmax(dim=1).tolist(), strict=True):
            states[row] = states[row].apply_edit(label)
    return states


class Hypothesis(NamedTuple):
    """A partial or finished script, and the sum of its labels' scores."""

    score: float
    state: EditState


def run_beam_search(scorer: EditScorer, num_beams: int) -> list[EditState]:
    """Return the final state of each input's best script, keeping `num_beams` hypotheses at every step."""
    beams = [[Hypothesis(0.0, state)] for state in scorer.initial_states]  # each sorted, best first
    while active_rows := [row for row, beam in enumerate(beams) if not _is_search_finished(beam, scorer.keep_bias)]:
        candidates: dict[int, list[Hypothesis]] = defaultdict(list)
        parent_rows = []
        parents = []
        for row in active_rows:
            for hypothesis in beams[row]:
                if hypothesis.state.is_finished:
                    candidates[row].append(hypothesis)
                else:
                    parent_rows.append(row)
                    parents.append(hypothesis)

        scores = scorer.compute_scores(parent_rows, [parent.state for parent in parents])
        top_scores, top_labels = scores.topk(min(num_beams, scores.shape[1]))
        expansions = zip(parent_rows, parents, top_scores.tolist(), top_labels.tolist(), strict=True)
        for row, parent, label_scores, labels in expansions:
            for label_score, label in zip(label_scores, labels, strict=True):
                if label_score > -torch.inf:
                    candidates[row].append(Hypothesis(parent.score + label_score, parent.state.apply_edit(label)))

        for row in active_rows:
            beams[row] = sorted(candidates[row], key=lambda hypothesis: -hypothesis.score)[:num_beams]
    return [beam[0].state for beam in beams]


def _is_search_finished(beam: list[Hypothesis], keep_bias: float) -> bool:
    """Return whether the best hypothesis is finished and no other can overtake it.

    Log-probabilities only lower a score, so it can rise by no more than `keep_bias` for each remaining word.
    """
    max_word_gain = max(keep_bias, 0.0)
    max_final_score = max(score + max_word_gain * state.remaining_word_count for score, state in beam)
    return beam[0].state.is_finished and beam[0].score >= max_final_score


def _generate_baseline_edits(
    model: BartRewriter, rewrite_inputs: list[RewriteInput], num_beams: int
) -> list[list[Edit]]:
    """Generate each target sentence, and return the shortest script from the source to it."""
    collator = model.collator
    encoder_rows = [collator.build_encoder_inputs(rewrite_input) for rewrite_input in rewrite_inputs]
    batch = collator.collate_encoder_inputs(encoder_rows, model.device)
    max_lengths = [
        len(collator.decoder_prompt_ids)
        + len(collator.tokenize(rewrite_input.source_sentence))
        + MAX_BASELINE_EXTRA_TOKENS
        for rewrite_input in rewrite_inputs
    ]
    sequences = model.bart.generate(
        encoder_outputs=BaseModelOutput(last_hidden_state=model.encode_context(**batch)),
        attention_mask=batch["attention_mask"],
        decoder_input_ids=torch.tensor([collator.decoder_prompt_ids] * len(rewrite_inputs), device=model.device),
        max_length=max(max_lengths),
        num_beams=num_beams,
    )
    scripts = []
    for rewrite_input, token_ids, max_length in zip(rewrite_inputs, sequences.tolist(), max_lengths, strict=True):
        text = collator.tokenizer.decode(token_ids[:max_length], skip_special_tokens=True)
        scripts.append(compute_edit_script(rewrite_input.source_words, text.split()))
    return scripts
