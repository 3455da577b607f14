"""The parts of sentence boundary detection that English and Japanese share."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

EMOJI = r"[\u2600-\u27bf\u2b50\U0001f000-\U0001faff][\ufe0f\u200d]*"
_TRAILING_MARKS = re.compile(
    rf"""(?: [.!?。！？．｡…]+ | ["'”’)\]」』）】｣] | [*_]{{1,3}}(?![*_]|[A-Za-z0-9]) | \ ?{EMOJI} | [¹²³⁰-⁹†]
           | \[(?:[^\[\]]{{1,24}})\] | \ \[[\d,\ –^-]{{1,12}}\] | ［[^］]{{1,8}}］ | [※*＊]\d{{1,2}}(?![\d年月日])
           | [(（](?:[※注*]\d{{0,2}}|[笑泣汗涙爆]|[^\w()（）][^()（）ぁ-ん一-鿿]{{1,8}})[)）] )*+""",
    re.VERBOSE,
)
_MAX_TRAILING_MARKS_LENGTH = 200
_WINDOW_LENGTH = 20_000
"""A long text is processed in windows of this many characters, to keep the time linear."""
_NON_ASCII_SPACE = re.compile(r"[^\S\x00-\x7f]")
"""sentencex assumes that a space is one byte, and panics on a wider one before a terminator."""


def propose_boundaries(text: str, language: str) -> Iterator[int]:
    """Yield the offsets at which sentencex ends a sentence, before any whitespace."""
    window_start = 0
    while window_start < len(text):
        window = _NON_ASCII_SPACE.sub(" ", text[window_start : window_start + _WINDOW_LENGTH])
        ends = [
            window_start + sentence["start_index"] + len(sentence["text"].rstrip())
            for sentence in get_sentence_boundaries(language, window)
        ]
        boundaries = ends[:-1]  # The last sentence ends because the window does.
        yield from boundaries
        if len(window) == _WINDOW_LENGTH and boundaries and boundaries[-1] > window_start:
            window_start = boundaries[-1]
        else:
            window_start += _WINDOW_LENGTH


def skip_trailing_marks(text: str, offset: int) -> int:
    """Return the end of the closing marks, footnote marks and emoji at `offset`, which belong to the text before."""
    marks = _TRAILING_MARKS.match(text, offset, offset + _MAX_TRAILING_MARKS_LENGTH)
    return marks.end() if marks else offset
