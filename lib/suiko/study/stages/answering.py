"""Run the question answering model on people's questions, and on the questions of QAGS."""

from collections import Counter
from itertools import chain
from pathlib import Path

import pandas as pd

from suiko.models.serialization import get_cached_model
from suiko.models.trainable import ModelConfig
from suiko.qags.metric import (
    GeneratedQuestion,
    answer_on_document,
    evaluate_questions,
    generate_questions,
    retrieve_evidence_indices,
    trim_answer_span,
)
from suiko.qags.reader import ExtractiveQAModel, QAExample
from suiko.study.stages.progress import track_progress
from suiko.text.aligned_text import normalize_text
from suiko.text.document import Document
from suiko.text.language import Language

_MIN_ANSWERED_F1 = 0.5


def _count_characters(text: str) -> Counter[str]:
    return Counter("".join(normalize_text(text).split()))


def compute_character_f1(predicted: str, expected: str) -> float:
    """Return the F1 of two answers' characters, ignoring order and whitespace."""
    predicted_counts = _count_characters(predicted)
    expected_counts = _count_characters(expected)
    match_count = (predicted_counts & expected_counts).total()
    return 2 * match_count / max(predicted_counts.total() + expected_counts.total(), 1)


def answer_squad_questions(squad: pd.DataFrame, reader_directory: Path) -> pd.DataFrame:
    """Answer on whole contexts. Every question of these sets has an answer, so the best span is always taken."""
    examples = list(map(QAExample, squad.question, squad.context, strict=True))
    predictions = get_cached_model(ExtractiveQAModel, reader_directory).predict_answers(examples)
    rows = []
    for example, prediction, expected_answers in zip(examples, predictions, squad.answers, strict=True):
        start, end = trim_answer_span(example.context, prediction, "ja")
        predicted = example.context[start:end]
        f1 = max(compute_character_f1(predicted, expected) for expected in expected_answers)
        rows.append((f1, float(predicted in expected_answers), prediction.null_score_difference))
    return pd.DataFrame(rows, columns=["F1", "exact match", "margin"])


def _generate_document_questions(document: Document) -> list[GeneratedQuestion]:
    return list(chain.from_iterable(generate_questions(document.sentences)))


def answer_summary_questions(
    texts: pd.DataFrame, reader_source: Path | ModelConfig, language: Language
) -> pd.DataFrame:
    """Return a row for each question about each `summary`, answered on its `article`."""
    rows = []
    text_pairs = zip(texts.article, texts.summary, strict=True)
    for row_index, (article, summary) in enumerate(track_progress(text_pairs, "QAGS")):
        questions = _generate_document_questions(Document(summary, language))
        reader = get_cached_model(ExtractiveQAModel, reader_source)
        results = evaluate_questions(reader, Document(article, language), questions)
        rows += [(row_index, result.question, result.role, result.f1) for result in results if result]
    return pd.DataFrame(rows, columns=["summary", "question", "role", "F1"])


def _compute_answered_mask(
    reader: ExtractiveQAModel, document: Document, questions: list[GeneratedQuestion]
) -> list[bool]:
    results = answer_on_document(reader, document, questions, [question.answer_phrase for question in questions])
    return [result.f1 >= _MIN_ANSWERED_F1 for result in results]


def _find_failure_cause(question: GeneratedQuestion, article: Document, *, is_answered_on_summary: bool) -> str:
    if not is_answered_on_summary:
        return "question: not answerable on the summary itself"
    if question.answer_phrase in article.join_sentences(retrieve_evidence_indices(question, article)):
        return "reader: the phrase was in the evidence"
    if question.answer_phrase in article.join_sentences(range(len(article.sentences))):
        return "evidence: the phrase was elsewhere in the article"
    return "wording: the article does not use the phrase"


def classify_question_outcomes(articles: list[str], summaries: list[str], reader_directory: Path) -> pd.DataFrame:
    """For each question about a faithful Japanese summary, return its `role`, and "answered" or the failure's cause."""
    reader = get_cached_model(ExtractiveQAModel, reader_directory)
    rows = []
    for article_text, summary_text in track_progress(zip(articles, summaries, strict=True), "faults"):
        article = Document(article_text, "ja")
        summary = Document(summary_text, "ja")
        questions = _generate_document_questions(summary)
        failed_questions = []
        for question, is_answered in zip(questions, _compute_answered_mask(reader, article, questions), strict=True):
            if is_answered:
                rows.append((question.question.role, "answered"))
            else:
                failed_questions.append(question)
        answered_mask = _compute_answered_mask(reader, summary, failed_questions)
        for question, is_answered in zip(failed_questions, answered_mask, strict=True):
            cause = _find_failure_cause(question, article, is_answered_on_summary=is_answered)
            rows.append((question.question.role, cause))
    return pd.DataFrame(rows, columns=["role", "outcome"])
