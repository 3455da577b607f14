"""Verify a comparison such as "A has more staff than B" against the values in the evidence."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from suiko.factcheck.quantities import parse_quantities
from suiko.text.sentences import Sentence
from suiko.text.words import extract_content_terms

_JAPANESE_COMPARISON_PATTERN = re.compile(
    r"(?P<left>[^、。はがの]+)[^、。]*?[はが]、?(?P<right>[^、。はがの]+)[^、。]*?より.{0,8}?"
    r"(?:(?P<greater>多|大き|高|長|広|重)|少な|小さ|低|短|安|狭|軽)(?!.*な[いか])"
)
_ENGLISH_COMPARISON_PATTERN = re.compile(
    r"(?:The )?(?P<left>[A-Z]\w*(?: [A-Z]\w*)*)(?!.*(?:\bnot\b|n't)).*?"
    r"\b(?:(?P<greater>more|larger|bigger|higher|longer|greater|heavier|taller)"
    r"|fewer|less|smaller|lower|shorter|cheaper)\b"
    r".*?than (?:[a-z]+ ){0,3}(?P<right>[A-Z]\w*(?: [A-Z]\w*)*)"
)
_RATE_PATTERN = re.compile(r"(?i)率|割合|伸び|rate|grow|grew|share|margin|percent")
_PERCENTAGE_PENALTY = 3
"""Subtracted from the relevance of a pair of percentages if the claim is not about a rate."""
_TRAILING_CONTEXT_LENGTH = 12
"""The number of characters after a quantity in prose that may name what it measures."""


class _Measurement(NamedTuple):
    entity: str
    """The compared name that most closely precedes the amount."""
    relevance: int
    """The number of the claim's attribute terms in the sentence, plus the number next to the amount."""
    unit: str | None
    amount: float


def verify_comparison(claim: Sentence, evidence: Sequence[Sentence]) -> bool | None:
    """Return whether the values in `evidence` confirm the comparison in `claim`.

    Return None if the claim is no comparison, or if the most relevant pairs of values are missing or disagree.
    """
    pattern = _JAPANESE_COMPARISON_PATTERN if claim.language == "ja" else _ENGLISH_COMPARISON_PATTERN
    match = pattern.match(claim.text)
    if not match or match["left"] == match["right"]:
        return None
    entities = (match["left"], match["right"])
    attribute_terms = set(claim.terms) - set(extract_content_terms(" ".join(entities), claim.language))
    measurements: list[_Measurement] = []
    for sentence in evidence:
        measurements += _find_measurements(sentence, entities, attribute_terms)
    outcomes_by_relevance: dict[int, set[bool]] = {}
    for left, right in product(measurements, repeat=2):
        if (left.entity, right.entity) != entities or left.unit != right.unit:
            continue
        relevance = left.relevance + right.relevance
        if left.unit == "%" and not _RATE_PATTERN.search(claim.text):
            relevance -= _PERCENTAGE_PENALTY
        is_confirmed = left.amount > right.amount if match["greater"] else left.amount < right.amount
        outcomes_by_relevance.setdefault(relevance, set()).add(is_confirmed)
    if not outcomes_by_relevance:
        return None
    outcomes = outcomes_by_relevance[max(outcomes_by_relevance)]
    return outcomes.pop() if len(outcomes) == 1 else None


def _find_measurements(
    sentence: Sentence, entities: Sequence[str], attribute_terms: set[str]
) -> Iterator[_Measurement]:
    """Yield each amount of `sentence` that follows one of `entities`."""
    text = sentence.standalone_text
    trailing_length = 0 if sentence.kind == "table row" else _TRAILING_CONTEXT_LENGTH
    previous_end = 0
    for quantity in parse_quantities(text, sentence.language):
        preceding_text = text[: quantity.start]
        entity = max(entities, key=preceding_text.rfind)
        unit, amount = quantity.values[0]
        if entity in preceding_text and not isinstance(amount, tuple) and quantity.hedge != "loose":
            nearby_terms = extract_content_terms(text[previous_end : quantity.end + trailing_length], sentence.language)
            sentence_matches = attribute_terms.intersection(sentence.terms)
            nearby_matches = attribute_terms.intersection(nearby_terms)
            yield _Measurement(entity, len(sentence_matches) + len(nearby_matches), unit, amount)
        previous_end = quantity.end
