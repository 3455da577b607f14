"""Edit scripts: the KEEP, DEL and ADD steps that turn one word sequence into another."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

Operation = Literal["KEEP", "DEL", "ADD"]
OPERATIONS: tuple[Operation, ...] = ("KEEP", "DEL", "ADD")


class Edit(NamedTuple):
    """An operation, and the word that it keeps, deletes or adds."""

    op: Operation
    word: str


def compute_edit_script(source_words: Sequence[str], target_words: Sequence[str]) -> list[Edit]:
    """Return a shortest script from `source_words` to `target_words`, with ADD before DEL as in section 3.2."""
    edits: list[Edit] = []
    source_index = 0
    target_index = 0
    for source_start, target_start, match_length in Indel.editops(source_words, target_words).as_matching_blocks():
        edits += [Edit("ADD", word) for word in target_words[target_index:target_start]]
        edits += [Edit("DEL", word) for word in source_words[source_index:source_start]]
        source_index = source_start + match_length
        target_index = target_start + match_length
        edits += [Edit("KEEP", word) for word in source_words[source_start:source_index]]
    return edits


def apply_edit_script(source_words: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    """Return the words that result from applying `edits` to `source_words`."""
    remaining_words = iter(source_words)
    output_words = []
    for edit in edits:
        word = edit.word if edit.op == "ADD" else next(remaining_words)
        if edit.op != "DEL":
            output_words.append(word)
    return output_words
