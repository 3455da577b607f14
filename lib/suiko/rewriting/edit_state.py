"""Section 3.2.2: apply edit labels one at a time, tracking the current source word and the output so far.

KEEP and DEL act on whole words, so no word can be split. ADD appends one of BART's subword tokens.
"""

from dataclasses import dataclass, replace
from typing import Self

KEEP, DEL, ADD, START = range(4)
"""Operation ids. The label `ADD + token_id` adds that token. START is the first step's previous operation."""


@dataclass(frozen=True)
class EditState:
    """The state after the edits z_{1:t-1}, which determines k_t and j_{t-1} of equation 6."""

    word_token_ids: tuple[tuple[int, ...], ...]
    """The tokens of each source word. The last word is the end token, whose KEEP ends the script."""
    encoder_position: int
    """The position of the current word's first token in the encoder's input."""
    programmer_input_ids: tuple[int, ...]
    """The decoder prompt and w_{1:k_t}, the source up to and including the current word."""
    interpreter_input_ids: tuple[int, ...]
    """The decoder prompt and y_{1:j_{t-1}}, the output so far."""
    word_index: int = 0
    labels: tuple[int, ...] = ()

    @property
    def remaining_word_count(self) -> int:
        """The number of words still to keep or delete, the end token included."""
        return len(self.word_token_ids) - self.word_index

    @property
    def is_at_end_token(self) -> bool:
        return self.remaining_word_count == 1

    @property
    def is_finished(self) -> bool:
        return self.remaining_word_count == 0

    @property
    def previous_operation(self) -> int:
        return min(self.labels[-1], ADD) if self.labels else START

    @property
    def added_token_count(self) -> int:
        return len(self.labels) - self.word_index

    def apply_edit(self, label: int) -> Self:
        """Return the state after `label`."""
        labels = (*self.labels, label)
        if label >= ADD:
            return replace(self, labels=labels, interpreter_input_ids=(*self.interpreter_input_ids, label - ADD))
        if self.is_at_end_token:
            return replace(self, labels=labels, word_index=self.word_index + 1)
        current_word_ids = self.word_token_ids[self.word_index]
        next_word_ids = self.word_token_ids[self.word_index + 1]
        output_ids = current_word_ids if label == KEEP else ()
        return replace(
            self,
            labels=labels,
            word_index=self.word_index + 1,
            encoder_position=self.encoder_position + len(current_word_ids),
            programmer_input_ids=self.programmer_input_ids + next_word_ids,
            interpreter_input_ids=self.interpreter_input_ids + output_ids,
        )
