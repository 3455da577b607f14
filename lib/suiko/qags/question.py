"""A question generated from a sentence."""

from typing import NamedTuple


class Question(NamedTuple):
    """A question whose expected answer is `sentence[start:end]`."""

    text: str
    start: int
    end: int
    role: str
    """The deep case of the answer in Japanese, and its answer type in English."""
