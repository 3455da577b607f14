"""Sentence compression: select deletion spans, and apply them to a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from suiko.rewriting.edit_offsets import EditWithOffsets, make_identity_edits
from suiko.rewriting.edit_scripts import Edit
from suiko.summarization.analysis import DeletionSpan, SentenceAnalysis
from suiko.summarization.detokenization import Rewrite, balance_quotation_marks, detokenize_edits, make_identity_rewrite
from suiko.text.sentences import Sentence
from suiko.text.words import find_word_spans, get_rouge_tokens, tokenize_words

# The cost of each deletion, in expected ROUGE matches.
PARENTHETICAL_PENALTY = 0.02
NON_PARENTHETICAL_PENALTY = 0.15


class PronounReplacement(NamedTuple):
    """The name that replaces the pronoun at `word_index`."""

    word_index: int
    name: str


@dataclass(frozen=True)
class Compression:
    """A sentence with a subset of its words."""

    sentence: Sentence
    keep_mask: tuple[bool, ...]
    """One value for each of `sentence.words`."""
    total_deletion_penalty: float = 0.0
    pronoun_replacement: PronounReplacement | None = None
    is_verbatim: bool = False
    """Whether the text is copied unchanged, even if its quotation marks are unbalanced."""

    @cached_property
    def edit_script(self) -> list[Edit]:
        """The edits over the normalized words."""
        replacement = self.pronoun_replacement
        edits = []
        for word_index, (word, is_kept) in enumerate(zip(self.sentence.words, self.keep_mask, strict=True)):
            if is_kept and replacement and word_index == replacement.word_index:
                edits += _build_replacement_edits(word, replacement.name)
            else:
                edits.append(Edit("KEEP" if is_kept else "DEL", word))
        return edits

    @cached_property
    def rouge_tokens(self) -> list[str]:
        output_words = [word for op, word in self.edit_script if op != "DEL"]
        return get_rouge_tokens(output_words, self.sentence.language)

    @cached_property
    def rewrite(self) -> Rewrite:
        """The output text, and the edits over the words as they are written."""
        if self.is_verbatim:
            return make_identity_rewrite(self.sentence)
        if self.sentence.language == "ja":
            return self._detokenize_japanese()
        return self._detokenize_english()

    def _detokenize_english(self) -> Rewrite:
        name = self.pronoun_replacement.name if self.pronoun_replacement else ""
        written_words = [span.text for span in find_word_spans(name)]
        spellings = dict(zip(tokenize_words(name), written_words, strict=True))
        return balance_quotation_marks(detokenize_edits(self.sentence, self.edit_script, spellings))

    def _detokenize_japanese(self) -> Rewrite:
        edits = []
        for edit, is_kept in zip(make_identity_edits(self.sentence.text, "ja"), self.keep_mask, strict=True):
            edits.append(edit if is_kept else EditWithOffsets("DEL", edit.word, edit.start, edit.end, edit.space))
        text = "".join(edit.space + edit.word for edit in edits if edit.op == "KEEP")
        return Rewrite(text.strip(), edits)


class _SpanSelection(NamedTuple):
    spans: tuple[DeletionSpan, ...]
    end: int
    score: float


def select_deletion_spans(
    spans: Sequence[DeletionSpan], token_gains: np.ndarray, deletion_penalty: float
) -> tuple[DeletionSpan, ...]:
    """Return the non-overlapping `spans` whose deletion maximizes the remaining `token_gains` minus the penalties.

    This is weighted interval scheduling. Each span costs `deletion_penalty` in addition to its base penalty.
    """
    prefix_sums = [0.0, *np.cumsum(token_gains).tolist()]
    selections = [_SpanSelection(spans=(), end=0, score=0.0)]
    for span in sorted(spans, key=lambda span: span.end):
        deleted_gain = prefix_sums[span.end] - prefix_sums[span.start]
        improvement = -deleted_gain - _get_base_penalty(span) - deletion_penalty
        if improvement > 0:
            compatible_selections = [selection for selection in selections if selection.end <= span.start]
            previous = max(compatible_selections, key=lambda selection: selection.score)
            selections.append(_SpanSelection((*previous.spans, span), span.end, previous.score + improvement))
    return max(selections, key=lambda selection: selection.score).spans


def compress_sentence(
    sentence: Sentence, analysis: SentenceAnalysis, spans: Sequence[DeletionSpan], deletion_penalty: float
) -> Compression:
    """Return `sentence` without its prefix, without `spans`, and without the punctuation that those leave behind."""
    keep_mask = [word_index >= analysis.prefix_length for word_index in range(len(sentence.words))]
    total_deletion_penalty = 0.0
    for span in spans:
        for word_index in range(span.start, span.end):
            keep_mask[word_index] = False
        if span.closing_comma_index is not None and not _follows_kept_parenthetical(sentence, analysis, span, spans):
            keep_mask[span.closing_comma_index] = False
        total_deletion_penalty += _get_base_penalty(span) + deletion_penalty
    if spans:
        _delete_trailing_separator(sentence.words, keep_mask)
    return Compression(sentence, tuple(keep_mask), total_deletion_penalty)


def _get_base_penalty(span: DeletionSpan) -> float:
    return PARENTHETICAL_PENALTY if span.is_parenthetical else NON_PARENTHETICAL_PENALTY


def _follows_kept_parenthetical(
    sentence: Sentence, analysis: SentenceAnalysis, span: DeletionSpan, deleted_spans: Sequence[DeletionSpan]
) -> bool:
    """Return whether the kept text before `span` ends in a parenthetical, which then needs the closing comma."""
    starts_by_end = {deleted_span.end: deleted_span.start for deleted_span in deleted_spans}
    start = span.start
    while start in starts_by_end:
        start = starts_by_end[start]
    follows_single_word_parenthetical = start >= 2 and sentence.words[start - 2] == ","
    return follows_single_word_parenthetical or any(
        other_span.closing_comma_index == start for other_span in analysis.deletion_spans
    )


def _delete_trailing_separator(words: Sequence[str], keep_mask: list[bool]) -> None:
    """Clear `keep_mask` for a comma or semicolon that would directly precede the final period."""
    kept_indices = [word_index for word_index, is_kept in enumerate(keep_mask) if is_kept]
    if len(kept_indices) < 2:
        return
    separator_index, last_index = kept_indices[-2:]
    if words[separator_index] in (",", ";") and words[last_index] == ".":
        keep_mask[separator_index] = False


def _build_replacement_edits(pronoun: str, name: str) -> list[Edit]:
    edits = [Edit("ADD", word) for word in tokenize_words(name)]
    if pronoun in ("his", "her"):
        edits.append(Edit("ADD", "'s"))
    edits.append(Edit("DEL", pronoun))
    return edits
