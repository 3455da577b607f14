"""Section 3.1: replace each bunsetsu with the interrogative that fits its deep case and fine part of speech."""

import re
from collections.abc import Sequence
from itertools import pairwise

from suiko.qags.interrogatives import (
    classify_answer_type,
    find_numeral_span,
    make_interrogative_phrase,
    make_interrogative_token,
)
from suiko.qags.japanese_realization import (
    SUBJECT_PARTICLE,
    is_adverbial_noun,
    is_fragment,
    is_predicate,
    is_verbal_noun,
    realize_question,
)
from suiko.qags.question import Question
from suiko.text.japanese import ANAPHOR_PATTERN
from suiko.text.japanese_syntax import FORMAL_NOUNS, Bunsetsu, Token, Tree, get_children, get_subtree, join_tokens

_MAX_CAUSE_LENGTH = 30
_MAX_GENERIC_NOUN_LENGTH = 2
_DEEP_CASE_BY_MARKER = {
    "が": "agent", "は": "agent", "も": "agent", "を": "object", "に": "goal", "へ": "goal", "まで": "goal",
    "から": "source", "より": "source", "で": "implement", "と": "companion", "の": "possessor",
}  # fmt: skip
_GENERIC_PERSON_PATTERN = re.compile(r"(?:\d+[歳代])?(?:[男女]性?|少[年女]|人々)(?![子児優])")
_MIMETIC_ADVERB_PATTERN = re.compile(r".っ.り")
_CAUSE_NOUNS = ("ため", "せい", "おかげ")
_GENITIVE_PARTICLE = Token("の", "の", "助詞")


def generate_japanese_questions(tree: Tree) -> list[Question]:
    """Return the questions about the arguments and adjuncts of one parsed sentence."""
    tree = _merge_split_compounds(tree)
    questions = []
    for bunsetsu in tree:
        if bunsetsu.content_tokens and (question := _generate_question(tree, bunsetsu)):
            questions.append(question)
    if questions or not tree or not tree[-1].content_tokens:
        return questions
    # With no argument to ask about, the predicate is the only fact.
    start, end = _get_offsets(tree[-1].content_tokens)
    return [Question(f"{join_tokens(tree[:-1])}どうしたのか？", start, end, "predicate")]


def _merge_split_compounds(tree: Tree) -> Tree:
    """Merge the compound nouns that GiNZA split into two bunsetsu, since half of a compound is no valid answer."""
    for first, second in pairwise(tree):
        starts_with_noun = second.is_nominal and second.content_range[0] == 0
        if not (_is_compound_prefix(first) and starts_with_noun):
            continue
        merged_tree = []
        for bunsetsu in tree:
            if bunsetsu is first:
                continue
            if bunsetsu is second:
                bunsetsu = second._replace(tokens=(*first.tokens, *second.tokens))
            if bunsetsu.head == first.index:
                bunsetsu = bunsetsu._replace(head=second.index)
            merged_tree.append(bunsetsu)
        return _merge_split_compounds(merged_tree)
    return tree


def _is_compound_prefix(bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` is a noun that lacks a particle although it is no adverbial."""
    _, content_end = bunsetsu.content_range
    if not bunsetsu.is_nominal or content_end < len(bunsetsu.tokens):
        return False
    core = bunsetsu.content_tokens
    if join_tokens(core) in FORMAL_NOUNS or "副詞可能" in core[-1].tag:
        return False
    return classify_answer_type(core) not in ("time", "amount")


def _generate_question(tree: Tree, bunsetsu: Bunsetsu) -> Question | None:
    core = bunsetsu.content_tokens
    text = join_tokens(core).strip()
    if bunsetsu.head is not None and (text in _CAUSE_NOUNS or bunsetsu.case_marker.endswith("ので")):
        return _generate_cause_question(tree, bunsetsu)
    if bunsetsu.dep == "advmod" and _is_manner_adverbial(bunsetsu):
        return _build_question(tree, bunsetsu, [make_interrogative_token("どのように")], [], core, "manner")
    if not bunsetsu.is_nominal or text in FORMAL_NOUNS or bunsetsu.case_marker == "な":
        return None
    return _generate_noun_question(tree, bunsetsu)


def _generate_cause_question(tree: Tree, bunsetsu: Bunsetsu) -> Question | None:
    """Return the なぜ question for a clause that ends in ので or in a noun such as ため."""
    clause = get_subtree(tree, bunsetsu)
    ends_in_cause_noun = join_tokens(bunsetsu.content_tokens).strip() in _CAUSE_NOUNS
    if ends_in_cause_noun and (len(clause) == 1 or bunsetsu.case_marker.startswith(("の", "だ"))):
        return None
    if len(join_tokens(clause)) > _MAX_CAUSE_LENGTH:
        return None
    answer_tokens = (clause[0].tokens[0], *bunsetsu.content_tokens)
    return _build_question(tree, bunsetsu, [make_interrogative_token("なぜ")], clause[:-1], answer_tokens, "cause")


def _generate_noun_question(tree: Tree, bunsetsu: Bunsetsu) -> Question | None:
    core = bunsetsu.content_tokens
    has_object = any(
        sibling.head == bunsetsu.head and sibling.case_marker.endswith(("を", "と", "について")) for sibling in tree
    )
    answer_type = classify_answer_type(core, bunsetsu.case_marker, is_agent=bunsetsu.dep == "nsubj" and has_object)
    if _is_uninformative(tree, bunsetsu, answer_type):
        return None
    children = get_children(tree, bunsetsu)
    if answer_type == "amount":
        conjuncts = []
        answer_tokens = list(core[find_numeral_span(core)])
    elif is_verbal_noun(bunsetsu, tree) or _is_nonfinal_conjunct(bunsetsu) or is_fragment(bunsetsu):
        return None
    else:
        # One interrogative replaces a whole list.
        conjuncts = [child for child in children if _is_nonfinal_conjunct(child)]
        answer_tokens = [token for conjunct in (*conjuncts, bunsetsu) for token in conjunct.content_tokens]
    # An interrogative takes no modifiers.
    deleted_bunsetsu = []
    for child in children:
        if child in conjuncts or _is_deleted_modifier(child, answer_type):
            deleted_bunsetsu += get_subtree(tree, child)
    replacement_tokens = _make_replacement_tokens(tree, bunsetsu, answer_type)
    deep_case = _classify_deep_case(bunsetsu, answer_type)
    return _build_question(tree, bunsetsu, replacement_tokens, deleted_bunsetsu, answer_tokens, deep_case)


def _build_question(
    tree: Tree,
    bunsetsu: Bunsetsu,
    replacement_tokens: Sequence[Token],
    deleted_bunsetsu: Tree,
    answer_tokens: Sequence[Token],
    role: str,
) -> Question | None:
    """Return the question in which `replacement_tokens` replace `bunsetsu`, or None if it cannot be realized."""
    pruned_tree = [node for node in tree if node not in deleted_bunsetsu]
    text = realize_question(pruned_tree, bunsetsu._replace(tokens=tuple(replacement_tokens)))
    if not text:
        return None
    start, end = _get_offsets(answer_tokens)
    return Question(text, start, end, role)


def _classify_deep_case(bunsetsu: Bunsetsu, answer_type: str) -> str:
    case_marker = bunsetsu.case_marker
    if answer_type in ("time", "amount"):
        return answer_type
    if bunsetsu.head is None:
        return "attribute"
    if answer_type == "place" and case_marker.startswith(("で", "において")):
        return "place"
    if case_marker.startswith("によ"):
        if answer_type == "thing":
            return "cause"
        return "source" if case_marker.startswith("によると") else "agent"
    return _DEEP_CASE_BY_MARKER.get(case_marker) or _DEEP_CASE_BY_MARKER.get(case_marker.rstrip("はもの"), "other")


def _make_replacement_tokens(tree: Tree, bunsetsu: Bunsetsu, answer_type: str) -> list[Token]:
    """Return the interrogative and the particles that replace `bunsetsu`."""
    case_marker = bunsetsu.case_marker
    head = next((node for node in tree if node.index == bunsetsu.head), bunsetsu)
    is_attribute = answer_type == "thing" or (answer_type == "person" and _GENERIC_PERSON_PATTERN.match(head.text))
    # 何の asks for the object of an action, as in 何の持参, and どんな for an attribute of any other noun.
    takes_attribute = head.is_nominal and "サ変" not in head.content_tokens[-1].tag and not is_adverbial_noun(head)
    if is_attribute and case_marker == "の" and takes_attribute:
        return [make_interrogative_token("どんな")]
    is_complement = case_marker == "として" or (case_marker in ("に", "と") and head.tokens[0].lemma == "なる")
    interrogative_type = "thing" if answer_type == "person" and is_complement else answer_type
    interrogative_tokens = make_interrogative_phrase(bunsetsu.content_tokens, interrogative_type)
    return [*interrogative_tokens, *_select_particles(bunsetsu, answer_type)]


def _select_particles(bunsetsu: Bunsetsu, answer_type: str) -> list[Token]:
    """Return the tokens that follow the interrogative, which cannot take a topic marker or など."""
    if answer_type == "time" and bunsetsu.case_marker.rstrip("はも") in ("に", ""):
        return []
    if bunsetsu.case_marker.removeprefix("など") in ("は", "も"):
        return [SUBJECT_PARTICLE]
    _, content_end = bunsetsu.content_range
    tokens = list(bunsetsu.tokens[content_end:])
    texts = [token.text for token in tokens]
    if ")" in texts and texts[0] == "(":  # a parenthetical such as "(45)" is deleted with its noun
        tokens = tokens[texts.index(")") + 1 :]
    tokens = [token for token in tokens if token.text not in ("は", "も", "など", "」", "』", "、")]
    if tokens and tokens[0].has_tag("名詞"):
        return [_GENITIVE_PARTICLE, *tokens]
    return tokens


def _is_nonfinal_conjunct(bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` is a list item like 果物や in 果物や野菜."""
    return bunsetsu.is_nominal and bunsetsu.case_marker == "や" and bunsetsu.head == bunsetsu.index + 1


def _is_deleted_modifier(modifier: Bunsetsu, answer_type: str) -> bool:
    """Return whether `modifier` is deleted with its head. A conjunct stays, as does the location in 北海道のどこ."""
    if modifier.dep not in ("nmod", "compound"):
        return modifier.dep in ("acl", "det", "amod")
    if modifier.case_marker in ("と", "や", "か") or answer_type == "amount":
        return False
    is_location = (
        modifier.case_marker == "の"
        and modifier.is_nominal
        and classify_answer_type(modifier.content_tokens) == "place"
    )
    return not is_location or answer_type == "thing"


def _is_uninformative(tree: Tree, bunsetsu: Bunsetsu, answer_type: str) -> bool:
    """Return whether `bunsetsu` states no fact by itself, like 大量, 同社, or a 様子 that depends on its modifiers."""
    core = bunsetsu.content_tokens
    text = join_tokens(core)
    case_marker = bunsetsu.case_marker
    if ANAPHOR_PATTERN.match(text) or (answer_type == "amount" and case_marker == "も"):
        return True
    if answer_type == "time" and _is_progressive_clause(tree, bunsetsu):
        return True
    if any(token.has_tag("名詞-固有名詞", "名詞-数詞") for token in core):
        return False
    is_quality = case_marker not in ("が", "を") and any(tag in core[-1].tag for tag in ("形状詞可能", "副詞可能"))
    if answer_type != "thing":
        return is_quality and (answer_type != "time" or case_marker in ("は", "の"))
    if is_quality or case_marker in ("", "など") or (len(text) == 1 and case_marker == "の"):
        return True
    if len(text) > _MAX_GENERIC_NOUN_LENGTH:
        return False
    # In 雇用の維持, the question 何の維持 covers the whole fact.
    modifiers = [child for child in get_children(tree, bunsetsu) if _is_deleted_modifier(child, answer_type)]
    return is_predicate(bunsetsu) or any(map(_is_specifying_modifier, modifiers))


def _is_specifying_modifier(modifier: Bunsetsu) -> bool:
    """Return whether `modifier` supplies the content of a generic head noun."""
    if modifier.is_nominal:
        return classify_answer_type(modifier.content_tokens) == "thing"
    return not modifier.tokens[0].has_tag("形容詞")


def _is_progressive_clause(tree: Tree, bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` ends in 中 and follows an object: 車を運転中 is a clause, however it is parsed."""
    follows_object = any(node.index == bunsetsu.index - 1 and node.case_marker == "を" for node in tree)
    return follows_object and join_tokens(bunsetsu.content_tokens).endswith("中")


def _is_manner_adverbial(bunsetsu: Bunsetsu) -> bool:
    last_token = bunsetsu.content_tokens[-1]
    if last_token.has_tag("副詞"):
        return bool(_MIMETIC_ADVERB_PATTERN.fullmatch(last_token.text))
    if last_token.has_tag("形状詞-一般"):
        return bunsetsu.case_marker == "に"
    return last_token.has_tag("形容詞-一般") and last_token.text.endswith("く")


def _get_offsets(tokens: Sequence[Token]) -> tuple[int, int]:
    """Return the character offsets from the first to the last of `tokens`."""
    return tokens[0].start, tokens[-1].start + len(tokens[-1].text.rstrip())
