"""Coverage is QAGS in reverse: questions about the article's central sentences are answered on the summary."""

import math
from collections import Counter
from functools import lru_cache
from itertools import chain

from suiko.qags.metric import (
    GeneratedQuestion,
    answer_on_document,
    compute_answer_f1,
    generate_questions,
    retrieve_evidence_indices,
)
from suiko.qags.reader import ExtractiveQAModel
from suiko.text.document import Document

_CENTRAL_SENTENCE_COUNT = 2
_LENGTH_SMOOTHING = 10
_LEAD_BONUS = 2
_COVERED_TERM_DECAY = 0.5


def compute_coverage(reader: ExtractiveQAModel, article: Document, summary: Document) -> float | None:
    """Return the mean answer F1 on `summary` of the article's central questions, or None if it has none."""
    questions = _generate_central_questions(article)
    if not questions:
        return None
    answerable_questions = [question for question in questions if _is_answerable(question, summary)]
    expected_answers = [question.answer_phrase for question in answerable_questions]
    results = answer_on_document(reader, summary, answerable_questions, expected_answers)
    return sum(result.f1 for result in results) / len(questions)


def _is_answerable(question: GeneratedQuestion, summary: Document) -> bool:
    """Return whether the evidence shares a word with the expected answer. If not, any prediction has an F1 of 0."""
    evidence = summary.join_sentences(retrieve_evidence_indices(question, summary))
    return compute_answer_f1(question.answer_phrase, evidence, summary.language) > 0


@lru_cache(8)
def _generate_central_questions(article: Document) -> list[GeneratedQuestion]:
    sentences = [article.sentences[index] for index in _select_central_indices(article)]
    return list(chain.from_iterable(generate_questions(sentences)))


def _select_central_indices(article: Document) -> list[int]:
    """Return the sorted indices of early sentences whose terms the article repeats."""
    term_sets = [set(sentence.terms) for sentence in article.sentences]
    sentence_frequencies = Counter(chain.from_iterable(term_sets))
    term_weights = {term: math.log(1 + frequency) for term, frequency in sentence_frequencies.items()}

    def compute_centrality(index: int) -> float:
        if article.sentences[index].kind in ("heading", "table header"):
            return 0.0
        terms = term_sets[index]
        mean_weight = math.fsum(term_weights[term] for term in terms) / (len(terms) + _LENGTH_SMOOTHING)
        return mean_weight * (1 + _LEAD_BONUS / (index + 1))

    selected_indices: list[int] = []
    for _ in range(min(_CENTRAL_SENTENCE_COUNT, len(term_sets))):
        candidate_indices = [index for index in range(len(term_sets)) if index not in selected_indices]
        best_index = max(candidate_indices, key=compute_centrality)
        selected_indices.append(best_index)
        for term in term_sets[best_index]:
            term_weights[term] *= _COVERED_TERM_DECAY
    return sorted(selected_indices)
