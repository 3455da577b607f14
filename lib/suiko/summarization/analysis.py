"""The language-independent result of analyzing one sentence's parse."""

from dataclasses import dataclass, field
from typing import NamedTuple


class DeletionSpan(NamedTuple):
    """The range `sentence.words[start:end]`, which can be deleted without making the sentence false."""

    start: int
    end: int
    is_parenthetical: bool = True
    """Whether commas, dashes or brackets delimit it. Such a span is non-restrictive, so it is safer to delete."""
    closing_comma_index: int | None = None
    """A comma after the span that is deleted with it, unless the comma also closes a parenthetical that is kept."""
    contains_person: bool = False


@dataclass
class SentenceAnalysis:
    """The deletions that a sentence allows, and the conditions under which a summary can include it."""

    deletion_spans: list[DeletionSpan] = field(default_factory=list)
    prefix_length: int = 0
    """The number of leading words, a dateline or a connective such as "but", that every compression deletes."""
    is_statement: bool = True
    """False for a label, a caption, a question or an imperative."""
    has_unresolved_anaphor: bool = False
    """Whether the sentence refers to something in the previous sentence."""
    pronoun_index: int | None = None
    """The word index of that anaphor, if it is a personal pronoun that a name can replace."""
    is_first_person: bool = False
    """Whether the sentence contains "I" or "we" without identifying the speaker."""
    subject_name: str | None = None
    """The name of the subject, if the subject is the only person mentioned."""
    has_pronoun_subject: bool = False
    """Whether the subject is a personal pronoun and no other person is mentioned."""
