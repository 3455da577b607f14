"""Decide whether an English phrase that no punctuation delimits is optional."""

from typing import TYPE_CHECKING

from suiko.summarization.english_parse import (
    CLAUSAL_COMPLEMENT_DEPS,
    LOCATION_ENTITY_TYPES,
    TIME_ENTITY_TYPES,
    EnglishParse,
    contains_dep,
    is_episodic_predicate,
    is_noun,
    is_verb,
)
from suiko.summarization.subcategorization import ANY_ADJUNCT, FrameRequirements, get_adjuncts, get_frame_keys

if TYPE_CHECKING:
    from spacy.tokens import Token

TIME_OR_LOCATION_PREPOSITIONS = frozenset("in on at near during after following outside from across inside".split())
CLAUSE_FINAL_PREPOSITIONS = frozenset("with despite amid before ahead including for".split())
"""Without commas, a phrase that starts with one of these is optional only if it is long and ends its clause."""

_ADJUNCT_DEPS = ("prep", "npadvmod", "advcl", "relcl", "acl", "conj", "amod")
_RESTRICTIVE_ADJECTIVES = frozenset(
    """former late alleged suspected accused possible potential likely apparent fake false attempted future proposed
    planned so other same own only many much few several little more less non half past previous additional extra
    estimated expected real legal illegal wrong right great high low""".split()
)
_MIN_CLAUSE_FINAL_PHRASE_LENGTH = 4
_MAX_TIME_PHRASE_LENGTH = 5


def is_optional_adjunct(parse: EnglishParse, frames: FrameRequirements, token: Token, start: int, end: int) -> bool:
    """Return whether `doc[start:end]`, the phrase headed by `token`, can be deleted."""
    if token.dep_ not in _ADJUNCT_DEPS or parse.is_in_operator_scope(token):
        return False
    if parse.words[start - 1] in (",", "-", "(", "and", "or"):
        return False
    if parse.get_content_word(end) in ("-", "and", "or", "'s"):
        return False
    if token.dep_ == "conj":
        return True
    if token.dep_ == "amod":
        return _is_optional_adjective(parse, token, start, end)

    head = token.head
    if head.i > start:
        return False
    if token.dep_ == "prep" and not _is_circumstantial_preposition(parse, token, start, end):
        return False
    requirements = next((frames[key] for key in get_frame_keys(head) if key in frames), None)
    if is_verb(head):
        return _is_optional_verb_modifier(parse, requirements, token, start, end)
    return _is_optional_noun_modifier(parse, requirements, token, start, end)


def _is_clause_end(parse: EnglishParse, index: int) -> bool:
    return index == parse.content_end or parse.words[index] == ","


def _is_time_phrase(parse: EnglishParse, token: Token, start: int, end: int) -> bool:
    if token.dep_ == "npadvmod":
        return True
    return (
        token.right_edge.ent_type_ in TIME_ENTITY_TYPES
        and parse.words[start] in ("on", "in", "at")
        and end - start <= _MAX_TIME_PHRASE_LENGTH
    )


def _is_circumstantial_preposition(parse: EnglishParse, preposition: Token, start: int, end: int) -> bool:
    if preposition.n_rights == 0:
        return False
    if preposition.lower_ in TIME_OR_LOCATION_PREPOSITIONS:
        return True
    is_long = end - start >= _MIN_CLAUSE_FINAL_PHRASE_LENGTH
    return preposition.lower_ in CLAUSE_FINAL_PREPOSITIONS and is_long and _is_clause_end(parse, end)


def _is_optional_verb_modifier(
    parse: EnglishParse, requirements: list[str] | None, token: Token, start: int, end: int
) -> bool:
    """`requirements` are those of the verb's frame. If that is unknown, the verb is assumed to require everything."""
    verb = token.head
    if not is_episodic_predicate(verb):
        return False
    adjuncts = get_adjuncts(verb)
    is_first_adjunct = bool(adjuncts) and adjuncts[0] == token
    requires_adjunct = requirements is None or ANY_ADJUNCT in requirements
    if is_first_adjunct and requires_adjunct and not contains_dep(verb.children, *CLAUSAL_COMPLEMENT_DEPS):
        return False
    # In "passed on their findings" the preposition belongs to the verb.
    if token.dep_ == "prep" and start == verb.i + 1 and not token.right_edge.ent_type_:
        return False
    if _is_time_phrase(parse, token, start, end):
        return True

    if token.dep_ == "prep" and (requirements is None or token.lower_ in requirements or token.lower_ == "from"):
        return False
    if verb.lower_ in ("was", "were", "been", "be"):
        return False
    return _is_clause_end(parse, end) or parse.doc[end].head == verb


def _is_optional_noun_modifier(
    parse: EnglishParse, requirements: list[str] | None, token: Token, start: int, end: int
) -> bool:
    """A generic subject needs its modifier ("Sales in Europe fell"), and a specific one does not ("a man in Leeds")."""
    noun = token.head
    if not is_noun(noun) or noun.dep_ in ("attr", "appos", "oprd"):
        return False
    has_indefinite_article = any(child.lower_ in ("a", "an") for child in noun.lefts)
    is_specific = has_indefinite_article or noun.ent_type_ in ("PERSON", "ORG", "FAC")
    is_in_subject = any(node.dep_.startswith("nsubj") and not is_verb(node) for node in (noun, *noun.ancestors))
    if is_in_subject and not is_specific:
        return False

    if token.dep_ in ("relcl", "acl"):
        has_other_description = bool(noun.ent_type_) or contains_dep(noun.children, "amod", "compound", "prep")
        return is_specific and has_other_description and _is_clause_end(parse, end) and _is_relative_clause(token)
    if token.dep_ not in ("prep", "npadvmod"):
        return False
    if token.lower_ == "from" and (not is_specific or "to" in parse.words[token.i :]):
        return False
    if _is_time_phrase(parse, token, start, end):
        return True
    is_location = any(child.ent_type_ in LOCATION_ENTITY_TYPES for child in token.rights)
    is_required = requirements is not None and token.lower_ in requirements
    return is_location and not is_required


def _is_relative_clause(token: Token) -> bool:
    """Return whether `token` heads a full or reduced relative clause, and not a complement ("a claim that ...")."""
    first_token = token.left_edge
    if token.dep_ == "acl" and first_token.lower_ == "that":
        return False
    return first_token.lower_ in ("who", "which", "where", "that") or first_token.tag_ in ("VBN", "VBG")


def _is_optional_adjective(parse: EnglishParse, adjective: Token, start: int, end: int) -> bool:
    """Return whether the phrase is an age ("35-year-old"), or a non-restrictive adjective before another modifier."""
    noun = adjective.head
    previous_word = parse.words[start - 1]
    next_word = parse.get_content_word(end)
    if noun.tag_ != "NN" or noun.dep_ == "attr" or not next_word.isalpha() or next_word in ("and", "or"):
        return False
    if not _is_valid_article(previous_word, next_word):
        return False
    if parse.words[:end][-3:] == ["year", "-", "old"]:
        return True
    is_single_adjective = adjective.tag_ == "JJ" and end - start == 1 and not adjective.ent_type_
    is_restrictive = previous_word == "the" or adjective.lower_ in _RESTRICTIVE_ADJECTIVES
    has_later_modifier = any(child.dep_ in ("amod", "compound") and child.i >= end for child in noun.lefts)
    return is_single_adjective and has_later_modifier and not is_restrictive


def _is_valid_article(article: str, next_word: str) -> bool:
    """Return whether `article` is certain to be a correct article directly before `next_word`."""
    if article == "the":
        return True
    first_letter = next_word[0]
    if first_letter in "uh":  # "a unit" and "an hour" depend on the pronunciation
        return False
    return article == ("an" if first_letter in "aeio" else "a")
