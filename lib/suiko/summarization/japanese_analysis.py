"""Analyze Japanese sentences: which bunsetsu can be deleted, and whether the sentence refers back to another."""

import re
from collections.abc import Iterator, Sequence

from suiko.summarization.analysis import DeletionSpan, SentenceAnalysis
from suiko.text.japanese import ANAPHOR_PATTERN
from suiko.text.japanese_syntax import (
    FORMAL_NOUNS,
    Bunsetsu,
    Tree,
    get_children,
    get_subtree,
    join_tokens,
    parse_sentences,
)
from suiko.text.sentences import Sentence

_LOCATION_CASE_MARKERS = ("で", "にて", "において")
_TIME_CASE_MARKERS = ("", "に")
_CAUSAL_CONNECTIVES = ("だから", "そのため", "つまり")

_TIME_PATTERN = re.compile(
    r"(?:\d(?:年|月|日|時|分)|[今先昨同][年月週日夜]|未明|深夜|早朝|夕方|午[前後]|曜日?|[上中下]旬)(?:ごろ|頃)?$"
)
_BACKGROUND_CLAUSE_PATTERN = re.compile(r"(?:おり|ため|ので|ところ|受けて?|あり)、$")
_CONDITIONAL_ENDING_PATTERN = re.compile("(?:ば|たら|なら|と)$")
_SCOPE_OPERATOR_PATTERN = re.compile(
    r"ない|なかっ|なく|ません|ず[、。に]|最[も高大多低小初後終]|初|唯一|だけ|のみ|しか|場合|なら[、ば]|れば|たら|%|％|割|倍|位|以来|ぶり|[\d回度]目"
    r"|禁止|否[定認]|より|限[りる定]|ほど|べき|でき|可能|予定"
)
_HEDGE_PATTERN = re.compile(r"によ[るれ]|という|とされ|とみられ|疑い|場合|なら|たら|れば|ても")
_SCHEDULING_PREDICATE_PATTERN = re.compile(r"延期|変更|決|な[っりる]|設定|迫|控")
"""Predicates such as "postpone", whose time or location is an argument."""
_PARENTHESES_PATTERN = re.compile(r"(?<=.)[（(][^（）()]{1,40}[）)]")
_QUALIFICATION_PATTERN = re.compile("税|仮|予定|除")
"""In parentheses: a qualification such as "before tax", "provisional", "planned" or "excluding"."""
_DATELINE_PATTERN = re.compile(r"[【［][^【】]{0,20}(?:[=＝]|共同|時事|ロイター|発)[^【】]{0,20}?[】］][\s-]*(?=.{10})")
_SENTENCE_ENDING_PATTERN = re.compile(r"[。．！!]|[ぁ-ん][」』）)\W]*$")
_QUESTION_OR_REQUEST_PATTERN = re.compile(r"[？?]$|か。$|(?:ください|こと)。?$")

_SENTENCE_ENDING_LENGTH = 4
"""In characters."""
_MIN_CONNECTIVE_SENTENCE_LENGTH = 4
"""In bunsetsu."""


def analyze_japanese_sentences(sentences: Sequence[Sentence]) -> list[SentenceAnalysis]:
    """Return the analysis of each sentence."""
    trees = parse_sentences([sentence.text for sentence in sentences], with_entities=False)
    return [_analyze_sentence(sentence, tree) for sentence, tree in zip(sentences, trees, strict=True)]


def _analyze_sentence(sentence: Sentence, tree: Tree) -> SentenceAnalysis:
    text = sentence.text
    body_offset = _find_body_offset(text, tree)
    # GiNZA's tokens and MeCab's words can differ, so a range is used only if both its ends are word boundaries.
    word_index_by_offset = {span.start: word_index for word_index, span in enumerate(sentence.word_spans)}
    word_index_by_offset[len(text)] = len(sentence.word_spans)

    ranges = [(start, end, True) for start, end in _find_parenthesized_ranges(text)]
    ranges += [(start, end, False) for start, end in _find_optional_subtree_ranges(text, tree)]
    deletion_spans = []
    for start, end, is_parenthetical in ranges:
        is_word_aligned = start in word_index_by_offset and end in word_index_by_offset
        if is_word_aligned and start >= body_offset and not _is_quoted(text, start, end):
            deletion_spans.append(
                DeletionSpan(word_index_by_offset[start], word_index_by_offset[end], is_parenthetical)
            )

    has_sentence_ending = bool(_SENTENCE_ENDING_PATTERN.search(text[-_SENTENCE_ENDING_LENGTH:]))
    return SentenceAnalysis(
        deletion_spans=deletion_spans,
        prefix_length=word_index_by_offset.get(body_offset, 0),
        is_statement=has_sentence_ending and not _QUESTION_OR_REQUEST_PATTERN.search(text),
        has_unresolved_anaphor=bool(ANAPHOR_PATTERN.match(text, body_offset)),
    )


def _find_body_offset(text: str, tree: Tree) -> int:
    """Return the character offset after a dateline, or after a connective that can be deleted."""
    if dateline := _DATELINE_PATTERN.match(text):
        return dateline.end()
    if len(tree) < _MIN_CONNECTIVE_SENTENCE_LENGTH:
        return 0
    first_bunsetsu = tree[0]
    is_connective = (
        first_bunsetsu.tokens[0].has_tag("接続詞")
        and len(first_bunsetsu.content_tokens) == 1
        and first_bunsetsu.text.endswith("、")
    )
    if is_connective and not first_bunsetsu.text.startswith(_CAUSAL_CONNECTIVES):
        return len(first_bunsetsu.text)
    return 0


def _is_quoted(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` starts or ends inside brackets. With unbalanced brackets any range may."""
    return any(_count_unclosed_brackets(text[:offset]) != 0 for offset in (start, end, len(text)))


def _count_unclosed_brackets(text: str) -> int:
    return sum(map(text.count, "「『（(【")) - sum(map(text.count, "」』）)】"))


def _find_parenthesized_ranges(text: str) -> Iterator[tuple[int, int]]:
    for match in _PARENTHESES_PATTERN.finditer(text):
        if not _HEDGE_PATTERN.search(match[0]) and not _QUALIFICATION_PATTERN.search(match[0]):
            yield match.span()


def _find_optional_subtree_ranges(text: str, tree: Tree) -> Iterator[tuple[int, int]]:
    """Yield the character range of each subtree that can be deleted."""
    for bunsetsu in tree:
        if bunsetsu.head is None or not bunsetsu.content_tokens:
            continue
        subtree = get_subtree(tree, bunsetsu)
        is_contiguous = subtree[-1] is bunsetsu and len(subtree) == bunsetsu.index - subtree[0].index + 1
        start = subtree[0].tokens[0].start
        end = bunsetsu.tokens[0].start + len(bunsetsu.text)
        if not is_contiguous or _HEDGE_PATTERN.search(text[start:end]):
            continue

        contains_topic = any(member.case_marker in ("は", "も") for member in subtree)
        # A conditional clause directly before a verb depends on that verb, even if the parse attaches it elsewhere.
        follows_condition = not bunsetsu.is_nominal and _CONDITIONAL_ENDING_PATTERN.search(text[:start])
        precedes_anaphor = ANAPHOR_PATTERN.match(text, end)
        if contains_topic or follows_condition or precedes_anaphor:
            continue

        head = tree[bunsetsu.head]
        # In Japanese a scope operator follows its scope.
        is_in_operator_scope = _SCOPE_OPERATOR_PATTERN.search(text, end)
        if _is_name_modifier(bunsetsu, head) or (
            not is_in_operator_scope and _is_optional_adjunct(tree, bunsetsu, head)
        ):
            yield start, end


def _is_name_modifier(bunsetsu: Bunsetsu, head: Bunsetsu) -> bool:
    """Return whether `bunsetsu` describes a quoted title or a person's name, and so is non-restrictive."""
    is_relative_clause = bunsetsu.dep == "acl"
    is_title = head.text.startswith(("「", "『")) and head.head is not None and head.is_nominal
    if is_title and is_relative_clause:
        return True
    is_person_name = bool(head.content_tokens) and head.content_tokens[0].has_tag("名詞-固有名詞-人名")
    is_adjacent = bunsetsu.index + 1 == head.index
    is_adnominal = is_relative_clause or bunsetsu.case_marker == "の"
    return is_person_name and is_adjacent and is_adnominal and not head.case_marker.startswith("の")


def _is_optional_adjunct(tree: Tree, bunsetsu: Bunsetsu, head: Bunsetsu) -> bool:
    """Return whether `bunsetsu` gives only the background, time or location of a predicate with another argument."""
    siblings = [child for child in get_children(tree, head) if child is not bunsetsu]
    if head.is_nominal or not any(sibling.case_marker in ("は", "が", "を") for sibling in siblings):
        return False
    content_text = join_tokens(bunsetsu.content_tokens).strip()
    if bunsetsu.dep == "advcl" or content_text in ("ため", "ところ"):
        return head.head is None and _is_background_clause(tree, bunsetsu, siblings)
    if not bunsetsu.is_nominal or content_text in FORMAL_NOUNS:
        return False

    is_time = (
        bunsetsu.case_marker in _TIME_CASE_MARKERS
        and bunsetsu.dep in ("obl", "advmod")
        and bool(_TIME_PATTERN.search(content_text))
    )
    is_location = (
        bunsetsu.case_marker in _LOCATION_CASE_MARKERS
        and bunsetsu.dep == "obl"
        and not any(token.has_tag("名詞-数詞") for token in bunsetsu.content_tokens)
    )
    is_past_tense = any(token.inflection.startswith("助動詞-タ") for token in tree[-1].tokens)
    return is_past_tense and (is_time or is_location) and not _SCHEDULING_PREDICATE_PATTERN.match(head.text)


def _is_background_clause(tree: Tree, bunsetsu: Bunsetsu, siblings: Sequence[Bunsetsu]) -> bool:
    """Return whether `bunsetsu` ends a background clause, before a main clause with a subject and no anaphor."""
    has_later_subject = any(
        sibling.case_marker in ("は", "が") and sibling.index > bunsetsu.index for sibling in siblings
    )
    if not has_later_subject or not _BACKGROUND_CLAUSE_PATTERN.search(bunsetsu.text):
        return False
    main_clause_text = join_tokens(tree[bunsetsu.index + 1 :])
    return not ANAPHOR_PATTERN.search(main_clause_text)
