"""The QAGS metric: generate questions from a summary, answer them on the article, and compare the answers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from suiko.metrics.rouge import compute_rouge
from suiko.qags.english_questions import ARTICLES, generate_english_questions
from suiko.qags.japanese_questions import generate_japanese_questions
from suiko.qags.question import Question
from suiko.qags.reader import AnswerPrediction, ExtractiveQAModel, Offsets, QAExample
from suiko.text.aligned_text import Span
from suiko.text.document import Document
from suiko.text.japanese import Morpheme, find_morpheme_spans
from suiko.text.japanese_syntax import parse_sentences
from suiko.text.language import Language
from suiko.text.sentences import Sentence
from suiko.text.words import extract_content_terms, tokenize_words

NO_ANSWER_THRESHOLD = {"en": -3.0, "ja": 1.0}
"""A prediction whose `null_score_difference` is not above this counts as "no answer"."""
_MAX_EVIDENCE_SENTENCES = {"en": 3, "ja": 2}
_TRIMMED_POS_TAGS = ("助詞", "助動詞", "補助記号")
_NOMINAL_POS_TAGS = ("名詞", "接尾辞", "接頭辞", "記号", "形状詞", "代名詞")
_NOUN_PHRASE_SYMBOLS = "・-%.,"
_OPEN_QUESTION_PATTERN = re.compile("なぜ|どのように|どうした")


class GeneratedQuestion(NamedTuple):
    """A question with the sentence that it was generated from."""

    sentence: Sentence
    question: Question

    @property
    def answer_phrase(self) -> str:
        """The phrase of `sentence` that the interrogative replaced."""
        return self.sentence.text[self.question.start : self.question.end]


@dataclass(frozen=True)
class QuestionResult:
    """A question with its expected and predicted answers. The fields are those of the output."""

    question: str
    role: str
    expected: str
    found: str | None
    """The predicted answer, or None for "no answer"."""
    f1: float
    span: Span
    """The phrase of the summary that is asked about."""
    found_span: Span | None


def generate_questions(sentences: Sequence[Sentence]) -> list[list[GeneratedQuestion]]:
    """Return the questions of each of `sentences`, which must all be in one language."""
    texts = [sentence.text for sentence in sentences]
    if sentences and sentences[0].language == "ja":
        questions_by_sentence = [generate_japanese_questions(tree) for tree in parse_sentences(texts)]
    else:
        questions_by_sentence = [generate_english_questions(text) for text in texts]
    return [
        [GeneratedQuestion(sentence, question) for question in questions]
        for sentence, questions in zip(sentences, questions_by_sentence, strict=True)
    ]


def retrieve_evidence_indices(question: GeneratedQuestion, document: Document) -> list[int]:
    """Return the indices of the sentences to answer on. The query is the question alone, without its answer."""
    query_terms = extract_content_terms(question.question.text, document.language)
    indices = document.retrieve_sentence_indices(query_terms, _MAX_EVIDENCE_SENTENCES[document.language])
    if document.language == "ja":
        # Japanese omits arguments that were mentioned before, and the lead sentence names the agent and location.
        return sorted({0, *indices})
    return indices


def trim_answer_span(context: str, prediction: AnswerPrediction, language: Language) -> tuple[int, int]:
    """Return the offsets of `prediction` without surrounding whitespace.

    A Japanese span is aligned to whole words, without the particle that a subword token can include next to an answer.
    """
    text = context[prediction.start : prediction.end]
    start = prediction.start + len(text) - len(text.lstrip())
    end = prediction.start + len(text.rstrip())
    if language == "en":
        return start, end
    word_spans = [
        span
        for span, morpheme in find_morpheme_spans(context)
        if span.start < end and span.end > start and morpheme.part_of_speech not in _TRIMMED_POS_TAGS
    ]
    if not word_spans:
        return start, end
    return word_spans[0].start, word_spans[-1].end


def find_noun_phrase_spans(example: QAExample) -> Offsets:
    """Return the candidate answers of a Japanese question: runs of nouns, or the whole context for why and how."""
    if _OPEN_QUESTION_PATTERN.search(example.question):
        return [(0, len(example.context))]
    offsets = []
    for is_nominal, run in groupby(find_morpheme_spans(example.context), lambda pair: _is_nominal(pair[1])):
        if is_nominal:
            spans = [span for span, _ in run]
            offsets.append((spans[0].start, spans[-1].end))
    return offsets


def _is_nominal(morpheme: Morpheme) -> bool:
    return morpheme.part_of_speech in _NOMINAL_POS_TAGS or morpheme.surface in _NOUN_PHRASE_SYMBOLS


def compute_answer_f1(expected: str, predicted: str, language: Language) -> float:
    """Return the ROUGE-1 F1 of two answers. English articles are ignored, as in QAGS."""
    if language == "en":
        expected = _remove_articles(expected)
        predicted = _remove_articles(predicted)
    return compute_rouge([predicted], [expected], language)[0]["ROUGE-1"]


def _remove_articles(text: str) -> str:
    return " ".join(word for word in tokenize_words(text) if word not in ARTICLES)


def compute_expected_answers(reader: ExtractiveQAModel, questions: Sequence[GeneratedQuestion]) -> list[str | None]:
    """Return the expected answer of each question.

    In Japanese it is the replaced phrase. English QAGS answers the question on its own sentence, and the result is None
    if that answer does not overlap the replaced phrase.
    """
    if not questions or questions[0].sentence.language == "ja":
        return [question.answer_phrase for question in questions]
    predictions = reader.predict_answers([QAExample(question.text, sentence.text) for sentence, question in questions])
    expected_answers = []
    for (sentence, question), prediction in zip(questions, predictions, strict=True):
        overlaps_phrase = prediction.start < question.end and prediction.end > question.start
        expected_answers.append(sentence.text[prediction.start : prediction.end].strip() if overlaps_phrase else None)
    return expected_answers


def answer_on_document(
    reader: ExtractiveQAModel,
    document: Document,
    questions: Sequence[GeneratedQuestion],
    expected_answers: Sequence[str],
) -> list[QuestionResult]:
    """Answer each question on its evidence in `document`, and compare the answer with the expected one."""
    language = document.language
    evidence_indices = [retrieve_evidence_indices(question, document) for question in questions]
    examples = [
        QAExample(question.text, document.join_sentences(indices))
        for (_, question), indices in zip(questions, evidence_indices, strict=True)
    ]
    predictions = reader.predict_answers(examples, find_noun_phrase_spans if language == "ja" else None)
    results = []
    for (sentence, question), expected, indices, example, prediction in zip(
        questions, expected_answers, evidence_indices, examples, predictions, strict=True
    ):
        start, end = trim_answer_span(example.context, prediction, language)
        has_answer = prediction.null_score_difference > NO_ANSWER_THRESHOLD[language]
        answer_span = document.get_span(indices, start, end) if has_answer else None
        phrase_span = sentence.get_span(question.start, question.end)
        result = QuestionResult(
            question=question.text,
            role=question.role,
            expected=phrase_span.text if language == "ja" else expected,
            found=answer_span.text if answer_span else None,
            f1=compute_answer_f1(expected, example.context[start:end], language) if answer_span else 0.0,
            span=phrase_span,
            found_span=answer_span,
        )
        results.append(result)
    return results


def evaluate_questions(
    reader: ExtractiveQAModel, document: Document, questions: Sequence[GeneratedQuestion]
) -> list[QuestionResult | None]:
    """Return the result of each question on `document`, or None for a question with no expected answer."""
    expected_answers = compute_expected_answers(reader, questions)
    expected_by_index = {index: expected for index, expected in enumerate(expected_answers) if expected}
    valid_questions = [questions[index] for index in expected_by_index]
    results = answer_on_document(reader, document, valid_questions, list(expected_by_index.values()))
    result_by_index = dict(zip(expected_by_index, results, strict=True))
    return [result_by_index.get(index) for index in range(len(questions))]


def compute_qags_score(results: Iterable[QuestionResult | None]) -> float | None:
    """Return the mean answer F1 of a summary's questions, or None if it has none."""
    f1_scores = [result.f1 for result in results if result]
    return fmean(f1_scores) if f1_scores else None
