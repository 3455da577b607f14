"""Queries on the dependency parse of one English sentence: quotations, scope and predicates."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from suiko.text.english import stem_word
from suiko.text.english_syntax import FINITE_VERB_TAGS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

TIME_ENTITY_TYPES = ("DATE", "TIME")
LOCATION_ENTITY_TYPES = ("GPE", "LOC", "FAC")
CLAUSAL_COMPLEMENT_DEPS = ("ccomp", "xcomp")

_REPORTING_VERBS = "say said tell told add wrote write report announce confirm claim allege argue insist hear heard"
_REPORTING_VERB_STEMS = frozenset(map(stem_word, _REPORTING_VERBS.split()))
_NEGATIVE_VERBS = "deny ban bar refuse fail prevent stop avoid lack oppose reject doubt outlaw forbid"
_NEGATIVE_VERB_STEMS = frozenset(map(stem_word, _NEGATIVE_VERBS.split()))
_SCOPE_OPERATOR_WORDS = frozenset(
    """not n't no never neither nor none nobody nothing without hardly barely rarely few only if unless until whether
    except every all any each most first last final second third next same than too enough % percent cent average
    record rare unusual likely unlikely should must can per time times""".split()
)
_DEGREE_TAGS = ("JJS", "RBS", "JJR", "RBR")
_FIXED_PHRASE_ENTITY_TYPES = (*TIME_ENTITY_TYPES, "CARDINAL", "MONEY", "QUANTITY", "PERSON", "ORG")
_NON_CLAUSAL_VERB_DEPS = ("amod", "aux", "auxpass", "pcomp", "xcomp")
_EPISODIC_AUXILIARIES = frozenset({"was", "were", "has", "have", "had", "will"})
_QUOTATION_MARKS = frozenset("\"'“”‘’`") | {"``", "''"}


class ScopeOperator(NamedTuple):
    """A negation, condition, rank or rate. Deleting a phrase in its scope makes the sentence claim more."""

    token: Token
    scope_root: Token


class EnglishParse:
    """A parsed sentence. All indices are token indices of `doc`."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.words = [token.lower_ for token in doc]
        self.root = next(token for token in doc if token.head == token)
        self.content_end = next((token.i + 1 for token in reversed(doc) if token.text not in ".!?"), 0)
        """The index at which the final punctuation starts."""
        self.quote_indices = [token.i for token in doc if token.text in _QUOTATION_MARKS and token.tag_ != "POS"]

    @property
    def has_unbalanced_quotes(self) -> bool:
        return len(self.quote_indices) % 2 == 1

    @property
    def starts_with_quote(self) -> bool:
        return 0 in self.quote_indices

    @cached_property
    def scope_operators(self) -> list[ScopeOperator]:
        return [ScopeOperator(token, _find_scope_root(token)) for token in self.doc if _is_scope_operator(token)]

    def get_content_word(self, index: int) -> str:
        """Return the lower-cased word at `index`, or "" before the first word and from `content_end` on."""
        return self.words[index] if 0 <= index < self.content_end else ""

    def is_quoted(self, start: int, end: int) -> bool:
        """Return whether `doc[start:end]` starts or ends inside a quotation. With unbalanced quotes any range may."""
        if self.has_unbalanced_quotes:
            return True
        quote_count_before = sum(index < start for index in self.quote_indices)
        quote_count_inside = sum(start <= index < end for index in self.quote_indices)
        return quote_count_before % 2 == 1 or quote_count_inside % 2 == 1

    def is_in_operator_scope(self, token: Token) -> bool:
        """Return whether the subtree of `token` is in the scope of an operator that its deletion would keep."""
        first_word = self.words[token.left_edge.i]
        is_parallel_clause = token.dep_ == "conj" or first_word in ("while", "although", "though")
        for operator, scope_root in self.scope_operators:
            is_deleted_too = operator == token or token.is_ancestor(operator)
            if is_deleted_too or not scope_root.is_ancestor(token):
                continue
            # Only a condition extends from the main clause to a clause that is parallel to it.
            is_beside_main_clause = is_parallel_clause and token.head == scope_root == self.root
            if not is_beside_main_clause or operator.lower_ in ("if", "unless"):
                return True
        return False

    def is_subject_start(self, index: int) -> bool:
        """Return whether the subject of some clause starts at `index`."""
        return any(token.dep_.startswith(("nsubj", "expl")) and token.left_edge.i == index for token in self.doc)


def find_token_by_dep(tokens: Iterable[Token], *deps: str) -> Token | None:
    """Return the first of `tokens` whose dependency label is one of `deps`."""
    return next((token for token in tokens if token.dep_ in deps), None)


def contains_dep(tokens: Iterable[Token], *deps: str) -> bool:
    """Return whether the dependency label of any of `tokens` is one of `deps`."""
    return any(token.dep_ in deps for token in tokens)


def is_verb(token: Token) -> bool:
    """Return whether `token` is a verb in any form, other than a modal."""
    return token.tag_.startswith("VB")


def is_noun(token: Token) -> bool:
    """Return whether `token` is a common or proper noun."""
    return token.tag_.startswith("NN")


def is_reporting_verb(token: Token) -> bool:
    """Return whether `token` is a form of a verb such as "say" or "announce"."""
    return stem_word(token.lower_) in _REPORTING_VERB_STEMS


def is_episodic_predicate(verb: Token) -> bool:
    """Return whether `verb` describes a single event. A generic "Guns are legal in Texas" needs its location."""
    auxiliaries = [child.lower_ for child in verb.lefts if child.dep_ in ("aux", "auxpass")]
    has_tense = bool(auxiliaries) or verb.tag_ in FINITE_VERB_TAGS
    if verb.dep_ in ("xcomp", "pcomp", "conj", "advcl") and not has_tense:
        governor = verb.head.head if verb.dep_ == "pcomp" else verb.head
        return is_verb(governor) and is_episodic_predicate(governor)
    return verb.tag_ == "VBD" or not _EPISODIC_AUXILIARIES.isdisjoint(auxiliaries)


def _is_scope_operator(token: Token) -> bool:
    word = token.lower_
    if token.ent_type_ in _FIXED_PHRASE_ENTITY_TYPES and word != "only":
        return False
    is_hyphenated = token.i + 1 < len(token.doc) and token.nbor().text == "-"
    if is_hyphenated and word in ("first", "second", "last"):
        return False
    is_ranking = token.tag_ in _DEGREE_TAGS or token.ent_type_ == "ORDINAL"
    return is_ranking or word in _SCOPE_OPERATOR_WORDS or stem_word(word) in _NEGATIVE_VERB_STEMS


def _find_scope_root(operator: Token) -> Token:
    """Return the head of the nearest clause or appositive that contains `operator`, or else the root."""
    path_to_root = [operator, *operator.ancestors]
    for token in path_to_root:
        is_clause = is_verb(token) and token.dep_ not in _NON_CLAUSAL_VERB_DEPS
        if is_clause or token.dep_ == "appos":
            return token
    return path_to_root[-1]
