"""Step 2: retrieve the source sentences that are relevant to a claim, and join them into a self-contained premise."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from suiko.factcheck.quantities import Quantity, parse_quantities
from suiko.factcheck.scales import add_scaled_values, find_table_scales
from suiko.text import japanese
from suiko.text.document import MAX_EVIDENCE_LENGTH, Document
from suiko.text.language import Language
from suiko.text.sentences import Sentence

if TYPE_CHECKING:
    import torch

_ANAPHOR_PATTERN = re.compile(
    rf"(?i)\W*(?:\w+,? )?(?:s?he|his|her|they|their|its?|this|these|that)\b|{japanese.ANAPHOR_PATTERN.pattern}"
)
_MAX_LEXICAL_MATCH_COUNT = 5
_MAX_DENSE_MATCH_COUNT = 4
_EXPANDED_MATCH_COUNT = 2
"""The number of best matches whose neighboring sentences are candidates for evidence."""
_MIN_TERM_RECALL = 0.75
_MAX_HEADING_COUNT = 2
_MAX_HEADING_LENGTH = 100


class SourceDocument(Document):
    """The document that claims are checked against."""

    @cached_property
    def quantities(self) -> list[list[Quantity]]:
        """The quantities of each sentence. Those of a table row also take the scales that the document states."""
        has_table = any(sentence.kind == "table row" for sentence in self.sentences)
        scales = find_table_scales(self.text) if has_table else []
        quantities_by_sentence = []
        for sentence in self.sentences:
            quantities = parse_quantities(sentence.standalone_text, self.language)
            if sentence.kind == "table row":
                quantities = [add_scaled_values(quantity, scales) for quantity in quantities]
            quantities_by_sentence.append(quantities)
        return quantities_by_sentence

    @cached_property
    def embeddings(self) -> torch.Tensor:
        """Sentence embeddings of shape (sentences, hidden_size)."""
        from suiko.factcheck.dense_retrieval import embed_sentences

        return embed_sentences([sentence.standalone_text for sentence in self.sentences])

    def get_row_label(self, index: int) -> str:
        """Return the lowercased first cell of sentence `index`, or "" if that is a number or not in a table row."""
        sentence = self.sentences[index]
        if sentence.kind != "table row":
            return ""
        first_cell = re.split(r"[|\t]", sentence.text.lstrip("|"))[0]
        label = first_cell.strip(" *").lower()
        return label if len(label) > 1 and not label[0].isdigit() else ""

    def select_evidence_indices(self, claim: Sentence) -> list[int]:
        """Return the indices of the evidence for `claim`, best first. A short source is selected whole."""
        max_length = MAX_EVIDENCE_LENGTH[self.language]
        match_indices = self._retrieve_matches(claim)
        candidate_indices = [*match_indices, *self._find_context_indices(claim.terms, match_indices)]
        if len(self.text) < max_length:
            candidate_indices += range(len(self.sentences))
        selected_indices = self._extend_selection(match_indices[:1], candidate_indices, max_length)
        if claim.language != self.language or self._covers_terms(selected_indices, claim.terms):
            return selected_indices
        # Lexical retrieval finds only part of a paraphrased claim, and the rest is usually in an adjacent sentence.
        neighbor_indices = self._get_neighbor_indices(match_indices[:_EXPANDED_MATCH_COUNT], offsets=(1, -1))
        prose_indices = [index for index in neighbor_indices if self.sentences[index].kind != "table row"]
        reduced_max_length = max_length - max_length // 3
        return self._extend_selection(selected_indices, prose_indices, reduced_max_length)

    def build_premise(self, sentence_indices: Sequence[int]) -> str:
        """Join the sentences in source order. Each section starts with its heading, which may negate its content."""
        sentences = [self.sentences[index] for index in sorted(sentence_indices)]
        headings = {heading for sentence in sentences for heading in sentence.normalized_heading_path}
        body_sentences = [sentence for sentence in sentences if sentence.text.strip("*:") not in headings]
        sections = []
        for heading_path, section in groupby(body_sentences or sentences, attrgetter("normalized_heading_path")):
            text = self.separator.join(self._add_full_stop(sentence.standalone_text) for sentence in section)
            prefixes = [heading[:_MAX_HEADING_LENGTH] for heading in heading_path[-_MAX_HEADING_COUNT:]]
            sections.append(": ".join([*prefixes, text]))
        return self.separator.join(sections)

    def _add_full_stop(self, text: str) -> str:
        full_stop = "。" if self.language == "ja" else "."
        return text + full_stop if text[-1].isalnum() else text

    def _retrieve_matches(self, claim: Sentence) -> list[int]:
        if claim.language == self.language:
            return self.retrieve_sentence_indices(claim.terms, _MAX_LEXICAL_MATCH_COUNT)
        from suiko.factcheck.dense_retrieval import find_nearest_indices

        return find_nearest_indices(claim.text, self.embeddings, _MAX_DENSE_MATCH_COUNT)

    def _find_context_indices(self, query_terms: Sequence[str], match_indices: list[int]) -> list[int]:
        """Return the sentences that the best matches need as context, most important first."""
        top_indices = match_indices[:_EXPANDED_MATCH_COUNT]
        # The antecedent of a leading pronoun.
        context_indices = [
            index - 1 for index in top_indices if index > 0 and _ANAPHOR_PATTERN.match(self.sentences[index].text)
        ]
        # For each term that no match contains, its last mention before the best match, or else its first mention.
        for term in dict.fromkeys(query_terms):
            term_indices = self.inverted_index.get(term, set())
            if term_indices and term_indices.isdisjoint(match_indices):
                earlier_indices = [index for index in term_indices if index < match_indices[0]]
                context_indices.append(max(earlier_indices, default=min(term_indices)))
        # The reply to a dialogue turn, the turn that it replies to, and the turn after the reply.
        turn_indices = [index for index in top_indices if self.sentences[index].kind == "turn"]
        for offset in (1, -1, 2):
            context_indices += self._get_neighbor_indices(turn_indices, [offset])
        return context_indices

    def _extend_selection(
        self, selected_indices: list[int], candidate_indices: Iterable[int], max_length: int
    ) -> list[int]:
        """Return `selected_indices` plus each candidate that fits in `max_length` characters.

        A table header is skipped, since each row's `standalone_text` repeats it.
        """
        indices = list(selected_indices)
        remaining_length = max_length - sum(len(self.sentences[index].standalone_text) for index in indices)
        for index in candidate_indices:
            sentence = self.sentences[index]
            length = len(sentence.standalone_text)
            if index not in indices and length <= remaining_length and sentence.kind != "table header":
                indices.append(index)
                remaining_length -= length
        return indices

    def _get_neighbor_indices(self, sentence_indices: Sequence[int], offsets: Sequence[int]) -> list[int]:
        neighbor_indices = [index + offset for index in sentence_indices for offset in offsets]
        return [index for index in neighbor_indices if 0 <= index < len(self.sentences)]

    def _covers_terms(self, sentence_indices: list[int], query_terms: Sequence[str]) -> bool:
        covered_count = sum(
            not self.inverted_index.get(term, set()).isdisjoint(sentence_indices) for term in query_terms
        )
        return covered_count >= _MIN_TERM_RECALL * len(query_terms)


@lru_cache(8)
def get_source_document(text: str, language: Language) -> SourceDocument:
    """Return a cached `SourceDocument`, so that an article is analyzed once for all its summaries."""
    return SourceDocument(text, language)
