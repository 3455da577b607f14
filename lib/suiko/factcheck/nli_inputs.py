"""Build the premise and hypothesis that the verifier reads, in training and in scoring."""

import re
from collections import Counter
from dataclasses import dataclass

from suiko.factcheck.comparisons import verify_comparison
from suiko.factcheck.evidence import SourceDocument
from suiko.factcheck.quantities import Quantity, parse_quantities
from suiko.factcheck.quantity_matching import find_matching_quantity, is_difference
from suiko.factcheck.symbols import find_conflicting_symbols
from suiko.text.aligned_text import AlignedText, Span
from suiko.text.sentences import Sentence

_TOKENIZATION_SPACE_PATTERN = re.compile(r" (?=[.,;:!?%)]|'s\b|n't\b)|(?<=[($£]) ")
_CHANGE_PATTERN = re.compile(r"\b(?:by|up|down|more|fewer|less|over|under)\b|\d\w{0,3}(?:増|減|[上下]回|多|少な|高|安)")
_LATIN_WORD_PATTERN = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True)
class NLIInput:
    """A claim and its evidence as an entailment problem."""

    claim: Sentence
    evidence_indices: list[int]
    """The source sentences in `premise`, best first."""
    premise: str
    hypothesis: AlignedText
    """The claim, with the premise's capitalization and spelling of quantities."""
    unsupported_quantities: list[Span]
    """The claim's quantities, symbols and comparisons that the source does not support."""


def build_nli_input(claim: Sentence, source: SourceDocument) -> NLIInput:
    """Retrieve the evidence for `claim`, and check its quantities against `source` by rule."""
    evidence_indices = source.select_evidence_indices(claim)
    search_indices = _order_quantity_search(claim, source, evidence_indices)
    replacements = []
    unsupported_spans = []
    for quantity in parse_quantities(claim.text, claim.language):
        source_quantities = [stated for index in search_indices for stated in source.quantities[index]]
        spelling = find_matching_quantity(quantity, source_quantities)
        if not spelling:
            if not _is_derivable(quantity, claim, source, evidence_indices):
                unsupported_spans.append(claim.get_span(quantity.start, quantity.end))
            continue
        if spelling != quantity.text:
            replacements.append((quantity.start, quantity.end, spelling))
        # Lexical retrieval misses a sentence that has the same value in another spelling.
        match_index = _find_sentence_with_quantity(quantity, source, search_indices)
        if match_index is not None and match_index not in evidence_indices and quantity.hedge != "loose":
            evidence_indices.append(match_index)

    evidence = [source.sentences[index] for index in evidence_indices]
    unsupported_spans += find_conflicting_symbols(claim, evidence[0])
    premise = _TOKENIZATION_SPACE_PATTERN.sub("", source.build_premise(evidence_indices))
    match verify_comparison(claim, evidence):
        case True:  # the comparison follows from the evidence, so the premise may state it
            premise += source.separator + claim.text
        case False:
            unsupported_spans.append(claim.span)
    hypothesis = _match_capitalization(claim.aligned_text.replace_ranges(replacements), premise)
    return NLIInput(claim, evidence_indices, premise, hypothesis, unsupported_spans)


def _order_quantity_search(claim: Sentence, source: SourceDocument, evidence_indices: list[int]) -> list[int]:
    """Return the indices of the sentences that may support a quantity of `claim`, evidence first.

    If the claim names some table rows by their labels, the values in other labeled rows do not support it.
    """
    other_indices = [index for index in range(len(source.sentences)) if index not in evidence_indices]
    indices = evidence_indices + other_indices
    row_labels = {index: label for index in indices if (label := source.get_row_label(index))}
    claim_text = claim.text.lower()
    named_rows = {index for index, label in row_labels.items() if label in claim_text}
    if not named_rows:
        return indices
    return [index for index in indices if index in named_rows or index not in row_labels]


def _find_sentence_with_quantity(quantity: Quantity, source: SourceDocument, search_indices: list[int]) -> int | None:
    return next((index for index in search_indices if find_matching_quantity(quantity, source.quantities[index])), None)


def _is_derivable(quantity: Quantity, claim: Sentence, source: SourceDocument, evidence_indices: list[int]) -> bool:
    """Return whether a reader could count `quantity`, or compute it as a difference of two values in the evidence."""
    if quantity.hedge == "loose":
        return True
    if not _CHANGE_PATTERN.search(claim.text):
        return False
    return any(is_difference(quantity, source.quantities[index]) for index in evidence_indices)


def _match_capitalization(claim: AlignedText, premise: str) -> AlignedText:
    """Recase an all-lowercase `claim` as in `premise`, since the models treat "qpr" and "QPR" as different entities.

    Any claim also gets an initial capital, and loses the spaces that a tokenizer left around its punctuation.
    """
    word_counts = Counter(_LATIN_WORD_PATTERN.findall(premise))
    most_common_casing = {word.lower(): word for word, _ in reversed(word_counts.most_common())}

    def recase_word(match: re.Match[str]) -> str:
        word = match[0]
        if word not in word_counts and claim.text.islower():
            word = most_common_casing.get(word, word)
        return word[0].upper() + word[1:] if match.start() == 0 else word

    return claim.replace_matches(_TOKENIZATION_SPACE_PATTERN, "").replace_matches(_LATIN_WORD_PATTERN, recase_word)
