"""Detect swapped semantic roles in Japanese. Word overlap misses them, since every word is in the source."""

import re
from collections.abc import Sequence, Set
from itertools import combinations, groupby, product
from typing import NamedTuple

from suiko.text.aligned_text import Span
from suiko.text.japanese import Morpheme, find_morpheme_spans
from suiko.text.sentences import Sentence

_NOMINAL_POS_TAGS = ("名詞", "接尾辞", "接頭辞", "記号", "代名詞")
_FUNCTIONAL_VERBS = ("因る", "対する", "つく", "居る")
_PARENTHETICAL_OR_QUOTE_PATTERN = re.compile(r"\([^()]*\)|[「」『』]")
_CASE_MARKER_PATTERN = re.compile(r"によって|により|に対して|に対し|に(?![よ対つ関お])|から|[がはをへ]|まで|、")
_SUBJECT_MARKERS = ("が", "は", "、")
_TIME_PATTERN = re.compile(r"\d[年月日時分秒]$|^\d+$")
_DEFAULT_ROLES = frozenset({"goal", "recipient"})
_ACTIVE_ROLES = {"が": {"agent"}, "を": {"object"}, "から": {"source"}, "によって": {"means"}, "により": {"means"}}
_PASSIVE_ROLES = {
    **_ACTIVE_ROLES,
    "が": {"object", "recipient"},
    "に": {"agent", "goal"},
    "によって": {"agent"},
    "により": {"agent"},
}


class _Argument(NamedTuple):
    text: str
    case_marker: str
    start: int
    end: int


class _Verb(NamedTuple):
    lemma: str
    is_passive: bool
    start: int


class _Relation(NamedTuple):
    """A verb with the possible semantic roles of two of its arguments."""

    lemma: str
    first_roles: Set[str]
    second_roles: Set[str]

    def is_compatible(self, other: _Relation) -> bool:
        """Return whether both relations can have the same roles for the same verb."""
        shares_roles = self.first_roles & other.first_roles and self.second_roles & other.second_roles
        return self.lemma == other.lemma and bool(shares_roles)

    def swap_roles(self) -> _Relation:
        """Return the relation with the roles of its two arguments exchanged."""
        return _Relation(self.lemma, self.second_roles, self.first_roles)


class _ShallowParse:
    """Arguments and verbs, related by word order alone, since a parser often attaches a swapped phrase differently."""

    def __init__(self, text: str) -> None:
        text = _PARENTHETICAL_OR_QUOTE_PATTERN.sub(lambda match: " " * len(match[0]), text)
        morpheme_spans = find_morpheme_spans(text)
        self.arguments = _extract_arguments(text, morpheme_spans)
        self.verbs = _extract_verbs(morpheme_spans)

    def find_arguments(self, text: str) -> list[_Argument]:
        """Return the arguments equal to `text`, or else its variants: 山本一郎頭取 may become 頭取 or 山本頭取."""
        if exact_matches := [argument for argument in self.arguments if argument.text == text]:
            return exact_matches
        return [
            argument
            for argument in self.arguments
            if _is_abbreviation(text, argument.text) or _is_abbreviation(argument.text, text)
        ]

    def find_relation(self, first: _Argument, second: _Argument) -> _Relation | None:
        """Return the relation of two arguments to the first verb after both, or None if they do not share a clause."""
        verb = next((verb for verb in self.verbs if verb.start >= max(first.end, second.end)), None)
        if verb is None:
            return None
        # A second subject starts another clause, which may not include the earlier argument.
        clause_start = min(first.start, second.start)
        clause_arguments = [argument for argument in self.arguments if clause_start <= argument.start < verb.start]
        if sum(argument.case_marker in _SUBJECT_MARKERS for argument in clause_arguments) > 1:
            return None
        return _Relation(verb.lemma, _get_roles(first, verb), _get_roles(second, verb))


def find_swapped_roles(claim: Sentence, evidence: Sequence[Sentence]) -> list[Span]:
    """Return the first two arguments of `claim` that occur in `evidence` only with each other's roles."""
    claim_parse = _ShallowParse(claim.text)
    evidence_parses = [_ShallowParse(sentence.text) for sentence in evidence]
    for first, second in combinations(claim_parse.arguments, 2):
        claimed_relation = claim_parse.find_relation(first, second)
        if not claimed_relation:
            continue
        stated_relations = _find_stated_relations(evidence_parses, first.text, second.text)
        is_supported = any(claimed_relation.is_compatible(relation) for relation in stated_relations)
        is_swapped = any(claimed_relation.is_compatible(relation.swap_roles()) for relation in stated_relations)
        if is_swapped and not is_supported:
            return [claim.get_span(first.start, first.end), claim.get_span(second.start, second.end)]
    return []


def _find_stated_relations(parses: list[_ShallowParse], first_text: str, second_text: str) -> list[_Relation]:
    relations = []
    for parse in parses:
        for first, second in product(parse.find_arguments(first_text), parse.find_arguments(second_text)):
            if first != second and (relation := parse.find_relation(first, second)):
                relations.append(relation)
    return relations


def _extract_arguments(text: str, morpheme_spans: list[tuple[Span, Morpheme]]) -> list[_Argument]:
    """Return the runs of nouns that have a case marker and are no time expressions."""
    arguments = []
    for is_nominal, run in groupby(morpheme_spans, lambda pair: _is_nominal(*pair)):
        spans = [span for span, _ in run]
        phrase = "".join(span.text for span in spans)
        if not is_nominal or _TIME_PATTERN.search(phrase):
            continue
        if marker_match := _CASE_MARKER_PATTERN.match(text[spans[-1].end :].lstrip()):
            arguments.append(_Argument(phrase, marker_match[0], spans[0].start, spans[-1].end))
    # A comma marks a subject only after the first phrase of a headline.
    is_headline = not any(argument.case_marker in ("が", "は") for argument in arguments)
    return [argument for argument in arguments if argument.case_marker != "、" or (is_headline and argument.start == 0)]


def _is_nominal(span: Span, morpheme: Morpheme) -> bool:
    return morpheme.part_of_speech in _NOMINAL_POS_TAGS or span.text == "・"


def _extract_verbs(morpheme_spans: list[tuple[Span, Morpheme]]) -> list[_Verb]:
    """Return the verbs, including a verbal noun that precedes する or ends a headline, as 逮捕 does."""
    morphemes = [morpheme for _, morpheme in morpheme_spans]
    verbs = []
    for index, (span, morpheme) in enumerate(morpheme_spans):
        next_morpheme = morphemes[index + 1] if index + 1 < len(morphemes) else None
        is_predicative = next_morpheme is None or next_morpheme.lemma == "為る" or next_morpheme.surface in "。へ"
        if "サ変" in morpheme.detail and is_predicative:
            auxiliary_index = index + 2
        elif morpheme.part_of_speech == "動詞" and morpheme.lemma not in _FUNCTIONAL_VERBS:
            auxiliary_index = index + 1
        else:
            continue
        auxiliary = morphemes[auxiliary_index].lemma if auxiliary_index < len(morphemes) else ""
        is_causative = auxiliary in ("せる", "させる")
        lemma = morpheme.lemma + "せる" if is_causative else morpheme.lemma
        verbs.append(_Verb(lemma, is_passive=auxiliary in ("れる", "られる"), start=span.start))
    return verbs


def _get_roles(argument: _Argument, verb: _Verb) -> Set[str]:
    roles_by_marker = _PASSIVE_ROLES if verb.is_passive else _ACTIVE_ROLES
    case_marker = "が" if argument.case_marker in _SUBJECT_MARKERS else argument.case_marker
    return roles_by_marker.get(case_marker, _DEFAULT_ROLES)


def _is_abbreviation(short_text: str, long_text: str) -> bool:
    """Return whether `short_text` is a subsequence of `long_text`, with at least two characters."""
    remaining_characters = iter(long_text)
    return len(short_text) > 1 and all(character in remaining_characters for character in short_text)
