"""Count subcategorization frames in parsed text. `suiko.summarization.subcategorization` defines their keys."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from suiko.summarization.english_parse import TIME_ENTITY_TYPES, is_noun, is_verb
from suiko.summarization.subcategorization import ANY_ADJUNCT, FrameRequirements, get_adjuncts, get_frame_keys

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_MIN_FRAME_COUNT = 8
# A frame requires a dependent that accompanies more than this fraction of its occurrences.
_PREPOSITION_THRESHOLD = 0.2
_ANY_ADJUNCT_THRESHOLD = 0.75


def count_frames(docs: Iterable[Doc]) -> FrameRequirements:
    """Return the requirements of each verb frame and noun frame that is frequent in `docs`."""
    frame_counts: Counter[str] = Counter()
    dependent_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for token in chain.from_iterable(docs):
        if not (is_verb(token) or is_noun(token)) or token.dep_ == "compound":
            continue
        dependents = _collect_dependents(token)
        for frame_key in get_frame_keys(token):
            frame_counts[frame_key] += 1
            dependent_counts[frame_key].update(dependents)
    return {
        frame_key: _select_requirements(dependent_counts[frame_key], frame_count)
        for frame_key, frame_count in frame_counts.items()
        if frame_count >= _MIN_FRAME_COUNT
    }


def _collect_dependents(head: Token) -> set[str]:
    """Return the prepositions that depend on `head`, and ANY_ADJUNCT if it has an adjunct."""
    dependents = set()
    for adjunct in get_adjuncts(head):
        dependents.add(ANY_ADJUNCT)
        # Any verb can take a date, so a date is no evidence of what this one requires.
        if adjunct.dep_ == "prep" and adjunct.right_edge.ent_type_ not in TIME_ENTITY_TYPES:
            dependents.add(adjunct.lower_)
    return dependents


def _select_requirements(dependent_counts: Counter[str], frame_count: int) -> list[str]:
    requirements = []
    for dependent, count in dependent_counts.items():
        threshold = _ANY_ADJUNCT_THRESHOLD if dependent == ANY_ADJUNCT else _PREPOSITION_THRESHOLD
        if count > frame_count * threshold:
            requirements.append(dependent)
    return sorted(requirements)
