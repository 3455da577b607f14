"""Sample sentences, templates and substitutions for the generators of contrastive pairs."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from suiko.data.labeled_summaries import MIN_ERROR_SPAN_LENGTH, LabeledSummary
from suiko.text.language import Language

MIN_PASSAGE_LENGTH = 4
_INTEGER_OFFSETS = (-7, -3, -2, -1, 1, 2, 4, 10)
_KEEP_PROBABILITY = 0.5


class ContrastivePair(NamedTuple):
    """Two one-sentence summaries with opposite labels that differ minimally in their article or their text."""

    supported: LabeledSummary
    unsupported: LabeledSummary
    cue: str = ""
    """Text that the premise of `unsupported` must contain for its label to hold."""


class Substitution(NamedTuple):
    """A sentence, `text`, in which `new_value` has replaced `old_value` at offset `start`."""

    text: str
    old_value: str
    new_value: str
    start: int


def make_supported_summary(article: str, claim: str) -> LabeledSummary:
    """Return `claim` as a faithful summary of `article`."""
    return LabeledSummary(article, claim, faithful=True)


def make_unsupported_summary(article: str, claim: str, error: str = "", start: int | None = None) -> LabeledSummary:
    """Return `claim` as an unfaithful summary of `article`.

    Its error span covers `error`, at offset `start` or else at its first occurrence. If `error` is empty, it has none.
    """
    if not error:
        return LabeledSummary(article, claim, faithful=False)
    if start is None:
        start = claim.index(error)
    end = start + max(len(error), MIN_ERROR_SPAN_LENGTH)
    return LabeledSummary(article, claim, faithful=False, error_spans=[(start, end)])


class Sampler:
    """A seeded source of text. Each of `passages` has at least `MIN_PASSAGE_LENGTH` sentences on one topic."""

    def __init__(self, passages: Sequence[Sequence[str]], language: Language, random: Random) -> None:
        self.passages = passages
        self.language = language
        self.random = random
        self.templates: dict[str, Any] = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))
        self.separator = "" if language == "ja" else " "
        substitutions = self.templates["substitutions"]
        self.values_by_pattern = {pattern: self._find_matches(pattern) for pattern in substitutions["patterns"]}
        self.names = self._find_matches(substitutions["name_pattern"])
        self.actions = self._find_matches(self.templates["modality"]["action_pattern"])

    def _find_matches(self, pattern: str) -> list[str]:
        sentences = (sentence for passage in self.passages for sentence in passage)
        return sorted({match for sentence in sentences for match in re.findall(pattern, sentence)})

    def sample_sentences(self, count: int) -> list[str]:
        """Return `count` consecutive sentences of one passage."""
        passage = self.random.choice(self.passages)
        start = self.random.randint(0, len(passage) - count)
        return list(passage[start : start + count])

    def sample_template(self, table: str, key: str) -> Any:
        """Return an element of the array `key` in `table` of the language's TOML file."""
        return self.random.choice(self.templates[table][key])

    def sample_substitution(self, sentence: str) -> Substitution | None:
        """Replace a number, date or name that occurs once in `sentence` by another of its type."""
        matches = [match for pattern in self.values_by_pattern for match in re.finditer(pattern, sentence)]
        matches = [match for match in matches if sentence.count(match[0]) == 1]
        if not matches:
            return None
        match = self.random.choice(matches)
        old_value = match[0]
        if old_value.isdigit():
            new_value = str(abs(int(old_value) + self.random.choice(_INTEGER_OFFSETS)))
        else:
            new_value = self.random.choice(self.values_by_pattern[match.re.pattern])
        if new_value in sentence:
            return None
        text = sentence[: match.start()] + new_value + sentence[match.end() :]
        return Substitution(text, old_value, new_value, match.start())

    def drop_randomly(self, sentences: Sequence[str]) -> list[str]:
        """Return `sentences`, keeping each with probability `_KEEP_PROBABILITY`."""
        return [sentence for sentence in sentences if self.random.random() < _KEEP_PROBABILITY]

    def join_sentences(self, *sentences: str) -> str:
        """Concatenate `sentences` with the language's separator."""
        return self.separator.join(sentences)
