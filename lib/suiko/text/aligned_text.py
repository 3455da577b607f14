"""Transformed text that keeps the offsets of each of its characters in the original text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

_INVISIBLE_CHARACTERS = "\u00ad\u200b\u2060\ufeff"
_CONTROL_OR_INVISIBLE = re.compile(f"[\\x00-\\x08\\x0a-\\x1f\\x7f\\x85\u2028\u2029{_INVISIBLE_CHARACTERS}]")
_NORMALIZABLE_CLUSTER = re.compile(r"(?s).[\u0300-\u036f\u3099\u309a\uff9e\uff9f]+|[^\t -~]")
"""A character with its combining marks, or any character outside printable ASCII."""


class Span(NamedTuple):
    """A character range of a text; `text` is exactly `original[start:end]`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class AlignedText:
    """A text derived from `original`, in which `text[i]` comes from `original[starts[i] : ends[i]]`."""

    original: str
    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def from_text(cls, text: str) -> AlignedText:
        """Return `text` aligned with itself."""
        return cls(text, text, range(len(text)), range(1, len(text) + 1))

    @classmethod
    def from_insertion(cls, original: str, text: str, offset: int) -> AlignedText:
        """Return `text`, which is not in `original`, aligned with the empty range at `offset`."""
        offsets = [offset] * len(text)
        return cls(original, text, offsets, offsets)

    @classmethod
    def from_pieces(cls, pieces: Sequence[AlignedText]) -> AlignedText:
        """Concatenate one or more `pieces` of the same original."""
        if len(pieces) == 1:
            return pieces[0]
        text = "".join(piece.text for piece in pieces)
        starts = list(chain.from_iterable(piece.starts for piece in pieces))
        ends = list(chain.from_iterable(piece.ends for piece in pieces))
        return cls(pieces[0].original, text, starts, ends)

    def get_span(self, start: int = 0, end: int | None = None) -> Span:
        """Return the span of `original` that `text[start:end]` comes from."""
        original_start = self.starts[start]
        original_end = self.ends[-1 if end is None else end - 1]
        return Span(original_start, original_end, self.original[original_start:original_end])

    def get_slice(self, start: int, end: int | None = None) -> AlignedText:
        """Return `text[start:end]` with its offsets."""
        return AlignedText(self.original, self.text[start:end], self.starts[start:end], self.ends[start:end])

    def get_stripped_slice(self, start: int, end: int | None = None) -> AlignedText:
        """Return `text[start:end].strip()` with its offsets."""
        substring = self.text[start:end]
        leading_whitespace_length = len(substring) - len(substring.lstrip())
        return self.get_slice(start + leading_whitespace_length, start + len(substring.rstrip()))

    def strip_whitespace(self) -> AlignedText:
        """Return `text.strip()` with its offsets."""
        return self.get_stripped_slice(0)

    def replace_ranges(self, replacements: Iterable[tuple[int, int, str]]) -> AlignedText:
        """Apply each (start, end, replacement). The ranges must be sorted, disjoint and non-empty."""
        substrings: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        offset = 0
        for start, end, replacement in replacements:
            substrings.append(self.text[offset:start])
            starts += self.starts[offset:start]
            ends += self.ends[offset:start]
            # Each character of the replacement is aligned with the whole replaced range.
            substrings.append(replacement)
            starts += [self.starts[start]] * len(replacement)
            ends += [self.ends[end - 1]] * len(replacement)
            offset = end
        if not substrings:
            return self
        substrings.append(self.text[offset:])
        starts += self.starts[offset:]
        ends += self.ends[offset:]
        return AlignedText(self.original, "".join(substrings), starts, ends)

    def replace_matches(
        self, pattern: re.Pattern[str], replacement: str | Callable[[re.Match[str]], str]
    ) -> AlignedText:
        """Replace each match of `pattern`, like `re.sub` but without backreferences."""
        replacements = []
        for match in pattern.finditer(self.text):
            new_text = replacement if isinstance(replacement, str) else replacement(match)
            if new_text != match[0]:
                replacements.append((match.start(), match.end(), new_text))
        return self.replace_ranges(replacements)

    def normalize_nfkc(self) -> AlignedText:
        """Return the text in NFKC, with spaces for control characters and without invisible characters."""
        if not _CONTROL_OR_INVISIBLE.search(self.text) and unicodedata.is_normalized("NFKC", self.text):
            return self
        return self.replace_matches(_NORMALIZABLE_CLUSTER, _normalize_cluster)


def _normalize_cluster(match: re.Match[str]) -> str:
    cluster = match[0]
    if _CONTROL_OR_INVISIBLE.fullmatch(cluster):
        return "" if cluster in _INVISIBLE_CHARACTERS else " "
    if cluster == "™":  # NFKC would append "TM" to the preceding name.
        return cluster
    normalized = unicodedata.normalize("NFKC", cluster)
    is_fraction = "⁄" in normalized[1:]
    return f" {normalized}" if is_fraction else normalized  # Without the space, 2½ would become 21/2.


def normalize_text(text: str) -> str:
    """Return the result of `AlignedText.normalize_nfkc` as a plain string."""
    return AlignedText.from_text(text).normalize_nfkc().text


def has_content(text: str) -> bool:
    """Return whether `text` contains a letter or a digit."""
    return any(map(str.isalnum, text))
