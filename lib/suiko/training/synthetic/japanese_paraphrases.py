"""Paraphrase a parsed Japanese sentence without changing its truth. Each function returns None if it does not apply."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from random import Random

from suiko.text.conjugation import Predicate, parse_predicate
from suiko.text.japanese_syntax import FORMAL_NOUNS, Bunsetsu, Token, Tree, get_children, get_subtree, join_tokens
from suiko.text.numerals import format_kanji, parse_numeral
from suiko.training.synthetic.lexicon import SYNONYMS
from suiko.training.synthetic.tree_edits import (
    SUBJECT_MARKERS,
    find_argument,
    is_arabic_numeral,
    remove_subtrees,
    replace_bunsetsu,
    replace_case_marker,
    substitute_word,
    swap_subtrees,
)

type Paraphraser = Callable[[Tree, Random], Tree | None]

_ARGUMENT_MARKERS = ("が", "は", "を", "に", "で", "から", "へ")
_ADJUNCT_MARKERS = ("", "で", "では", "によると", "によれば")
_VERBS_WITHOUT_PASSIVE = ("いる", "れる", "られる", "せる", "おる", "受ける")
_BRACKET_PATTERN = re.compile("[「」『』()]")
_FULL_WIDTH_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")
_MIN_BUNSETSU_COUNT = 3
_MIN_MODIFIED_NOUN_LENGTH = 3
_MAX_DROPPED_MODIFIER_COUNT = 3
_KANJI_NUMERAL_PROBABILITY = 0.5
_DROP_OBJECT_MARKER_PROBABILITY = 0.4


def convert_to_passive(tree: Tree, random: Random, *, swap_roles: bool = False) -> Tree | None:
    """Passivize the last transitive clause. If `swap_roles`, the agent stays the subject, so the result is false."""
    for head in reversed(tree):
        predicate = parse_predicate(head)
        agent = find_argument(tree, head, *SUBJECT_MARKERS)
        patient = find_argument(tree, head, "を")
        if not (predicate and agent and patient) or not _can_passivize(tree, predicate, agent, patient):
            continue
        passive_head = replace(predicate, lemma=predicate.passive_form, conjugation_type="一段").to_bunsetsu()
        subject_marker = random.choice(SUBJECT_MARKERS)
        agent_marker = random.choice(("に", "によって", "により"))
        if agent_marker == "に" and find_argument(tree, head, "に"):
            agent_marker = "によって"
        if swap_roles:
            agent = replace_case_marker(agent, subject_marker)
            patient = replace_case_marker(patient, agent_marker)
            return replace_bunsetsu(tree, agent, patient, passive_head)
        agent = replace_case_marker(agent, agent_marker)
        patient = replace_case_marker(patient, subject_marker)
        return swap_subtrees(replace_bunsetsu(tree, agent, patient, passive_head), agent, patient)
    return None


def reorder_arguments(tree: Tree, random: Random) -> Tree | None:
    """Swap the positions of two arguments of one predicate, keeping their case markers."""
    for head in reversed(tree):
        if head.is_nominal:
            continue
        arguments = [
            child for child in get_children(tree, head) if child.is_nominal and child.case_marker in _ARGUMENT_MARKERS
        ]
        swappable_pairs = [pair for pair in combinations(arguments, 2) if _can_swap_subtrees(tree, *pair)]
        if swappable_pairs:
            return swap_subtrees(tree, *random.choice(swappable_pairs))
    return None


def drop_subject(tree: Tree, random: Random) -> Tree | None:
    """Remove the topic of the main clause."""
    topic = find_argument(tree, tree[-1], "は")
    if not topic:
        return None
    shortened_tree = remove_subtrees(tree, [topic])
    return shortened_tree if len(shortened_tree) >= _MIN_BUNSETSU_COUNT else None


def reformat_numerals(tree: Tree, random: Random) -> Tree | None:
    """Write every numeral in kanji or in full-width digits."""
    use_kanji = random.random() < _KANJI_NUMERAL_PROBABILITY

    def reformat_token(token: Token) -> Token:
        if not is_arabic_numeral(token):
            return token
        if use_kanji and "." not in token.text:
            return token._replace(text=format_kanji(int(parse_numeral(token.text))))
        return token._replace(text=token.text.translate(_FULL_WIDTH_DIGITS))

    reformatted_tree = [bunsetsu._replace(tokens=tuple(map(reformat_token, bunsetsu.tokens))) for bunsetsu in tree]
    return reformatted_tree if reformatted_tree != tree else None


def convert_to_headline(tree: Tree, random: Random) -> Tree | None:
    """End the sentence on its verbal noun, as a headline does: 市は計画を発表した。 becomes 市、計画を発表."""
    predicate = parse_predicate(tree[-1])
    if not predicate or predicate.lemma != "する" or not predicate.is_past or predicate.is_negative:
        return None
    if not ends_with_full_stop(predicate):
        return None
    if not predicate.prefix_tokens or "サ変" not in predicate.prefix_tokens[-1].tag:
        return None
    full_stop_count = random.randint(0, 1)
    replacements = [replace(predicate, suffix_tokens=predicate.suffix_tokens[:full_stop_count]).to_bunsetsu("")]
    if subject := find_argument(tree, tree[-1], *SUBJECT_MARKERS):
        replacements.append(replace_case_marker(subject, random.choice(("、", "が"))))
    if len(tree) > 1 and tree[-2].case_marker == "を" and random.random() < _DROP_OBJECT_MARKER_PROBABILITY:
        replacements.append(replace_case_marker(tree[-2], ""))
    return replace_bunsetsu(tree, *replacements)


def toggle_politeness(tree: Tree, random: Random) -> Tree | None:
    """Switch the main predicate between the plain and the polite form."""
    predicate = parse_predicate(tree[-1])
    if not predicate or not ends_with_full_stop(predicate):
        return None
    return replace_bunsetsu(tree, replace(predicate, is_polite=not predicate.is_polite).to_bunsetsu())


def substitute_synonym(tree: Tree, random: Random) -> Tree | None:
    """Replace one word by a synonym."""
    return substitute_word(tree, SYNONYMS, random)


def drop_modifiers(tree: Tree, random: Random) -> Tree | None:
    """Remove some attributions, time and location adjuncts, and noun modifiers."""
    modifiers = [bunsetsu for bunsetsu in tree if _is_optional_modifier(tree, bunsetsu)]
    drop_count = min(len(modifiers), random.randint(1, _MAX_DROPPED_MODIFIER_COUNT))
    if drop_count == 0:
        return None
    shortened_tree = remove_subtrees(tree, random.sample(modifiers, drop_count))
    return shortened_tree if len(shortened_tree) >= _MIN_BUNSETSU_COUNT else None


def ends_with_full_stop(predicate: Predicate) -> bool:
    """Return whether only a full stop follows `predicate` in its bunsetsu."""
    return join_tokens(predicate.suffix_tokens) == "。"


def _can_swap_subtrees(tree: Tree, first: Bunsetsu, second: Bunsetsu) -> bool:
    """Return whether no inflected word or quotation mark intervenes, which would move one into another clause."""
    positions = [tree.index(bunsetsu) for bunsetsu in get_subtree(tree, first) + get_subtree(tree, second)]
    covered = tree[min(positions) : max(positions) + 1]
    return not any(token.inflection or token.text in "「」" for bunsetsu in covered for token in bunsetsu.tokens)


def _can_passivize(tree: Tree, predicate: Predicate, agent: Bunsetsu, patient: Bunsetsu) -> bool:
    if predicate.lemma in _VERBS_WITHOUT_PASSIVE or join_tokens(patient.content_tokens) in FORMAL_NOUNS:
        return False
    if not _can_swap_subtrees(tree, agent, patient):
        return False
    # Another verb or a second object in the clause indicates a parse error, or a verb that has no passive.
    clause = tree[min(tree.index(agent), tree.index(patient)) : tree.index(predicate.bunsetsu)]
    clause_tokens = [token for bunsetsu in clause for token in bunsetsu.tokens]
    has_other_verb = any(token.has_tag("動詞") for token in (*clause_tokens, *predicate.prefix_tokens))
    object_count = sum(bunsetsu.case_marker == "を" for bunsetsu in clause)
    return not has_other_verb and object_count <= 1


def _is_optional_modifier(tree: Tree, bunsetsu: Bunsetsu) -> bool:
    head = next((candidate for candidate in tree if candidate.index == bunsetsu.head), None)
    if not head:
        return False
    head_text = join_tokens(head.content_tokens)
    if head_text in FORMAL_NOUNS or _BRACKET_PATTERN.search(join_tokens(get_subtree(tree, bunsetsu))):
        return False
    if bunsetsu.dep in ("nmod", "acl"):
        return len(head_text) >= _MIN_MODIFIED_NOUN_LENGTH and bunsetsu.case_marker != ""
    if bunsetsu.case_marker == "で" and head.index == bunsetsu.index + 1:
        return False
    return bunsetsu.dep in ("obl", "advmod", "cc") and bunsetsu.case_marker in _ADJUNCT_MARKERS


# The keys are values of the exported column `kind`.
PARAPHRASERS: dict[str, Paraphraser] = {
    "passive voice": convert_to_passive,
    "word order": reorder_arguments,
    "dropped subject": drop_subject,
    "numerals": reformat_numerals,
    "headline style": convert_to_headline,
    "polite style": toggle_politeness,
    "synonym": substitute_synonym,
    "shortened": drop_modifiers,
}
