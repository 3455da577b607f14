"""Apply an edit script to a sentence as it was written, so that kept words keep their case and spacing."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from suiko.rewriting.edit_offsets import EditWithOffsets, make_identity_edits
from suiko.rewriting.edit_scripts import Edit
from suiko.text.english import FUNCTION_WORDS
from suiko.text.sentences import Sentence

_NO_SPACE_BEFORE = frozenset(". , ; : ! ? ) ] % - n't 's 're 've 'll 'd 'm".split())
_NO_SPACE_AFTER = frozenset("( [ $ £ € -".split())
_CAPITALIZABLE_FUNCTION_WORDS = ("us", "may")
_DOUBLE_QUOTE_PATTERN = re.compile(r'(?P<open>(?<![^\s(])["“](?=\w))|(?P<close>(?<=[^\s\d])["”](?!\w))|["“”]')


class Rewrite(NamedTuple):
    """An output sentence, and the edits that produce it from its source."""

    text: str
    edits: list[EditWithOffsets]
    """Over the words as they are written."""


class _OutputWord(NamedTuple):
    word: str
    """In normalized form."""
    source_index: int | None
    """None for an added word."""


def make_identity_rewrite(sentence: Sentence) -> Rewrite:
    """Return the rewrite that keeps every word of `sentence`."""
    return Rewrite(sentence.text, make_identity_edits(sentence.text, sentence.language))


def detokenize_edits(sentence: Sentence, edit_script: Sequence[Edit], spellings: Mapping[str, str]) -> Rewrite:
    """Apply `edit_script` to an English `sentence`. `spellings` maps added words to their written forms."""
    if all(edit.op == "KEEP" for edit in edit_script):
        return make_identity_rewrite(sentence)
    is_cased = not sentence.text.islower()
    is_pretokenized = not is_cased and (" ," in sentence.text or " ." in sentence.text)
    first_letter = next((character for character in sentence.text if character.isalpha()), "")
    source_edits = make_identity_edits(sentence.text, "en")

    text = ""
    edits = []
    source_index = -1  # of the last word that was kept or deleted
    previous_word = None
    for op, word in edit_script:
        if op == "ADD":
            written_word = _restore_case(word, spellings, is_cased)
        else:
            source_index += 1
            written_word = source_edits[source_index].word

        if op != "DEL":
            starts_output = not any(character.isalnum() for character in text)
            if starts_output and first_letter.isupper() and written_word.islower():
                written_word = written_word[0].upper() + written_word[1:]
            elif not starts_output and op == "KEEP" and source_index == 0:
                # The source's first word is no longer first, so its capital may not apply.
                written_word = _restore_case(word, spellings, is_cased)
            output_word = _OutputWord(word, source_index if op == "KEEP" else None)
            space = _get_space_between(sentence, previous_word, output_word, is_pretokenized) if previous_word else ""
            text += space + written_word
            previous_word = output_word

        if op == "ADD":
            offset = source_edits[source_index].end if source_index >= 0 else 0
            edits.append(EditWithOffsets(op, written_word, offset, offset, space))
        else:
            source_edit = source_edits[source_index]
            edits.append(EditWithOffsets(op, written_word, source_edit.start, source_edit.end, source_edit.space))
    return Rewrite(text, edits)


def balance_quotation_marks(rewrite: Rewrite) -> Rewrite:
    """Add the double quotation mark that is missing from a sentence extracted from a longer quotation."""
    text, edits = rewrite
    quotes = list(_DOUBLE_QUOTE_PATTERN.finditer(text))
    if len(quotes) % 2 == 0:
        return rewrite
    if open_quote := quotes[-1]["open"]:
        close_quote = '"' if open_quote == '"' else "”"
        offset = edits[-1].end
        return Rewrite(text + close_quote, [*edits, EditWithOffsets("ADD", close_quote, offset, offset)])
    if close_quote := quotes[0]["close"]:
        open_quote = '"' if close_quote == '"' else "“"
        return Rewrite(open_quote + text, [EditWithOffsets("ADD", open_quote), *edits])
    return rewrite


def _restore_case(word: str, spellings: Mapping[str, str], is_cased: bool) -> str:
    if not is_cased:
        return word
    if word == "i":
        return "I"
    if word in FUNCTION_WORDS and word not in _CAPITALIZABLE_FUNCTION_WORDS:
        return word
    return spellings.get(word, word)


def _get_space_between(sentence: Sentence, left: _OutputWord, right: _OutputWord, is_pretokenized: bool) -> str:
    if left.source_index is not None and right.source_index == left.source_index + 1:
        left_span = sentence.word_spans[left.source_index]
        right_span = sentence.word_spans[left.source_index + 1]
        return sentence.text[left_span.end : right_span.start]
    if is_pretokenized:
        return " "
    return "" if _attaches_to_next(sentence, left) or _attaches_to_previous(sentence, right) else " "


def _attaches_to_previous(sentence: Sentence, output_word: _OutputWord) -> bool:
    """Kept punctuation attaches as it did in the source, which distinguishes closing from opening quotation marks."""
    word, source_index = output_word
    if source_index is None or word[0].isalnum():
        return word in _NO_SPACE_BEFORE
    return sentence.is_attached_to_previous(source_index)


def _attaches_to_next(sentence: Sentence, output_word: _OutputWord) -> bool:
    word, source_index = output_word
    if source_index is None or word[-1].isalnum() or word in ",;:.":
        return word in _NO_SPACE_AFTER
    is_attached_to_next = sentence.is_attached_to_previous(source_index + 1)
    return is_attached_to_next and (word == "--" or not sentence.is_attached_to_previous(source_index))
