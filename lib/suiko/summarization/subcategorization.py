"""Subcategorization frames, which record what a verb or noun requires: "result" needs "in", and "put" any adjunct.

`suiko.training.subcategorization` counts the frames, and they are stored with the English parser.
"""

from typing import TYPE_CHECKING

from suiko.text.english import stem_word

if TYPE_CHECKING:
    from spacy.tokens import Token

ANY_ADJUNCT = "..."
"""In a frame's requirements: the frame rarely occurs without an adjunct."""
_CORE_DEPS = ("dobj", "prt", "acomp", "attr", "oprd")
_NON_ADJUNCT_DEPS = (*_CORE_DEPS, "punct", "cc", "conj")

type FrameRequirements = dict[str, list[str]]
"""For each frame key, the prepositions that it selects, and possibly ANY_ADJUNCT."""


def get_frame_keys(head: Token) -> list[str]:
    """Return the keys of the frames of `head`, from the lexical one ("take place") to the generic one ("take _")."""
    stem = stem_word(head.lower_)
    if not head.tag_.startswith("VB"):
        return [f"{stem} noun"]
    predicate = f"{stem} passive" if _is_passive(head) else stem
    lexical_slots = []
    generic_slots = []
    for child in head.rights:
        if child.dep_ in _CORE_DEPS:
            child_stem = stem_word(child.lower_)
            lexical_slots.append(child_stem)
            generic_slots.append(child_stem if child.dep_ == "prt" else "_")
    lexical_key = " ".join([predicate, *lexical_slots])
    generic_key = " ".join([predicate, *generic_slots])
    return [lexical_key] if lexical_key == generic_key else [lexical_key, generic_key]


def get_adjuncts(head: Token) -> list[Token]:
    """Return the right children of `head` other than core arguments, conjuncts and punctuation."""
    return [child for child in head.rights if child.dep_ not in _NON_ADJUNCT_DEPS]


def _is_passive(verb: Token) -> bool:
    left_deps = {child.dep_ for child in verb.lefts}
    return "auxpass" in left_deps or (verb.tag_ == "VBN" and "aux" not in left_deps)
