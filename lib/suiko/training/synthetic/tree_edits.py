"""Edit a Japanese dependency tree. The error and paraphrase generators share these operations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from suiko.text.conjugation import parse_predicate
from suiko.text.japanese_syntax import Bunsetsu, Token, Tree, get_children, get_subtree
from suiko.text.numerals import NUMERAL_PATTERN

SUBJECT_MARKERS = ("が", "は")


def find_argument(tree: Tree, head: Bunsetsu, *case_markers: str) -> Bunsetsu | None:
    """Return the first nominal child of `head` that has one of `case_markers`."""
    for child in get_children(tree, head):
        if child.is_nominal and child.case_marker in case_markers:
            return child
    return None


def is_arabic_numeral(token: Token) -> bool:
    """Return whether `token` is a numeral that starts with a digit."""
    return token.has_tag("名詞-数詞") and token.text[0].isdigit() and NUMERAL_PATTERN.fullmatch(token.text) is not None


def replace_bunsetsu(tree: Tree, *replacements: Bunsetsu) -> Tree:
    """Return `tree` with each of `replacements` in place of the bunsetsu that has the same index."""
    replacements_by_index = {bunsetsu.index: bunsetsu for bunsetsu in replacements}
    return [replacements_by_index.get(bunsetsu.index, bunsetsu) for bunsetsu in tree]


def replace_token_text(tree: Tree, bunsetsu: Bunsetsu, target_token: Token, text: str) -> Tree:
    """Return `tree` with `text` as the text of `target_token`, which is in `bunsetsu`."""
    tokens = tuple(token._replace(text=text) if token is target_token else token for token in bunsetsu.tokens)
    return replace_bunsetsu(tree, bunsetsu._replace(tokens=tokens))


def replace_case_marker(bunsetsu: Bunsetsu, case_marker: str) -> Bunsetsu:
    """Return `bunsetsu` without its particles, verbs and commas, and with `case_marker` appended."""
    tokens = [token for token in bunsetsu.tokens if not token.has_tag("助詞", "動詞", "補助記号-読点")]
    return bunsetsu._replace(tokens=(*tokens, Token(case_marker, case_marker, "助詞")))


def swap_subtrees(tree: Tree, first: Bunsetsu, second: Bunsetsu) -> Tree:
    """Return `tree` with the subtrees of the siblings `first` and `second` in each other's position."""
    first_subtree = get_subtree(tree, first)
    second_subtree = get_subtree(tree, second)
    swapped_tree = []
    for bunsetsu in tree:
        if bunsetsu.index == second.index:
            swapped_tree += first_subtree
        elif bunsetsu.index == first.index:
            swapped_tree += second_subtree
        elif bunsetsu not in first_subtree and bunsetsu not in second_subtree:
            swapped_tree.append(bunsetsu)
    return swapped_tree


def remove_subtrees(tree: Tree, roots: Sequence[Bunsetsu]) -> Tree:
    """Return `tree` without `roots` and their descendants."""
    removed = [bunsetsu for root in roots for bunsetsu in get_subtree(tree, root)]
    return [bunsetsu for bunsetsu in tree if bunsetsu not in removed]


def substitute_word(tree: Tree, lexicon: Mapping[str, Sequence[str]], random: Random) -> Tree | None:
    """Replace one word by one of its entries in `lexicon`, keeping a verb's inflection. Return None if none has any."""
    candidates = []
    for bunsetsu in tree:
        predicate = parse_predicate(bunsetsu)
        if predicate and predicate.lemma in lexicon:
            lemma, _, conjugation_type = random.choice(lexicon[predicate.lemma]).partition(":")
            new_predicate = replace(predicate, lemma=lemma, conjugation_type=conjugation_type)
            candidates.append(replace_bunsetsu(tree, new_predicate.to_bunsetsu()))
        for token in bunsetsu.tokens:
            if token.text in lexicon and not token.has_tag("動詞"):
                candidates.append(replace_token_text(tree, bunsetsu, token, random.choice(lexicon[token.text])))
    return random.choice(candidates) if candidates else None
