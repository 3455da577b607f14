"""English question generation: replace each name, number and noun phrase with its interrogative, in situ."""

import re
from collections.abc import Iterator
from itertools import groupby

from suiko.qags.question import Question
from suiko.text.aligned_text import Span
from suiko.text.english import FUNCTION_WORDS
from suiko.text.words import find_word_spans, tokenize_words

ARTICLES = ("a", "an", "the")
_CONTEXT_WORD_COUNT = 20
"""The number of words kept on each side of the interrogative."""
_MIN_GERUND_LENGTH = 6
_PREVERBAL_WORDS = ("will", "would", "could", "n't", "not")
_CURRENCY_SYMBOLS = "$£€"
_NOUN_PHRASE_SYMBOLS = ("-", "%", *_CURRENCY_SYMBOLS)
_VERBS = frozenset(
    "said told made took gave went came got found won lost left led held kept met paid put ran saw sent set sold spent "
    "stood thought wrote began became brought bought built caught fell rose flew grew hit hurt knew shot struck beat "
    "broke drove drew threw spoke stole sat felt heard meant fought fled wore woke chose swam sang sank hid ate drank "
    "slept taught sought shook swept quit".split()
) | frozenset(
    "say says tells make makes take takes give gives go goes comes get gets finds wins see become believe believes "
    "claims want wants taken given seen known shown born done gone written stolen broken".split()
)
_DETERMINERS = frozenset("a an the his her their its this that these those 's".split())
_TIME_PATTERN = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|"
    r"september|october|november|december|(?:19|20)\d\d|yesterday|today|tomorrow|(?:last|next) (?:week|month|"
    r"year|night))\b"
)
_NUMBER_PATTERN = re.compile(
    r"\d|(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|dozens?|"
    r"hundreds?|thousands?)$"
)
_SCALE_WORDS = ("million", "billion", "thousand", "hundred", "per", "cent", "percent", "%")
_PERSON_PATTERN = re.compile(
    r"\b(?:mr|mrs|ms|dr|president|minister|officer|police|man|woman|men|women|people|boy|girl|judge|coach|"
    r"manager)\b"
)


def generate_english_questions(sentence: str) -> list[Question]:
    """Return one question for each noun phrase of `sentence`."""
    spans = find_word_spans(sentence)
    words = tokenize_words(sentence)
    return [_make_question(sentence, spans, words, start, end) for start, end in _find_noun_phrases(spans, words)]


def _find_noun_phrases(spans: list[Span], words: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) word indices of each run of nominal words. A leading count is a phrase by itself."""
    for is_nominal, run in groupby(range(len(words)), lambda index: _is_nominal(spans, words, index)):
        indices = list(run)
        if not is_nominal or not any(words[index][0].isalnum() for index in indices):
            continue
        start = indices[0]
        end = indices[-1] + 1
        starts_with_count = _NUMBER_PATTERN.match(words[start]) and not _TIME_PATTERN.search(" ".join(words[start:end]))
        if starts_with_count and start + 1 < end and words[start + 1] not in ("-", *_SCALE_WORDS):
            yield start, start + 1
            start += 1
        yield start, end


def _is_nominal(spans: list[Span], words: list[str], index: int) -> bool:
    """Return whether `words[index]` can be in a noun phrase: it is no function word, punctuation mark or verb."""
    word = words[index]
    previous_word = words[index - 1] if index else ""
    if word in _NOUN_PHRASE_SYMBOLS:
        return index + 1 < len(words) and (word != "-" or spans[index].end == spans[index + 1].start)
    if word in FUNCTION_WORDS or not word[0].isalnum():
        return False
    is_verb = (
        word in _VERBS
        or word.endswith(("ed", "ly"))
        or (word.endswith("ing") and len(word) >= _MIN_GERUND_LENGTH)
        or previous_word in _PREVERBAL_WORDS
    )
    is_name = index > 0 and spans[index].text.istitle()
    return not is_verb or previous_word in _DETERMINERS or previous_word == "-" or is_name


def _make_question(sentence: str, spans: list[Span], words: list[str], start: int, end: int) -> Question:
    """Return the question whose answer is `words[start:end]`."""
    role, interrogative, replaced_start = _select_interrogative(sentence, spans, words, start, end)
    first_span = spans[max(replaced_start - _CONTEXT_WORD_COUNT, 0)]
    last_span = spans[min(end + _CONTEXT_WORD_COUNT, len(spans)) - 1]
    prefix = sentence[first_span.start : spans[replaced_start].start]
    suffix = sentence[spans[end - 1].end : last_span.end]
    text = f"{prefix}{interrogative}{suffix}".rstrip(" .,;:!?")
    return Question(f"{text[0].upper()}{text[1:]}?", spans[start].start, spans[end - 1].end, role)


def _select_interrogative(
    sentence: str, spans: list[Span], words: list[str], start: int, end: int
) -> tuple[str, str, int]:
    """Return the role of `words[start:end]`, its interrogative, and the index of the first word that this replaces.

    The interrogative also replaces the phrase's article, and "when" and "where" replace its preposition.
    """
    answer = " ".join(words[start:end])
    has_article = start > 0 and words[start - 1] in ARTICLES
    phrase_start = start - 1 if has_article else start
    previous_word = words[phrase_start - 1] if phrase_start else ""
    is_name = spans[end - 1].text.istitle()
    if _TIME_PATTERN.search(answer):
        return "time", "when", phrase_start - 1 if previous_word in ("on", "in") else phrase_start
    if words[start] in _CURRENCY_SYMBOLS or words[end - 1] in _SCALE_WORDS:
        return "amount", "how much", phrase_start
    if _NUMBER_PATTERN.match(words[end - 1]):
        return "amount", "how many", phrase_start
    is_uncased = sentence[1:].islower()
    if previous_word in ("in", "at", "near") and (is_name or is_uncased):
        return "place", "where", phrase_start - 1
    is_first_word_alone = start == 0 and end == 1  # capitalized whether or not it is a name
    if _PERSON_PATTERN.search(answer) or (is_name and not has_article and not is_first_word_alone):
        return "person", "who", phrase_start
    return "thing", "what", phrase_start
