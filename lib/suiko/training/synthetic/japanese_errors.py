"""Insert one factual error into a parsed Japanese sentence. Each function returns None if it does not apply.

`replacement_sources` are other sentences, of the same article or of another, that supply incorrect names and phrases.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain, pairwise, product
from random import Random
from typing import NamedTuple

from suiko.qags.interrogatives import classify_answer_type
from suiko.text.conjugation import parse_predicate
from suiko.text.japanese_syntax import FORMAL_NOUNS, Bunsetsu, Token, Tree, get_subtree, join_tokens
from suiko.text.numerals import format_digits, parse_numeral
from suiko.training.synthetic.japanese_paraphrases import convert_to_passive
from suiko.training.synthetic.lexicon import ANTONYMS, CONFUSABLE_UNITS
from suiko.training.synthetic.tree_edits import (
    SUBJECT_MARKERS,
    find_argument,
    is_arabic_numeral,
    replace_bunsetsu,
    replace_case_marker,
    replace_token_text,
    substitute_word,
    swap_subtrees,
)

type Corrupter = Callable[[Tree, list[Tree], Random], Tree | None]

_MAX_CALENDAR_VALUES = {"月": 12, "日": 28, "時": 12}
_MAX_YEAR_SHIFT = 4
_PLAN_NOUNS = ("予定", "方針", "計画", "見通し", "見込み")
# A repeated entry is sampled more often.
_PLAN_ENDINGS = (
    "予定だ",
    "予定だ",
    "方針だ",
    "計画だ",
    "見通しだ",
    "ことを検討している",
    "ことを目指している",
    "可能性がある",
    "よう求められた",
)
_STATIVE_VERB_PATTERN = re.compile("いる|ある|わかる|分かる")
_REPLACEABLE_NOUN_MARKERS = ("が", "は", "を", "に", "で", "の")
# Each pair lists the case markers of two roles that can be swapped.
_SWAPPABLE_ROLE_MARKERS = (
    (SUBJECT_MARKERS, ("を", "に", "から", "に対し", "に対して")),
    (("から",), ("に", "へ", "まで")),
)
_SPLICE_MARKERS = ("は", "が", "を", "で", "に", "について")
_MIN_SPLICED_LENGTH = 11
# Added to the indices of spliced bunsetsu, so that they differ from those of the first sentence.
_SPLICED_INDEX_OFFSET = 1000
_PROPER_NOUN_PROBABILITY = 0.5
_PASSIVE_SWAP_PROBABILITY = 0.3
_REORDER_PROBABILITY = 0.8


class _NumeralMention(NamedTuple):
    bunsetsu: Bunsetsu
    numeral: Token
    unit: Token
    """The token after `numeral`."""

    @property
    def is_date(self) -> bool:
        content_tokens = self.bunsetsu.content_tokens
        return classify_answer_type(content_tokens) == "time" or content_tokens[-1].entity == "Date"


def corrupt_number(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace a quantity by another with the same unit from `replacement_sources`, or else by a nearby value."""
    mentions = [mention for mention in _find_numerals(tree) if not mention.is_date]
    if not mentions:
        return None
    bunsetsu, numeral, unit = random.choice(mentions)
    value = parse_numeral(numeral.text)
    source_values = [
        parse_numeral(mention.numeral.text)
        for source_tree in replacement_sources
        for mention in _find_numerals(source_tree)
        if mention.unit.text == unit.text
    ]
    step = Decimal(10) ** value.adjusted()  # one unit of the leading digit
    nearby_values = [value * 2, value * 10, value + step, value + step * random.randint(2, 4), value - step]
    new_values = [new_value for new_value in source_values if new_value != value]
    if not new_values:
        new_values = [new_value for new_value in nearby_values if new_value > 0 and new_value != value]
    return replace_token_text(tree, bunsetsu, numeral, format_digits(random.choice(new_values)))


def corrupt_unit(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace the unit of a quantity."""
    mentions = [
        mention for mention in _find_numerals(tree) if mention.unit.text in CONFUSABLE_UNITS and not mention.is_date
    ]
    if not mentions:
        return None
    bunsetsu, _, unit = random.choice(mentions)
    return replace_token_text(tree, bunsetsu, unit, random.choice(CONFUSABLE_UNITS[unit.text]))


def corrupt_date(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace a year, month, day or hour."""
    mentions = [
        mention
        for mention in _find_numerals(tree)
        if mention.is_date and mention.unit.text in (*_MAX_CALENDAR_VALUES, "年") and mention.numeral.text.isdigit()
    ]
    if not mentions:
        return None
    bunsetsu, numeral, unit = random.choice(mentions)
    value = int(numeral.text)
    if unit.text == "年":
        value_range = range(max(value - _MAX_YEAR_SHIFT, 1), value + _MAX_YEAR_SHIFT + 1)
    else:
        value_range = range(1, _MAX_CALENDAR_VALUES[unit.text] + 1)
    new_values = [new_value for new_value in value_range if new_value != value]
    return replace_token_text(tree, bunsetsu, numeral, str(random.choice(new_values)))


def corrupt_name(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace one proper noun, or a whole phrase that names a person."""
    if random.random() < _PROPER_NOUN_PROBABILITY:
        tag = random.choice(("名詞-固有名詞-人名", "名詞-固有名詞-一般"))
        return _replace_proper_noun(tree, replacement_sources, random, tag)
    return _replace_noun_phrase(tree, replacement_sources, random, _is_person)


def corrupt_location(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace the name of a location."""
    return _replace_proper_noun(tree, replacement_sources, random, "名詞-固有名詞-地名")


def corrupt_noun(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace a noun phrase by another of the same answer type."""
    return _replace_noun_phrase(tree, replacement_sources, random, _is_replaceable_noun)


def swap_roles(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Swap the case roles of two arguments that are both people or locations, or both amounts."""
    for head, (first_markers, second_markers) in product(reversed(tree), _SWAPPABLE_ROLE_MARKERS):
        first = find_argument(tree, head, *first_markers)
        second = find_argument(tree, head, *second_markers)
        if not (first and second) or not _can_swap_roles(first, second):
            continue
        if second.case_marker == "を" and random.random() < _PASSIVE_SWAP_PROBABILITY:
            passive_tree = convert_to_passive(tree, random, swap_roles=True)
            if passive_tree:
                return passive_tree
        new_first = replace_case_marker(first, second.case_marker)
        new_second = replace_case_marker(second, first.case_marker)
        swapped_tree = replace_bunsetsu(tree, new_first, new_second)
        if random.random() < _REORDER_PROBABILITY:
            return swap_subtrees(swapped_tree, new_first, new_second)
        return swapped_tree
    return None


def toggle_negation(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Remove the first negation, or else negate one of the last two predicates."""
    predicates = [predicate for bunsetsu in tree if (predicate := parse_predicate(bunsetsu))]
    if not predicates:
        return None
    sampled_predicate = random.choice(predicates[-2:])
    target = next((predicate for predicate in predicates if predicate.is_negative), sampled_predicate)
    return replace_bunsetsu(tree, replace(target, is_negative=not target.is_negative).to_bunsetsu())


def substitute_antonym(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Replace one word by an antonym."""
    return substitute_word(tree, ANTONYMS, random)


def convert_plan_to_event(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Report a plan as a past event: 開業する予定だ。 becomes 開業した。."""
    if len(tree) <= 2 or join_tokens(tree[-1].content_tokens) not in _PLAN_NOUNS:
        return None
    predicate = parse_predicate(tree[-2])
    if not predicate or predicate.is_past or predicate.is_negative or predicate.suffix_tokens:
        return None
    full_stop = Token("。", "。", "補助記号-句点")
    root = replace(predicate, is_past=True, suffix_tokens=(full_stop,)).to_bunsetsu()
    return [*tree[:-2], root._replace(head=None)]


def convert_event_to_plan(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Report a past event as a plan: 開業した。 becomes 開業する予定だ。."""
    predicate = parse_predicate(tree[-1])
    if not predicate or not predicate.is_past or predicate.is_negative or predicate.is_polite:
        return None
    if _STATIVE_VERB_PATTERN.search(predicate.lemma):
        return None
    return replace_bunsetsu(tree, predicate.to_bunsetsu(predicate.lemma + random.choice(_PLAN_ENDINGS)))


def splice_sentences(tree: Tree, replacement_sources: list[Tree], random: Random) -> Tree | None:
    """Join the start of `tree` to the end of another sentence, after arguments with the same case marker."""
    text = join_tokens(tree)
    candidates = []
    for position, bunsetsu in _find_root_arguments(tree):
        if bunsetsu.case_marker not in _SPLICE_MARKERS:
            continue
        for source_tree in replacement_sources:
            for tail in _find_splice_tails(source_tree, bunsetsu, text):
                candidates.append(tree[: position + 1] + tail)
    return random.choice(candidates) if candidates else None


def _find_numerals(tree: Tree) -> list[_NumeralMention]:
    return [
        _NumeralMention(bunsetsu, token, next_token)
        for bunsetsu in tree
        for token, next_token in pairwise(bunsetsu.tokens)
        if token in bunsetsu.content_tokens and is_arabic_numeral(token)
    ]


def _is_person(bunsetsu: Bunsetsu) -> bool:
    return any(token.entity == "Person" for token in bunsetsu.content_tokens)


def _is_replaceable_noun(bunsetsu: Bunsetsu) -> bool:
    has_marker = bunsetsu.case_marker in _REPLACEABLE_NOUN_MARKERS
    return has_marker and join_tokens(bunsetsu.content_tokens) not in FORMAL_NOUNS


def _replace_noun_phrase(
    tree: Tree, replacement_sources: list[Tree], random: Random, is_eligible: Callable[[Bunsetsu], bool]
) -> Tree | None:
    """Replace the content tokens of a bunsetsu by those of one that has its answer type and is not in `tree`."""
    text = join_tokens(tree)
    targets = [bunsetsu for bunsetsu in tree if bunsetsu.is_nominal and is_eligible(bunsetsu)]
    source_bunsetsu = chain.from_iterable(replacement_sources)
    replacements = [bunsetsu for bunsetsu in source_bunsetsu if bunsetsu.is_nominal and is_eligible(bunsetsu)]
    candidates = []
    for target, replacement in product(targets, replacements):
        if classify_answer_type(replacement.content_tokens) != classify_answer_type(target.content_tokens):
            continue
        if replacement.content_tokens[0].text not in text and target.content_tokens[0].text not in replacement.text:
            candidates.append((target, replacement))
    if not candidates:
        return None
    target, replacement = random.choice(candidates)
    return replace_bunsetsu(tree, target.replace_content_tokens(replacement.content_tokens))


def _replace_proper_noun(tree: Tree, replacement_sources: list[Tree], random: Random, tag: str) -> Tree | None:
    """Replace a token that has `tag` and occurs once by a dissimilar token with the same tag."""
    text = join_tokens(tree)
    targets = [
        (bunsetsu, token)
        for bunsetsu in tree
        for token in bunsetsu.tokens
        if token.has_tag(tag) and text.count(token.text) == 1
    ]
    replacements = [token for bunsetsu in chain.from_iterable(replacement_sources) for token in bunsetsu.tokens]
    candidates = []
    for (bunsetsu, token), replacement in product(targets, replacements):
        if replacement.tag == token.tag and replacement.text[0] not in token.text and replacement.text not in text:
            candidates.append((bunsetsu, token, replacement.text))
    return replace_token_text(tree, *random.choice(candidates)) if candidates else None


def _can_swap_roles(first: Bunsetsu, second: Bunsetsu) -> bool:
    if join_tokens(first.content_tokens) == join_tokens(second.content_tokens):
        return False
    answer_types = {classify_answer_type(first.content_tokens), classify_answer_type(second.content_tokens)}
    return answer_types <= {"person", "place"} or answer_types == {"amount"}


def _find_root_arguments(tree: Tree) -> Iterator[tuple[int, Bunsetsu]]:
    """Yield each child of the last bunsetsu that has content tokens, after its position in `tree`."""
    for position, bunsetsu in enumerate(tree[:-1]):
        if bunsetsu.head == tree[-1].index and bunsetsu.content_tokens:
            yield position, bunsetsu


def _find_splice_tails(source_tree: Tree, argument: Bunsetsu, text: str) -> Iterator[Tree]:
    """Yield the ends of `source_tree` that follow a different argument with the case marker of `argument`.

    `text` is the sentence that contains `argument`.
    """
    for position, source_argument in _find_root_arguments(source_tree):
        if source_argument.case_marker != argument.case_marker:
            continue
        if join_tokens(source_argument.content_tokens) in text:
            continue
        if argument.content_tokens[0].text in join_tokens(get_subtree(source_tree, source_argument)):
            continue
        tail = source_tree[position + 1 :]
        if len(join_tokens(tail)) >= _MIN_SPLICED_LENGTH:
            yield [bunsetsu._replace(index=bunsetsu.index + _SPLICED_INDEX_OFFSET, head=None) for bunsetsu in tail]


# The keys are values of the exported column `kind`.
CORRUPTERS: dict[str, Corrupter] = {
    "number": corrupt_number,
    "unit": corrupt_unit,
    "date": corrupt_date,
    "name": corrupt_name,
    "place": corrupt_location,
    "swapped roles": swap_roles,
    "negation": toggle_negation,
    "antonym": substitute_antonym,
    "plan as done": convert_plan_to_event,
    "done as plan": convert_event_to_plan,
    "noun": corrupt_noun,
    "wrong fusion": splice_sentences,
}
