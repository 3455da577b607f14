"""Surface realization of a Japanese question: the one clause around its interrogative, with a question ending."""

import re
from dataclasses import replace
from itertools import pairwise

from suiko.qags.interrogatives import classify_answer_type
from suiko.text.conjugation import parse_predicate
from suiko.text.japanese_syntax import FORMAL_NOUNS, Bunsetsu, Token, Tree, get_children, get_subtree, join_tokens

SUBJECT_PARTICLE = Token("が", "が", "助詞")
_MAX_QUESTION_LENGTH = 64
_MIN_CONTEXT_LENGTH = 18
_MAX_NOUN_DEPTH = 2
"""The maximum number of nouns among an interrogative's ancestors. A deeper one is hard to find in its question."""
_ADNOMINAL_ENDING_PATTERN = re.compile("(?:の|いう|[うくぐすつぬぶむるたいな])$")
_SUBORDINATE_ENDING_PATTERN = re.compile(r"(?:ば|たら|なら|ても|と|として|ため|よう|ほど|など)に?、$")
_BRACKET_PAIRS = (("「", "」"), ("『", "』"), ("(", ")"))


def realize_question(tree: Tree, interrogative: Bunsetsu) -> str | None:
    """Return the question in which `interrogative` replaces the bunsetsu with its index.

    Return None if the clause would not make a complete question.
    """
    tree = [interrogative if bunsetsu.index == interrogative.index else bunsetsu for bunsetsu in tree]
    path = _find_path_to_predicate(tree, interrogative)
    if sum(not is_predicate(ancestor) for ancestor in path[1:]) > _MAX_NOUN_DEPTH:
        return None
    # A topic cannot contain an interrogative.
    topics = [ancestor for ancestor in path[1:-1] if ancestor.case_marker == "は" and not is_adverbial_noun(ancestor)]
    if topics:
        tree = [_convert_topic_to_subject(bunsetsu) if bunsetsu in topics else bunsetsu for bunsetsu in tree]
        return realize_question(tree, interrogative)
    predicate = path[-1]
    topic = _find_implicit_topic(tree, path)
    ending = _realize_question_ending(predicate, tree)
    clause = _select_clause(tree, path, topic)
    body = []
    for bunsetsu in tree:
        if bunsetsu not in clause or bunsetsu is predicate:
            continue
        # A determiner such as ある ("a certain") cannot precede an interrogative.
        is_determiner = bunsetsu.dep in ("det", "amod") and bunsetsu.index + 1 == interrogative.index
        if bunsetsu is interrogative or not (is_determiner or _is_connective(bunsetsu)):
            body.append(bunsetsu)
    follows_fragment = any(current is interrogative and is_fragment(previous) for previous, current in pairwise(body))
    if not ending or not body or follows_fragment:
        return None
    return _remove_unbalanced_brackets(topic + join_tokens(body).lstrip("、") + ending) + "？"


def is_predicate(bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` is a verb, an adjective, a noun with a copula, or the noun that ends a sentence."""
    has_copula = bunsetsu.case_marker != "な" and any(token.has_tag("助動詞") for token in bunsetsu.tokens)
    return bunsetsu.head is None or has_copula or any(token.inflection for token in bunsetsu.content_tokens)


def is_verbal_noun(bunsetsu: Bunsetsu, tree: Tree) -> bool:
    """Return whether `bunsetsu` is a noun that functions as a verb, as at the end of the headline 男を逮捕。"""
    core = bunsetsu.content_tokens
    if not core or "サ変" not in core[-1].tag or bunsetsu.case_marker not in ("", "へ", "か"):
        return False
    children = get_children(tree, bunsetsu)
    if bunsetsu.head is not None:
        return any(child.dep in ("obj", "nsubj", "obl", "ccomp", "advcl") for child in children)
    return not children or not _ADNOMINAL_ENDING_PATTERN.search(children[-1].text)


def is_fragment(bunsetsu: Bunsetsu) -> bool:
    """Return whether a parse error left `bunsetsu` with no particle, so that it would merge with the next word."""
    if bunsetsu.head is None or bunsetsu.case_marker or bunsetsu.text.endswith("、"):
        return False
    return bunsetsu.dep == "ROOT" or (bunsetsu.is_nominal and not is_adverbial_noun(bunsetsu))


def is_adverbial_noun(bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` is a noun that needs no particle, such as 昨日 or 場合."""
    core = bunsetsu.content_tokens
    return bunsetsu.is_nominal and ("副詞可能" in core[-1].tag or classify_answer_type(core) == "time")


def _is_connective(bunsetsu: Bunsetsu) -> bool:
    return bunsetsu.dep == "cc" or bunsetsu.tokens[0].has_tag("接続詞")


def _is_coordinate_clause(bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` ends one clause in a sequence of events, as 〜し、 and 〜したが、 do."""
    text = bunsetsu.text
    return is_predicate(bunsetsu) and text.endswith("、") and not _SUBORDINATE_ENDING_PATTERN.search(text)


def _is_independent_clause(tree: Tree, bunsetsu: Bunsetsu) -> bool:
    """Return whether `bunsetsu` ends a coordinate clause that does not just precede the subject, as 〜を受け、 does."""
    subject_indices = [node.index for node in tree if node.case_marker in ("は", "が")]
    return _is_coordinate_clause(bunsetsu) and (not subject_indices or subject_indices[0] < bunsetsu.index)


def _is_assertion(bunsetsu: Bunsetsu, tree: Tree) -> bool:
    """Return whether `bunsetsu` predicates something, unlike a hearsay marker or a noun that clauses only modify."""
    if join_tokens(bunsetsu.content_tokens) in (*FORMAL_NOUNS, "いう", ""):
        return False
    if not bunsetsu.is_nominal or is_verbal_noun(bunsetsu, tree) or "だ" in bunsetsu.case_marker:
        return True
    children = get_children(tree, bunsetsu)
    is_speaker = any(is_predicate(child) and child.text.rstrip("、").endswith("と") for child in children)
    if is_speaker or bunsetsu.case_marker == "も":
        return False
    has_topic = any(node.case_marker in ("は", "のは") for node in tree)
    return has_topic or any(child.case_marker == "が" for child in children)


def _convert_topic_to_subject(topic: Bunsetsu) -> Bunsetsu:
    _, content_end = topic.content_range
    return topic._replace(tokens=(*topic.tokens[:content_end], SUBJECT_PARTICLE))


def _find_path_to_predicate(tree: Tree, interrogative: Bunsetsu) -> Tree:
    """Return `interrogative` and its ancestors, up to the predicate that will end the question."""
    bunsetsu_by_index = {bunsetsu.index: bunsetsu for bunsetsu in tree}
    path = [interrogative]
    while (head_index := path[-1].head) is not None:
        path.append(bunsetsu_by_index[head_index])
        if _is_independent_clause(tree, path[-1]):
            break
    if _is_assertion(path[-1], tree):
        return path
    for depth in reversed(range(len(path) - 1)):
        if is_predicate(path[depth]):
            return path[: depth + 1]
    return path


def _select_clause(tree: Tree, path: Tree, topic: str) -> Tree:
    """Return `path` with the required subtrees that depend on it, and the optional ones that fit, shortest first."""
    branches = []
    for ancestor in path:
        branches += [(child, get_subtree(tree, child)) for child in get_children(tree, ancestor) if child not in path]
    clause = list(path)
    for child, subtree in sorted(branches, key=lambda branch: len(join_tokens(branch[1]))):
        is_adjacent = child.head == child.index + 1 and not child.text.endswith("、")
        is_required = is_adjacent or child.dep in ("obj", "ccomp", "acl") or child.case_marker == "と"
        fits_length = len(join_tokens(clause + subtree)) <= _MAX_QUESTION_LENGTH
        needs_context = len(topic + join_tokens(clause)) < _MIN_CONTEXT_LENGTH
        if is_required or needs_context or (fits_length and not _is_coordinate_clause(child)):
            clause += subtree
    return clause


def _find_implicit_topic(tree: Tree, path: Tree) -> str:
    """Return the topic of a clause with no subject: its sentence's topic, or the final noun that it modifies."""
    predicate = path[-1]
    clause = get_subtree(tree, predicate)
    dependents = [child for ancestor in path for child in get_children(tree, ancestor)]
    has_subject = any(dependent.case_marker in ("は", "が", "も") for dependent in dependents)
    if has_subject or any(bunsetsu.case_marker == "は" for bunsetsu in clause):
        return ""
    for bunsetsu in tree:
        if bunsetsu.index < clause[0].index and bunsetsu.case_marker == "は":
            return join_tokens(node for node in get_subtree(tree, bunsetsu) if not _is_connective(node))
    root = tree[-1]
    modifies_root = predicate.head == root.index and root.is_nominal and not predicate.text.endswith(("いう", "の"))
    is_specific_noun = len(root.content_tokens) > 1 and root.case_marker != "も" and not _is_assertion(root, tree)
    return f"{join_tokens(root.content_tokens)}は" if modifies_root and is_specific_noun else ""


def _realize_question_ending(predicate: Bunsetsu, tree: Tree) -> str | None:
    """Return `predicate` in interrogative form. A continuative form, as in 〜し、, takes its sentence's tense."""
    tokens = list(predicate.tokens)
    while len(tokens) > 1 and _is_trailing_function_word(tokens[-1], tokens[-2]):
        tokens.pop()
    text = join_tokens(tokens)
    *leading_tokens, last_token = tokens
    if not last_token.inflection:
        return text + _select_nominal_ending(predicate, last_token, tree)
    if "連用形" not in last_token.inflection and "未然形" not in last_token.inflection:
        is_polite = any(token.lemma in ("ます", "です") for token in tokens)
        return text + ("か" if is_polite else "のか")
    if last_token.has_tag("形容詞") or last_token.lemma == "おる":
        return join_tokens(leading_tokens) + last_token.lemma.replace("おる", "いる") + "のか"
    conjugation_type, _, _ = last_token.inflection.partition(";")
    terminal_token = last_token._replace(inflection=f"{conjugation_type};終止形")
    verb = parse_predicate(predicate._replace(tokens=(*leading_tokens, terminal_token)))
    if not verb:
        return None
    return replace(verb, is_past=_is_past_tense(tree, last_token)).to_bunsetsu().text + "のか"


def _is_trailing_function_word(token: Token, previous_token: Token) -> bool:
    """Return whether `token` is punctuation, a particle, a copula or an evidential, which a question ending drops."""
    follows_finite_form = previous_token.inflection.endswith(("終止形-一般", "連体形-一般"))
    return (
        token.has_tag("補助記号", "助詞", "空白")
        or token.inflection.startswith("助動詞-ダ")
        or (token.lemma in ("そう", "よう") and follows_finite_form)
        or (token.lemma == "いう" and previous_token.text == "と")
    )


def _select_nominal_ending(predicate: Bunsetsu, last_token: Token, tree: Tree) -> str:
    """Return the question ending for a predicate that has no inflected word."""
    if predicate.case_marker == "に" and any(child.case_marker == "を" for child in get_children(tree, predicate)):
        return "にしたのか"  # a headline omits the verb: 計画を明らかに。
    if "サ変" in last_token.tag and is_verbal_noun(predicate, tree):
        return "するのか" if predicate.case_marker == "へ" else "したのか"
    return "なのか"


def _is_past_tense(tree: Tree, default_token: Token) -> bool:
    """Return whether the sentence reports a past event, by its last inflected token or else by `default_token`."""
    final_token = default_token
    for bunsetsu in tree:
        for token in bunsetsu.tokens:
            if token.inflection and token.lemma != "いう":
                final_token = token
    return (
        is_verbal_noun(tree[-1], tree) or final_token.inflection.startswith("助動詞-タ") or final_token.lemma == "いる"
    )


def _remove_unbalanced_brackets(text: str) -> str:
    for left_bracket, right_bracket in _BRACKET_PAIRS:
        if text.count(left_bracket) != text.count(right_bracket):
            text = text.replace(left_bracket, "").replace(right_bracket, "")
    return text
