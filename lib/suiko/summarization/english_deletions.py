"""Find the spans of an English sentence that can be deleted."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from suiko.summarization.analysis import DeletionSpan
from suiko.summarization.english_adjuncts import (
    CLAUSE_FINAL_PREPOSITIONS,
    TIME_OR_LOCATION_PREPOSITIONS,
    is_optional_adjunct,
)
from suiko.summarization.english_parse import (
    CLAUSAL_COMPLEMENT_DEPS,
    LOCATION_ENTITY_TYPES,
    TIME_ENTITY_TYPES,
    EnglishParse,
    contains_dep,
    find_token_by_dep,
    is_episodic_predicate,
    is_reporting_verb,
    is_verb,
)
from suiko.summarization.subcategorization import FrameRequirements
from suiko.text.english import stem_word
from suiko.text.english_syntax import FINITE_VERB_TAGS

if TYPE_CHECKING:
    from spacy.tokens import Token

_DELETABLE_DEPS = ("appos", "relcl", "acl", "advcl", "prep", "npadvmod", "amod", "conj")
_ADVERBIAL_DEPS = ("prep", "advcl", "npadvmod")
_DELETABLE_PREPOSITIONS = TIME_OR_LOCATION_PREPOSITIONS | CLAUSE_FINAL_PREPOSITIONS | {"along", "as", "like", "of"}
_FACTIVE_CONJUNCTIONS = frozenset("after when while because although though as where before".split())
_HEDGE_WORDS = frozenset("according allegedly reportedly apparently supposedly suspended if unless pending".split())
_NEUTRAL_SOURCE_STEMS = frozenset(map(stem_word, "police officials authorities media agency firefighters".split()))
_SEPARATORS = (",", "--", "-", "–", "—")
_PHRASE_OPENING_TAGS = ("POS", "DT", "IN", "TO", "PRP$", "CC")
_NOUN_PHRASE_TAG_PREFIXES = ("NN", "DT", "JJ", "PRP", "CD")
_MIN_REMAINING_TOKEN_COUNT = 4


def find_deletion_spans(parse: EnglishParse, frames: FrameRequirements) -> Iterator[DeletionSpan]:
    """Yield each span whose deletion leaves a grammatical sentence that the original entails. Spans may overlap."""
    spans = [*_find_bracketed_spans(parse), _find_attribution_span(parse), *_find_semicolon_spans(parse)]
    spans += [_find_subtree_span(parse, frames, token) for token in parse.doc if token.dep_ in _DELETABLE_DEPS]
    for span in spans:
        if span is not None and _is_safe_deletion(parse, span):
            contains_person = any(token.ent_type_ == "PERSON" for token in parse.doc[span.start : span.end])
            yield span._replace(contains_person=contains_person)


# Candidates that are delimited by punctuation.


def _find_bracketed_spans(parse: EnglishParse) -> Iterator[DeletionSpan]:
    """Yield each innermost pair of parentheses that contains no hedge and no scope operator."""
    start = None
    for index, word in enumerate(parse.words):
        if word == "(" and index > 0:
            start = index
        elif word == ")" and start is not None:
            end = index + 1
            has_hedge = not _HEDGE_WORDS.isdisjoint(parse.words[start:end])
            has_operator = any(start < operator.token.i < end for operator in parse.scope_operators)
            if not has_hedge and not has_operator:
                yield DeletionSpan(start, end)
            start = None


def _find_attribution_span(parse: EnglishParse) -> DeletionSpan | None:
    """Return a final ", police said" after a plain event. An allegation that someone did something keeps its source."""
    root = parse.root
    reported_verb = find_token_by_dep(root.lefts, "ccomp")
    source = find_token_by_dep(root.children, "nsubj")
    if reported_verb is None or source is None or parse.quote_indices:
        return None
    if not is_reporting_verb(root) or stem_word(source.lower_) not in _NEUTRAL_SOURCE_STEMS:
        return None
    subject = find_token_by_dep(reported_verb.lefts, "nsubj", "nsubjpass")
    if subject is None or reported_verb.left_edge.i != 0:
        return None
    is_transitive_action = subject.dep_ == "nsubj" and contains_dep(reported_verb.rights, "dobj")
    start = reported_verb.right_edge.i + 1
    if is_transitive_action or parse.words[start] != "," or "," in parse.words[start + 1 :]:
        return None
    return DeletionSpan(start, parse.content_end)


def _find_semicolon_spans(parse: EnglishParse) -> Iterator[DeletionSpan]:
    """Yield the clause after a semicolon. The parser attaches the first clause to the second as its `ccomp`."""
    for child in parse.root.lefts:
        if child.dep_ != "ccomp" or child.left_edge.i != 0:
            continue
        first_clause_end = child.right_edge.i + 1
        if parse.words[first_clause_end] == ";" and contains_dep(child.lefts, "nsubj", "nsubjpass"):
            yield DeletionSpan(first_clause_end, parse.content_end)


# Candidates that are subtrees of the parse.


def _find_subtree_span(parse: EnglishParse, frames: FrameRequirements, token: Token) -> DeletionSpan | None:
    """Return the span that deletes the subtree of `token` with its delimiters, if that subtree is optional."""
    start, end = _get_subtree_range(parse, token)
    if token.dep_ == "conj":
        start -= 1  # a conjoined clause is deleted with its conjunction
        if not _is_final_conjoined_clause(parse, token, start, end):
            return None
    if start >= end or not _is_self_contained(parse, token, start, end):
        return None
    if not _has_deletable_role(parse, token, start):
        return None
    if start == 0:
        return _find_fronted_span(parse, token, end)

    previous_word = parse.words[start - 1]
    next_word = parse.get_content_word(end)
    follows_head = token.head.i < start
    if previous_word == "," and next_word in (",", "") and follows_head:
        return _find_comma_delimited_span(parse, token, start, end)
    if previous_word == "--" and next_word in ("--", ""):
        dash_count = 2 if next_word else 1
        if parse.words.count("--") == dash_count:  # with more dashes, their pairing is ambiguous
            return DeletionSpan(start - 1, end + 1 if next_word else end) if follows_head else None
    if is_optional_adjunct(parse, frames, token, start, end):
        return DeletionSpan(start, end, is_parenthetical=False)
    return None


def _get_subtree_range(parse: EnglishParse, token: Token) -> tuple[int, int]:
    """Return the range of the subtree of `token`, without the punctuation at either end."""
    start = token.left_edge.i
    end = min(token.right_edge.i + 1, parse.content_end)
    while end > start and parse.words[end - 1] in _SEPARATORS:
        end -= 1
    while start < end and parse.words[start] in _SEPARATORS:
        start += 1
    return start, end


def _is_final_conjoined_clause(parse: EnglishParse, verb: Token, start: int, end: int) -> bool:
    """Return whether `doc[start:end]` is "and" or "but" with a clause that the rest of the sentence does not need."""
    if not is_verb(verb) or parse.words[start] not in ("and", "but") or end != parse.content_end:
        return False
    first_verb = verb.head
    joins_main_clause = first_verb == parse.root or (first_verb.dep_ == "ccomp" and first_verb.head == parse.root)
    is_correlative = contains_dep(first_verb.children, "preconj") or "only" in parse.words[:start]
    is_finite = any(token.tag_ in FINITE_VERB_TAGS for token in (verb, *verb.lefts))
    is_clause = is_finite or verb.tag_ == first_verb.tag_
    # In "it baffled and angered them" the first verb shares the object of the second.
    is_first_verb_complete = any(child.i < start and child.dep_ != "punct" for child in first_verb.rights)
    return joins_main_clause and is_clause and is_first_verb_complete and not is_correlative


def _is_self_contained(parse: EnglishParse, head: Token, start: int, end: int) -> bool:
    """Return whether `doc[start:end]` is a single phrase, with no hedge or attribution, that splits no entity.

    A common parser error is to attach the rest of the sentence to a parenthetical.
    """
    doc = parse.doc
    tokens = doc[start:end]
    is_mid_sentence = end < parse.content_end
    for token in tokens:
        if token.lower_ in _HEDGE_WORDS or token.text in (";", ":") or _is_attribution_verb(token):
            return False
        is_in_subtree = token == head or head.is_ancestor(token)
        if not is_in_subtree and token.dep_ not in ("cc", "punct"):
            return False
        if is_mid_sentence and token.text in (",", "--") and not _is_entity_internal_comma(token):
            return False
    words = [token.text for token in tokens]
    splits_entity = tokens[0].ent_iob_ == "I" or (end < len(doc) and doc[end].ent_iob_ == "I")
    return words.count("(") == words.count(")") and not splits_entity


def _is_attribution_verb(token: Token) -> bool:
    """Return whether `token` is a finite reporting verb whose reported clause does not follow it."""
    is_finite_reporting_verb = token.tag_ in FINITE_VERB_TAGS and is_reporting_verb(token)
    return is_finite_reporting_verb and not contains_dep(token.rights, *CLAUSAL_COMPLEMENT_DEPS)


def _is_entity_internal_comma(token: Token) -> bool:
    """Return whether `token` is a comma such as that of "Leeds, England" or "May 3, 2020"."""
    if token.text != ",":
        return False
    previous_token = token.doc[token.i - 1]
    return previous_token.ent_type_ in (*LOCATION_ENTITY_TYPES, "DATE") and bool(token.nbor().ent_type_)


def _has_deletable_role(parse: EnglishParse, token: Token, start: int) -> bool:
    """Return whether the dependency label of `token` and the word at `start` allow its phrase to be deleted."""
    match token.dep_:
        case "advcl":
            return _is_deletable_adverbial_clause(parse, token, start)
        case "npadvmod":
            return token.ent_type_ in TIME_ENTITY_TYPES and not _is_duration_or_frequency(token)
        case "prep":
            return parse.words[start] in _DELETABLE_PREPOSITIONS
        case _:
            return True


def _is_deletable_adverbial_clause(parse: EnglishParse, verb: Token, start: int) -> bool:
    first_word = parse.words[start]
    head = verb.head
    if first_word == "to":  # a purpose clause, after a main clause that is complete without it
        is_head_complete = any(child.dep_ in ("dobj", "prep") and child.i < start for child in head.rights)
        return is_head_complete and is_episodic_predicate(head) and head == parse.root
    if first_word in _FACTIVE_CONJUNCTIONS and is_episodic_predicate(head):
        return True
    starts_with_verb = verb.i == start or parse.doc[start].dep_ == "advmod"
    return verb.tag_ in ("VBG", "VBN") and starts_with_verb and first_word not in ("when", "once")


def _is_duration_or_frequency(token: Token) -> bool:
    """Return whether a time expression is like "two years" or "a day", and so not a point in time."""
    return token.tag_ == "NNS" or token.left_edge.lower_ in ("a", "an", "each", "every", "all")


def _find_fronted_span(parse: EnglishParse, token: Token, end: int) -> DeletionSpan | None:
    """Return the span of a sentence-initial adverbial, such as "After the race,", that directly precedes a subject."""
    is_main_adverbial = token.head == parse.root and token.dep_ in _ADVERBIAL_DEPS
    if not is_main_adverbial or parse.get_content_word(end) != "," or not parse.is_subject_start(end + 1):
        return None
    if parse.is_in_operator_scope(token) or not is_episodic_predicate(parse.root):
        return None
    return DeletionSpan(0, end + 1, is_parenthetical=False)


def _find_comma_delimited_span(parse: EnglishParse, token: Token, start: int, end: int) -> DeletionSpan | None:
    """Return the span of a phrase that follows a comma, and ends at a comma or at the end of the sentence."""
    following_token = parse.doc[end + 1] if end + 1 < parse.content_end else None
    if token.dep_ == "appos" and (token.ent_type_ == "PERSON" or _is_list_element(parse, token, following_token)):
        return None
    if token.dep_ in _ADVERBIAL_DEPS and is_verb(token.head) and parse.is_in_operator_scope(token):
        return None
    if following_token is None or _needs_preceding_comma(parse, token, following_token):
        return DeletionSpan(start - 1, end)
    return DeletionSpan(start - 1, end, closing_comma_index=end)


def _is_list_element(parse: EnglishParse, appositive: Token, following_token: Token | None) -> bool:
    """Return whether a token that was parsed as an appositive may be an element of a coordination instead."""
    if following_token is not None and following_token.dep_ == "cc":
        return True
    neighbors = (appositive, appositive.head, *appositive.rights, *appositive.head.rights)
    return any(token.dep_ == "conj" and token != parse.root for token in neighbors)


def _needs_preceding_comma(parse: EnglishParse, deleted_token: Token, following_token: Token) -> bool:
    """Return whether `following_token` needs a comma before it once the phrase of `deleted_token` is deleted."""
    starts_clause = (
        following_token.dep_ in ("cc", "mark", "punct", "appos", "advcl", "acl")
        or following_token.tag_ in ("WP", "WDT", "WRB", "WP$")
        or parse.is_subject_start(following_token.i)
    )
    starts_attribution = (
        following_token == parse.root and contains_dep(parse.root.lefts, "ccomp") and deleted_token.head.dep_ != "nsubj"
    )
    return starts_clause or starts_attribution or following_token.lower_ in _HEDGE_WORDS


# Checks on the text that remains. They guard against parser errors, so they apply to every candidate.


def _is_safe_deletion(parse: EnglishParse, span: DeletionSpan) -> bool:
    remaining_token_count = parse.content_end - (span.end - span.start)
    return (
        remaining_token_count >= _MIN_REMAINING_TOKEN_COUNT
        and not parse.is_quoted(span.start, span.end)
        and _can_join_neighbors(parse, span)
        and not _leaves_incomplete_clause(parse, span)
    )


def _can_join_neighbors(parse: EnglishParse, span: DeletionSpan) -> bool:
    """Return whether the tokens on either side of `span` can be adjacent."""
    doc = parse.doc
    starts_with_parenthesis = parse.words[span.start] == "("
    if span.start == 0 or (starts_with_parenthesis and parse.words[span.end - 1] == ")"):
        return True
    previous_token = doc[span.start - 1]
    is_prenominal_modifier = previous_token.tag_ == "DT" and doc[span.end - 1].head.i >= span.end
    if is_prenominal_modifier:
        return True
    if starts_with_parenthesis or previous_token.tag_ in _PHRASE_OPENING_TAGS:
        return False

    next_index = span.end if span.closing_comma_index is None else span.closing_comma_index + 1
    if next_index < parse.content_end and doc[next_index].tag_.startswith(_NOUN_PHRASE_TAG_PREFIXES):
        return False
    if span.end in parse.quote_indices or span.end + 1 in parse.quote_indices:
        return False
    # In ", carrying 20 people, docked at noon" the span wrongly includes the verb of the enclosing clause.
    inner_tokens = doc[span.start + 1 : span.end - 1]
    return not any(token.text == "," and token.nbor().tag_ in (*FINITE_VERB_TAGS, "VBN") for token in inner_tokens)


def _leaves_incomplete_clause(parse: EnglishParse, span: DeletionSpan) -> bool:
    """Return whether the deletion leaves a "that" or "because" without a verb, or "told him" without its "that"."""
    remaining_tokens = [*parse.doc[: span.start], *parse.doc[span.end :]]
    verb_indices = [token.i for token in remaining_tokens if is_verb(token) or token.tag_ == "MD"]
    last_verb_index = max(verb_indices, default=-1)
    for token in remaining_tokens:
        if token.i > last_verb_index and (
            token.dep_ == "mark" or token.lower_ == "that" or token.tag_ in ("WP", "WDT")
        ):
            return True
    follows_reporting_verb = 0 <= last_verb_index < span.start and is_reporting_verb(parse.doc[last_verb_index])
    return follows_reporting_verb and not span.is_parenthetical and "that" in parse.words[span.start : span.end]
