"""Rule-based salience for structured documents: minutes, transcripts, letters and reports.

Unlike news, on which the salience tagger is trained, these often state their main point last.
"""

import re
from collections import Counter
from collections.abc import Sequence

from suiko.summarization.article import Article
from suiko.text.sentences import Sentence

_HEADING_PATTERN = re.compile(r"(?m)^(?:#+ |[■◆]|\d\.\s?\S[^.。]{0,40}$|\*\*[^*]{1,40}\*\*\s*$)")
_SALUTATION_PATTERN = re.compile(r"(?m)^\s*(?:Dear .{1,40}$|拝啓|謹啓|○\S{1,20}\u3000)|各位\s*$")
_COMMITMENT_PATTERN = re.compile(
    r"(?i)\b(?:reject|postpon|deadline|action|next step|must\b|will\b)|['’]ll\b"
    r"|決め|否決|延期|見送|期限|までに|ことと[しなす]|します|てまいり|宿題"
)
_DECISION_PATTERN = re.compile(
    r"(?i)(?<!no )\b(?:decid|decision|agreed|approv|resolved|voted|moved (?:to|that)|recommend|conclu[ds])"
    r"|決定|決ま|承認|合意|可決|結論|提言"
)
_QUANTITY_PATTERN = re.compile(r"\d|\b(?:twice|hundred|thousand|million|percent)\b|[十百千万][一-九]?[件人円割か]")
_QUESTION_PATTERN = re.compile(r"(?:[?？]|[すんの]か。|でしょう。)\W*$|^(?:Q\d*[:.：]|――)")

_SALUTATION_SEARCH_CHARACTERS = 300
_DECISION_HEADING_CHARACTER_LIMIT = 25
_FORM_FIELD_BYTE_LIMIT = 60

_BASE_PRIOR = 0.08
_QUANTITY_BONUS = 0.2
_COMMITMENT_BONUS = 0.15
_DECISION_BONUS = 0.45


def is_structured_document(article: Article) -> bool:
    """Return whether `article` has several headings, a salutation, or over a third of its sentences not in prose."""
    non_paragraph_count = sum(sentence.block.kind != "paragraph" for sentence in article.sentences)
    return (
        non_paragraph_count > len(article.sentences) / 3
        or len(_HEADING_PATTERN.findall(article.text)) > 1
        or bool(_SALUTATION_PATTERN.search(article.text[:_SALUTATION_SEARCH_CHARACTERS]))
    )


def is_question(sentence: Sentence) -> bool:
    """Return whether `sentence` ends like a question, or starts with an interviewer's marker."""
    return bool(_QUESTION_PATTERN.search(sentence.text))


def compute_salience_priors(sentences: Sequence[Sentence]) -> list[float]:
    """Return, for each sentence, the approximate probability that a summary contains any given word of it."""
    sentence_counts_by_speaker = Counter(sentence.block.speaker for sentence in sentences)
    return [_compute_salience_prior(sentence, sentence_counts_by_speaker) for sentence in sentences]


def _compute_salience_prior(sentence: Sentence, sentence_counts_by_speaker: Counter[str]) -> float:
    block = sentence.block
    body_text = _remove_speaker(sentence)
    has_decision = _DECISION_PATTERN.search(sentence.text)
    # A "speaker" with a single short sentence is the label of a form field, such as "Date:".
    is_form_field = (
        sentence.speaker_word_count > 0
        and sentence_counts_by_speaker[block.speaker] == 1
        and len(body_text.encode(errors="replace")) < _FORM_FIELD_BYTE_LIMIT
    )
    if is_question(sentence) or (is_form_field and not has_decision):
        return 0.0

    prior = _BASE_PRIOR
    if block.kind != "table row" and _QUANTITY_PATTERN.search(body_text):
        prior += _QUANTITY_BONUS
    if _COMMITMENT_PATTERN.search(body_text) or _COMMITMENT_PATTERN.search(block.heading):
        prior += _COMMITMENT_BONUS
    has_short_heading = len(block.heading) < _DECISION_HEADING_CHARACTER_LIMIT
    if has_decision or (has_short_heading and _DECISION_PATTERN.search(block.heading)):
        prior += _DECISION_BONUS
    return prior


def _remove_speaker(sentence: Sentence) -> str:
    if not sentence.speaker_word_count:
        return sentence.text
    body_start = sentence.word_spans[sentence.speaker_word_count].start
    return sentence.text[body_start:]
