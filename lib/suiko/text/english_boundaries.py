"""Find the sentence boundaries of English text, raw or lowercased and tokenized."""

import re
from functools import cache
from pathlib import Path

from suiko.text.english import NON_FINAL_ABBREVIATIONS
from suiko.text.sentence_boundaries import EMOJI, propose_boundaries, skip_trailing_marks

COMMON_WORDS_PATH = Path(__file__).with_name("common_words.txt")
"""Words that, when capitalized, more often start a sentence than a name. `suiko.study.common_words` writes the file."""

_MASK_PAIRED_PUNCTUATION = str.maketrans(dict.fromkeys("\"'“”‘’`*_[]()", " "))
"""sentencex never splits within a pair of these marks, but a quotation may have several sentences."""
_AMBIGUOUS_TERMINATOR = re.compile(rf"""(?<=[\w%)\]])\.(?=["'”’)*\[]|\s*["“]?[A-Z])|(?<=\w )(?:{EMOJI})+(?= [A-Z])""")
_PREVIOUS_WORD = re.compile(r"[\w.@/-]*$")
_NEXT_WORD = re.compile(r"""\s*["'“‘(\[*_]*(?P<word>\w*)(?P<period>\.?)""")
_INITIALS = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]|[A-Za-z]")
_CONTINUATION = re.compile(r"""\s*[,;:&%]|\ \.(?!\w)|\ ?\([^()]{1,40}\)(?:[.,]|\ [—–-])|\ [—–]\ """, re.VERBOSE)
_DATELINE = re.compile(r"[A-Z]{3}, \w{1,6}$")
_LIST_NUMBER = re.compile(r"(?:^|[.:;!?] )(?:\d{1,2}|[a-z])$")
_ADDRESS_REMAINDER = re.compile(r"\S*[@/]|\w+\.[a-z]")
_NON_FINAL_ABBREVIATIONS = NON_FINAL_ABBREVIATIONS - {"st"}
"""As "Street", "St." may end a sentence."""
_SPEECH_TAG = re.compile(
    r"""(?:\ ?["'])?\ (?:[\w.'’-]{1,40}\ ){0,3}?
    (?:said|says|ask(?:ed|s)|told|tells|wrote|writes|repl(?:ied|ies)|cried|wept|sang|thought|demanded|wondered
      |(?:add|answer|shout|yell|scream|call|whisper|mutter|murmur|exclaim|laugh|sigh|gasp|groan|roar|bark|hiss|warn
         |insist|tweet|protest|respond|recall|remark|cheer|shriek|bellow|chant|snapp|sobb|begg|quipp|plead)(?:ed|s)
      |(?:declar|inquir|enquir|jok|urg|grumbl|continu)e[ds])\b""",
    re.VERBOSE,
)
_QUOTE_TOKEN = re.compile(r""" (?:["']|'')(?= |$)""")
_CLOSING_BRACKET_TOKEN = re.compile(r" [)\]](?= |$)")
_TERMINATOR_TOKEN = re.compile(r"(?<= )[.!?](?= )(?! [.!?])")

_MAX_CONTEXT_LENGTH = 100
"""The number of characters before a terminator that decide whether it ends a sentence."""
_MAX_WORD_LENGTH = 40
_MAX_ADDRESS_LENGTH = 60
_MAX_ABBREVIATION_LENGTH = 4
_MAX_QUOTATION_AGE = 5
"""In sentences. A quotation that stays open for longer is taken to be an unmatched mark."""


def find_boundaries(text: str, *, is_cased: bool) -> list[int]:
    """Return the offsets in `text` at which a sentence ends, in ascending order."""
    proposed_offsets = set(propose_boundaries(text.translate(_MASK_PAIRED_PUNCTUATION), "en"))
    terminator_pattern = _AMBIGUOUS_TERMINATOR if is_cased else _TERMINATOR_TOKEN
    candidates = proposed_offsets | {match.end() for match in terminator_pattern.finditer(text)}
    boundaries = []
    start = 0
    quotation_age = 0
    for candidate in sorted(candidates):
        if candidate <= start:
            continue
        end = skip_trailing_marks(text, candidate)
        is_proposed = candidate in proposed_offsets
        is_tokenized = not is_cased and text[candidate - 2 : candidate - 1] == " "
        if is_tokenized:
            if text[candidate - 1] != "." and _SPEECH_TAG.match(text, end):
                continue
            end, quotation_age = _skip_closing_tokens(text, start, end, quotation_age)
        elif not _is_boundary(text, start, candidate, end, is_proposed=is_proposed, is_cased=is_cased):
            continue
        boundaries.append(end)
        start = end
    return boundaries


def is_capitalized_common_word(word: str) -> bool:
    """Return whether `word` is capitalized although it is no name, which suggests that it starts a sentence."""
    return word[:1].isupper() and word[1:] == word[1:].lower() and word.lower() in _load_common_words()


@cache
def _load_common_words() -> frozenset[str]:
    return frozenset(COMMON_WORDS_PATH.read_text(encoding="utf-8").split())


def _is_boundary(text: str, start: int, candidate: int, end: int, *, is_proposed: bool, is_cased: bool) -> bool:
    """Return whether the terminator `text[candidate - 1]` ends the sentence that begins at `start`.

    Its trailing marks are `text[candidate:end]`, and `is_proposed` is whether sentencex splits there.
    """
    terminator_offset = candidate - 1
    start = max(start, candidate - _MAX_CONTEXT_LENGTH)
    if _CONTINUATION.match(text, end):
        # A dash continues the sentence only after a dateline.
        is_dash = text[end + 1 : end + 2] in "—–"
        if not is_dash or _DATELINE.search(text, start, terminator_offset):
            return False

    previous_match = _PREVIOUS_WORD.search(text, max(start, candidate - _MAX_WORD_LENGTH), terminator_offset)
    next_match = _NEXT_WORD.match(text, end)
    assert previous_match and next_match
    previous_word = previous_match[0]
    next_word = next_match["word"]
    is_next_lowercase = is_cased and next_word.islower()

    is_ellipsis = text[candidate - 3 : candidate] in ("...", ". .")
    if text[terminator_offset] != "." or is_ellipsis:
        is_quoted = not is_cased or any(mark in text[candidate:end] for mark in "\"'”’")
        return not is_next_lowercase and not (is_quoted and _SPEECH_TAG.match(text, end))
    if previous_word.lower() in _NON_FINAL_ABBREVIATIONS or _LIST_NUMBER.search(text[start:terminator_offset].lstrip()):
        return False

    is_next_initial = len(next_word) == 1 and bool(next_match["period"])
    is_next_sentence_start = is_capitalized_common_word(next_word) and not is_next_initial
    if text[end : end + 1].isalnum():
        # Scraped pages lose the space between paragraphs, but an address or a dotted name never had one.
        follows_address = "@" in previous_word or "/" in previous_word
        if follows_address or _ADDRESS_REMAINDER.match(text, end, end + _MAX_ADDRESS_LENGTH):
            return False
        return is_next_sentence_start or (is_proposed and next_word.istitle() and not previous_word[:1].isupper())
    if not is_proposed or _INITIALS.fullmatch(previous_word):
        # The period ends an abbreviation, and may end the sentence as well.
        has_several_words = text.count(" ", start + 1, candidate) > 1
        return (is_next_sentence_start and has_several_words) or (is_proposed and not is_cased)
    if not is_next_lowercase:
        return True
    return end == candidate and len(previous_word) > _MAX_ABBREVIATION_LENGTH and previous_word in _load_common_words()


def _skip_closing_tokens(text: str, start: int, end: int, quotation_age: int) -> tuple[int, int]:
    """Extend the tokenized sentence `text[start:end]` over a closing quotation mark and a closing bracket.

    `quotation_age` is the number of sentences that the open quotation has reached, or 0 if none is open.
    Return the new `end` and `quotation_age`.
    """
    sentence = " " + text[start:end]
    for quote in _QUOTE_TOKEN.finditer(sentence):
        is_closing_or_possessive = quotation_age > 0 or sentence[quote.start() - 1] == "s"
        quotation_age = 0 if is_closing_or_possessive else 1
    if quotation_age and (closing_quote := _QUOTE_TOKEN.match(text, end)):
        end = closing_quote.end()
        quotation_age = 0
    if closing_bracket := _CLOSING_BRACKET_TOKEN.match(text, end):
        end = closing_bracket.end()
    is_still_open = 0 < quotation_age < _MAX_QUOTATION_AGE
    return end, quotation_age + 1 if is_still_open else 0
