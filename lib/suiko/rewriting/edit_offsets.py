"""Edits as users see them: in the original spelling, with character offsets into the source sentence."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

from suiko.rewriting.edit_scripts import Edit, Operation
from suiko.text.aligned_text import Span
from suiko.text.language import Language
from suiko.text.words import find_word_spans


class EditWithOffsets(Edit):
    """An `Edit` with its span of the source, which still unpacks and compares as `(op, word)`.

    An ADD has an empty span, at its insertion point.
    """

    start: int
    end: int
    space: str
    """The text between the previous word and this one: in the source, or for an ADD in the target."""

    def __new__(cls, op: Operation, word: str, start: int = 0, end: int = 0, space: str = "") -> Self:
        edit = super().__new__(cls, op, word)
        edit.start = start
        edit.end = end
        edit.space = space
        return edit

    def _asdict(self) -> dict[str, Any]:
        return {"op": self.op, "word": self.word, **vars(self)}


def attach_offsets(edits: Iterable[Edit], source: str, target: str, language: Language) -> list[EditWithOffsets]:
    """Map `edits`, a script over normalized words, onto the original text of `source` and `target`."""
    source_words = _iterate_spaced_words(source, language)
    target_words = _iterate_spaced_words(target, language)
    offset_edits = []
    source_offset = 0
    for op, _ in edits:
        if op == "ADD":
            span, space = next(target_words)
            offset_edits.append(EditWithOffsets(op, span.text, source_offset, source_offset, space))
            continue
        if op == "KEEP":
            next(target_words)
        span, space = next(source_words)
        offset_edits.append(EditWithOffsets(op, span.text, span.start, span.end, space))
        source_offset = span.end
    return offset_edits


def make_identity_edits(sentence: str, language: Language) -> list[EditWithOffsets]:
    """Return a KEEP for each word of `sentence`."""
    return [
        EditWithOffsets("KEEP", span.text, span.start, span.end, space)
        for span, space in _iterate_spaced_words(sentence, language)
    ]


def _iterate_spaced_words(sentence: str, language: Language) -> Iterator[tuple[Span, str]]:
    """Yield each word's span and the text between the previous word and it."""
    previous_end = 0
    for span in find_word_spans(sentence, language):
        yield span, sentence[previous_end : span.start]
        previous_end = span.end
