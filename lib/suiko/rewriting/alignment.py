"""Section 3.1: pair each summary sentence with the article sentence that it was most likely edited from."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from suiko.results import Result, Results, render_rows, to_json_value
from suiko.rewriting.edit_offsets import EditWithOffsets, attach_offsets
from suiko.rewriting.edit_scripts import compute_edit_script
from suiko.text.language import Language
from suiko.text.sentences import split_sentences
from suiko.text.words import tokenize_words

Pairing = Literal["distance", "rouge-l"]

_BLOCK_CELL_COUNT = 1 << 20
_MIN_BLOCK_ROW_COUNT = 32


@dataclass(frozen=True)
class Pair(Result):
    """A summary sentence (`target`) and the article sentence that is aligned with it (`source`)."""

    view = "pairs"

    source: str
    target: str
    distance: float
    recall: float
    """ROUGE-L recall of the target, over the same words as the distance."""
    source_index: int
    target_index: int
    language: Language

    @property
    def edits(self) -> list[EditWithOffsets]:
        """The edit script from `source` to `target`."""
        source_words = tokenize_words(self.source, self.language)
        target_words = tokenize_words(self.target, self.language)
        edits = compute_edit_script(source_words, target_words)
        return attach_offsets(edits, self.source, self.target, self.language)

    def to_dict(self) -> dict[str, Any]:
        """Return the row that the command writes."""
        return {
            "source": self.source,
            "target": self.target,
            "distance": self.distance,
            "edits": to_json_value(self.edits),
        }


class PairList(Results[Pair]):
    """The pairs of one article."""

    def _repr_html_(self) -> str:
        return render_rows(Pair.view, self.to_dict())


class PairLists(list[PairList]):
    """The pairs of each of several articles."""

    def to_dict(self) -> list[list[dict[str, Any]]]:
        """Return the command's rows for each article."""
        return [pair_list.to_dict() for pair_list in self]

    def _repr_html_(self) -> str:
        rows = [{"id": index, **row} for index, article_rows in enumerate(self.to_dict()) for row in article_rows]
        return render_rows(Pair.view, rows)


class Alignment:
    """The best article sentence for each summary sentence, under both pairings."""

    def __init__(self, article: str, summary: str, language: Language = "en") -> None:
        self.language = language
        self.sources = [sentence.text for sentence in split_sentences(article, language)]
        self.targets = [sentence.text for sentence in split_sentences(summary, language)]
        self.source_words = [tokenize_words(sentence, language) for sentence in self.sources]
        self.target_words = [tokenize_words(sentence, language) for sentence in self.targets]
        self._source_indices: dict[Pairing, list[int]] = {"distance": [], "rouge-l": []}
        if self.sources:
            self._find_best_sources()

    def _find_best_sources(self) -> None:
        """Fill `_source_indices` from blocks of the target-by-source matrix, so that memory is linear in the input."""
        source_lengths = np.array([len(source) for source in self.source_words])
        block_row_count = max(_BLOCK_CELL_COUNT // len(self.sources), _MIN_BLOCK_ROW_COUNT)
        for start in range(0, len(self.targets), block_row_count):
            block = self.target_words[start : start + block_row_count]
            lcs_lengths = cdist(block, self.source_words, scorer=LCSseq.similarity, dtype=np.int32)
            target_lengths = np.array([[len(target)] for target in block])
            distances = _compute_distance(source_lengths, target_lengths, lcs_lengths)
            self._source_indices["distance"] += distances.argmin(axis=1).tolist()
            self._source_indices["rouge-l"] += lcs_lengths.argmax(axis=1).tolist()

    def make_pairs(self, pairing: Pairing = "distance") -> list[Pair]:
        """Return one pair for each summary sentence, before any threshold."""
        return [
            self._make_pair(source_index, target_index)
            for target_index, source_index in enumerate(self._source_indices[pairing])
        ]

    def _make_pair(self, source_index: int, target_index: int) -> Pair:
        source_words = self.source_words[source_index]
        target_words = self.target_words[target_index]
        lcs_length = LCSseq.similarity(source_words, target_words)
        return Pair(
            source=self.sources[source_index],
            target=self.targets[target_index],
            distance=_compute_distance(len(source_words), len(target_words), lcs_length),
            recall=lcs_length / len(target_words),
            source_index=source_index,
            target_index=target_index,
            language=self.language,
        )


def _compute_distance(source_length: Any, target_length: Any, lcs_length: Any) -> Any:
    """Equation 1, lev(d, s) / |d|, where lev = |d| + |s| - 2 LCS. The arguments are integers or integer arrays."""
    return (source_length + target_length - 2 * lcs_length) / source_length
