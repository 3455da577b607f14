"""Analyze English sentences: whether each is a statement, what it refers back to, and whom it is about."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from suiko.summarization.analysis import DeletionSpan, SentenceAnalysis
from suiko.summarization.english_deletions import find_deletion_spans
from suiko.summarization.english_parse import (
    CLAUSAL_COMPLEMENT_DEPS,
    EnglishParse,
    contains_dep,
    find_token_by_dep,
    is_noun,
    is_reporting_verb,
)
from suiko.summarization.subcategorization import FrameRequirements
from suiko.text.english_syntax import FINITE_VERB_TAGS, EnglishParser
from suiko.text.sentences import Sentence

if TYPE_CHECKING:
    from spacy.tokens import Token

_DATELINE_PATTERN = re.compile(
    r"""(?:[\w.,/'’\ -]{0,50}\(\ ?(?i:cnn|ap|afp|upi|reuters|[\w.]+\.com|cnn\w+)\ ?\)\s*(?:--|[-–—:])?
       | [A-Z][A-Z.\ ]{2,30}(?:,[\w.\ ]{2,20}){0,3}(?:/\w+/\ ?)?(?:--|[–—]|\ -\ ))\s*(?=\S)""",
    re.VERBOSE,
)
_PICTURE_REFERENCE_PATTERN = re.compile(
    r"(?i)[(,] ?(?:(?:far|top|bottom) )?(?:left|right|cent(?:re|er)|above|below|l ?- ?r|pictured[^(),]{0,30}) ?\)"
)
_PERSON_NOUN_PATTERN = re.compile(
    r"(?:m[ae]n|boy|girl|son|child|baby|friend|wife|husband|victim|suspect|[eo]r|ist|ent|ant)$"
)
_CONJUNCTIONS = frozenset({"but", "and", "yet"})
_CONNECTIVES = _CONJUNCTIONS | {"however", "meanwhile", "also", "moreover", "furthermore", "additionally"}
_ANAPHORIC_FIRST_WORDS = frozenset("instead so then otherwise therefore another others both neither such".split())
_GENDERED_PRONOUNS = frozenset("he she his her him".split())
_NEUTRAL_PRONOUNS = frozenset("they their them it its this these that those".split())
_FIRST_PERSON_PRONOUNS = frozenset("i my me we our".split())
_CONTRACTIONS = frozenset("'s ’s 'd ’d 'll ’ll".split())
_SUBJECT_DEPS = ("nsubj", "nsubjpass", "csubj", "expl")

_MIN_CONNECTIVE_SENTENCE_LENGTH = 5
_MIN_MISPARSED_SENTENCE_LENGTH = 9
_MAX_NEUTRAL_PRONOUN_INDEX = 3


def analyze_english_sentences(sentences: Sequence[Sentence], parser: EnglishParser) -> list[SentenceAnalysis]:
    """Return the analysis of each sentence. Only the body, which follows any speaker or prefix, is parsed."""
    body_starts = [_find_body_start(sentence) for sentence in sentences]
    bodies = []
    for sentence, body_start in zip(sentences, body_starts, strict=True):
        bodies.append([span.text for span in sentence.word_spans[body_start:]])
    docs = parser.parse_sentences(bodies)
    return [
        _analyze_sentence(sentence, body_start, EnglishParse(doc), parser.subcategorization_frames)
        for sentence, body_start, doc in zip(sentences, body_starts, docs, strict=True)
    ]


def _find_body_start(sentence: Sentence) -> int:
    """Return the index of the first word after the speaker's name, or after a dateline and a connective."""
    if sentence.speaker_word_count:
        return sentence.speaker_word_count
    start = 0
    if dateline := _DATELINE_PATTERN.match(sentence.text):
        start = sum(span.end <= dateline.end() for span in sentence.word_spans)
    words = sentence.words[start:]
    if len(words) >= _MIN_CONNECTIVE_SENTENCE_LENGTH and words[0] in _CONNECTIVES:
        if words[1] == ",":
            start += 2
        elif words[0] in _CONJUNCTIONS:
            start += 1
    return min(start, len(sentence.words) - 1)


def _analyze_sentence(
    sentence: Sentence, body_start: int, parse: EnglishParse, frames: FrameRequirements
) -> SentenceAnalysis:
    """Token i of `parse` is word `body_start + i` of `sentence`."""
    subject = find_token_by_dep(parse.root.children, *_SUBJECT_DEPS)
    analysis = SentenceAnalysis(
        prefix_length=0 if sentence.speaker_word_count else body_start,
        is_statement=_is_statement(sentence, parse, subject),
        is_first_person=_is_unattributed_first_person(parse, subject),
    )
    if subject is not None and _is_finite(parse.root):
        analysis.deletion_spans = [_shift_span(span, body_start) for span in find_deletion_spans(parse, frames)]

    persons = [entity for entity in parse.doc.ents if entity.label_ == "PERSON"]
    has_single_name = len({person.text for person in persons}) == 1
    has_named_subject = subject is not None and subject.ent_type_ == "PERSON"
    if has_named_subject and has_single_name and not _has_competing_antecedent(parse, subject):
        first_span = sentence.word_spans[body_start + persons[0].start]
        last_span = sentence.word_spans[body_start + persons[0].end - 1]
        analysis.subject_name = sentence.text[first_span.start : last_span.end]

    anaphor = _find_unresolved_anaphor(parse, subject)
    analysis.has_unresolved_anaphor = anaphor is not None
    if anaphor is not None and _is_gendered_subject_pronoun(parse, anaphor, subject):
        if parse.get_content_word(anaphor.i + 1) not in _CONTRACTIONS:
            analysis.pronoun_index = body_start + anaphor.i
        if anaphor == subject and not persons:
            analysis.has_pronoun_subject = not _has_competing_antecedent(parse, subject)
    return analysis


def _shift_span(span: DeletionSpan, offset: int) -> DeletionSpan:
    closing_comma_index = None if span.closing_comma_index is None else span.closing_comma_index + offset
    return span._replace(start=span.start + offset, end=span.end + offset, closing_comma_index=closing_comma_index)


def _is_finite(verb: Token) -> bool:
    auxiliaries = [child for child in verb.lefts if child.dep_.startswith("aux")]
    return any(token.tag_ in FINITE_VERB_TAGS for token in (verb, *auxiliaries))


def _is_statement(sentence: Sentence, parse: EnglishParse, subject: Token | None) -> bool:
    root = parse.root
    if "?" in parse.words[-2:]:
        return False
    is_clause = subject is not None and (_is_finite(root) or root.tag_ == "VBN")
    # A caption describes its picture in the present tense, or in a fragment.
    is_present_tense = root.tag_ in ("VBZ", "VBP") or any(child.lower_ in ("is", "are") for child in root.lefts)
    if (is_present_tense or not is_clause) and _PICTURE_REFERENCE_PATTERN.search(sentence.text):
        return False
    return is_clause or _is_misparsed_clause(parse)


def _is_misparsed_clause(parse: EnglishParse) -> bool:
    """Detect a clause such as "A girl scored in the final." that was parsed as a noun and its participle.

    Such a sentence can be selected, but has no deletion spans.
    """
    doc = parse.doc
    is_imperative = doc[0].tag_ == "VB"
    if len(doc) < _MIN_MISPARSED_SENTENCE_LENGTH or "." not in parse.words[-2:] or is_imperative:
        return False
    return any(token.tag_ in (*FINITE_VERB_TAGS, "VBN") for token in doc[1:])


def _is_unattributed_first_person(parse: EnglishParse, subject: Token | None) -> bool:
    has_third_person_subject = subject is not None and subject.lower_ not in _FIRST_PERSON_PRONOUNS
    if has_third_person_subject and is_reporting_verb(parse.root):
        return False
    # A quotation that is embedded in the sentence is attributed by the words before it.
    has_embedded_quotations = not parse.has_unbalanced_quotes and not parse.starts_with_quote
    for token in parse.doc:
        is_first_person = token.lower_ in _FIRST_PERSON_PRONOUNS and token.tag_.startswith("PRP")
        if is_first_person and not (has_embedded_quotations and parse.is_quoted(token.i, token.i + 1)):
            return True
    return False


def _has_competing_antecedent(parse: EnglishParse, subject: Token) -> bool:
    """Return whether a later "he" could denote a conjunct of `subject`, or an unnamed person in the sentence."""
    for token in parse.doc:
        is_argument = token.tag_ == "NN" and token.dep_ in ("nsubj", "nsubjpass", "dobj", "conj")
        if is_argument and token != subject and _PERSON_NOUN_PATTERN.search(token.lower_):
            return True
    return contains_dep(subject.rights, "conj")


def _is_gendered_subject_pronoun(parse: EnglishParse, token: Token, subject: Token | None) -> bool:
    """Return whether `token` is an unquoted "he" or "her" that is the subject or its possessor."""
    phrase_head = token.head if token.dep_ == "poss" else token
    return token.lower_ in _GENDERED_PRONOUNS and phrase_head == subject and not parse.is_quoted(token.i, token.i + 1)


def _find_unresolved_anaphor(parse: EnglishParse, subject: Token | None) -> Token | None:
    """Return the first token that refers to something outside the sentence, if there is one."""
    if parse.words[0] in _ANAPHORIC_FIRST_WORDS:
        return parse.doc[0]
    for token in parse.doc:
        if token.lower_ in _GENDERED_PRONOUNS and not _is_cataphor(token, subject):
            return token
        if token.lower_ in _NEUTRAL_PRONOUNS and _is_referential_subject(token, subject):
            return token
        is_possible_antecedent = token.ent_type_ == "PERSON" or (token.dep_ in _SUBJECT_DEPS and is_noun(token))
        if is_possible_antecedent:
            break
    # In '"It is over," he said' the speaker comes last.
    if parse.starts_with_quote and subject is not None and subject.lower_ in (*_GENDERED_PRONOUNS, "they"):
        return subject
    return None


def _is_cataphor(pronoun: Token, subject: Token | None) -> bool:
    """Return whether `pronoun` refers forward to the subject, as in "After his win, Reed retired"."""
    return subject is not None and subject.i > pronoun.i and is_noun(subject) and not subject.is_ancestor(pronoun)


def _is_referential_subject(pronoun: Token, subject: Token | None) -> bool:
    """Return whether an early `pronoun` is the subject or its determiner, and not a dummy "it" or part of a date."""
    is_in_subject = pronoun == subject or pronoun.head == subject
    if not is_in_subject or pronoun.i > _MAX_NEUTRAL_PRONOUN_INDEX or pronoun.ent_type_ == "DATE":
        return False
    is_dummy_it = (
        pronoun.lower_ == "it"
        and pronoun.head.lower_ in ("is", "was", "'s", "’s", "be")
        and contains_dep(pronoun.head.rights, *CLAUSAL_COMPLEMENT_DEPS)
    )
    return not is_dummy_it
