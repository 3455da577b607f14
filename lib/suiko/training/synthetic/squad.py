"""Convert a Japanese corpus in the SQuAD layout to QA examples and to claims."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import pandas as pd

from suiko.factcheck.verifier import LabeledClaim
from suiko.qags.reader import QAExample
from suiko.text.document import Document
from suiko.text.numerals import normalize_numerals
from suiko.text.words import extract_content_terms

UNANSWERABLE_PROBABILITY = 0.14
_SAME_CONTEXT_PROBABILITY = 0.35
_SUPPORTED_PROBABILITY = 0.6
_EVIDENCE_SENTENCE_COUNT = 2
_CONTEXT_SENTENCE_COUNTS = (2, 2, 3)
_MIN_QUESTION_TERM_COVERAGE = 0.6
_INTERROGATIVE_PATTERN = re.compile(
    r"誰|どこ|いつ|いくつ|いくら|どれ[くぐ]らい|何(?:年|月|日|時|人|名|歳|回|位|番|個|本|%|メートル|km|世紀|円)*"
)
# Interrogatives that an answer cannot replace grammatically: which, how, why and "what" before a noun.
_UNSUPPORTED_INTERROGATIVE_PATTERN = re.compile(r"ど[のんう]|なぜ|何故|何[一-鿿とて]")
_QUESTION_ENDING_PATTERN = re.compile(r"(?:なの|の)?(?:か|かな)?[?。]$")


class SquadRow(NamedTuple):
    """A question of a SQuAD-layout corpus. If it is unanswerable, `answers` is empty."""

    title: str
    context: str
    question: str
    answers: list[str]
    answer_start: int


def convert_to_squad_rows(squad: pd.DataFrame) -> list[SquadRow]:
    """Return the rows of `squad`, a frame from `Corpora.load_squad`, as tuples."""
    return [SquadRow(*row) for row in squad.itertuples(index=False)]


def generate_squad_qa_examples(rows: Sequence[SquadRow], seed: int, *, use_full_context: bool) -> Iterator[QAExample]:
    """Yield an example for most of `rows`, with its context reduced to the evidence unless `use_full_context`.

    If every row has an answer, some are made unanswerable.
    """
    random = Random(seed)
    has_unanswerable_rows = not all(row.answers for row in rows)
    for row in rows:
        if not has_unanswerable_rows and random.random() < UNANSWERABLE_PROBABILITY:
            example = _make_unanswerable_example(row, rows, random)
        elif use_full_context or not row.answers:
            answer_length = len(row.answers[0]) if row.answers else 0
            example = QAExample(row.question, row.context, row.answer_start, row.answer_start + answer_length)
        else:
            example = _make_evidence_example(row, random.choice(_CONTEXT_SENTENCE_COUNTS))
        if example:
            yield example


def generate_squad_claims(rows: Sequence[SquadRow], seed: int) -> Iterator[LabeledClaim]:
    """Yield questions whose interrogative is replaced by an answer.

    With its own answer, a question becomes a human-written paraphrase of the context. With the answer to another
    question that has the same title and interrogative, it becomes an unsupported claim.
    """
    random = Random(seed)
    convertible_rows = []
    answers_by_key = defaultdict(set)
    for row in rows:
        question = normalize_numerals(row.question).text
        interrogative = _find_replaceable_interrogative(question)
        if row.answers and interrogative:
            convertible_rows.append((row, question, interrogative))
            answers_by_key[row.title, interrogative[0]].add(row.answers[0])

    for row, question, interrogative in convertible_rows:
        document = Document(row.context, "ja")
        evidence_indices = _select_evidence_indices(document, question, row.answer_start, _EVIDENCE_SENTENCE_COUNT)
        evidence = document.join_sentences(evidence_indices)
        question_terms = extract_content_terms(question, "ja")
        evidence_terms = extract_content_terms(evidence, "ja")
        if sum(term in evidence_terms for term in question_terms) < _MIN_QUESTION_TERM_COVERAGE * len(question_terms):
            continue
        answer = row.answers[0]
        distractors = sorted(
            candidate
            for candidate in answers_by_key[row.title, interrogative[0]]
            if candidate not in answer + question and answer not in candidate
        )
        is_supported = not distractors or random.random() < _SUPPORTED_PROBABILITY
        if not is_supported:
            distractors_in_evidence = [distractor for distractor in distractors if distractor in evidence]
            answer = random.choice(distractors_in_evidence or distractors)
        filled_question = question[: interrogative.start()] + answer + question[interrogative.end() :]
        statement = _QUESTION_ENDING_PATTERN.sub("。", filled_question)
        yield LabeledClaim(evidence, normalize_numerals(statement).text, is_supported)


def _select_evidence_indices(document: Document, question: str, answer_start: int, max_count: int) -> list[int]:
    """Return the indices of the answer's sentence and of those most similar to `question`, or else the previous one."""
    answer_index = next(
        (index for index, sentence in enumerate(document.sentences) if sentence.span.end > answer_start), 0
    )
    retrieved_indices = document.retrieve_sentence_indices(extract_content_terms(question, "ja"), max_count)
    other_indices = [index for index in retrieved_indices if index != answer_index]
    if not other_indices and answer_index > 0:
        other_indices = [answer_index - 1]
    return sorted([answer_index, *other_indices[: max_count - 1]])


def _make_unanswerable_example(row: SquadRow, rows: Sequence[SquadRow], random: Random) -> QAExample | None:
    """Pair the question of `row` with similar sentences, of its own or another context, that lack its answer."""
    other_row = random.choice(rows)
    use_same_context = random.random() < _SAME_CONTEXT_PROBABILITY or other_row.title == row.title
    document = Document(row.context if use_same_context else other_row.context, "ja")
    retrieved_indices = document.retrieve_sentence_indices(extract_content_terms(row.question, "ja"))
    indices = [index for index in retrieved_indices if row.answers[0] not in document.sentences[index].span.text]
    if not indices:
        return None
    return QAExample(row.question, document.join_sentences(indices[:_EVIDENCE_SENTENCE_COUNT]))


def _make_evidence_example(row: SquadRow, sentence_count: int) -> QAExample | None:
    """Reduce the context of `row` to `sentence_count` sentences. Return None if that truncates the answer."""
    document = Document(row.context, "ja")
    indices = _select_evidence_indices(document, row.question, row.answer_start, sentence_count)
    spans = [document.sentences[index].span for index in indices]
    context = "".join(span.text for span in spans)
    # The number of selected characters that precede the answer.
    answer_start = sum(min(max(row.answer_start - span.start, 0), len(span.text)) for span in spans)
    answer = row.answers[0]
    if not context.startswith(answer, answer_start):
        return None
    return QAExample(row.question, context, answer_start, answer_start + len(answer))


def _find_replaceable_interrogative(question: str) -> re.Match[str] | None:
    """Return the interrogative of `question`, if it has exactly one and an answer can replace it."""
    matches = list(_INTERROGATIVE_PATTERN.finditer(question))
    if len(matches) != 1:
        return None
    (match,) = matches
    if _UNSUPPORTED_INTERROGATIVE_PATTERN.search(question.replace(match[0], "何", 1)):
        return None
    return match
