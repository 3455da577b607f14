"""Generate QA examples whose context paraphrases the question, as a source does for a human-written summary."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from random import Random
from typing import NamedTuple

from suiko.qags.metric import GeneratedQuestion, generate_questions, retrieve_evidence_indices
from suiko.qags.reader import QAExample
from suiko.text.document import Document
from suiko.text.words import extract_content_terms
from suiko.training.synthetic.news import extract_body_sentences, strip_subtitle
from suiko.training.synthetic.questions import MAX_QUESTIONS_PER_CLAIM, make_answerable_example

_UNANSWERABLE_PROBABILITY = 0.08
_MIN_SENTENCE_COUNT = 3
_MAX_NEGATIVE_CONTEXT_COUNT = 40


class _NegativeContext(NamedTuple):
    text: str
    terms: set[str]


def generate_paraphrased_qa_examples(
    articles: Iterable[str], headlines: Iterable[str], seed: int
) -> Iterator[QAExample]:
    """Yield questions about each headline, answered by its article, and about each lead, answered by the rest.

    Evidence is retrieved as in scoring. An unanswerable question takes its context from a recent other article.
    """
    random = Random(seed)
    negative_contexts: deque[_NegativeContext] = deque(maxlen=_MAX_NEGATIVE_CONTEXT_COUNT)
    for article, headline in zip(articles, headlines, strict=True):
        sentences = extract_body_sentences(article)
        if len(sentences) < _MIN_SENTENCE_COUNT:
            continue
        full_text = "".join(sentences)
        lead_sentence, *other_sentences = sentences
        claim_source_pairs = [(strip_subtitle(headline), full_text), (lead_sentence, "".join(other_sentences))]
        for claim, source in claim_source_pairs:
            answerable_questions = _find_answerable_questions(claim, Document(source, "ja"))
            sample_size = min(len(answerable_questions), MAX_QUESTIONS_PER_CLAIM)
            for question, example in random.sample(answerable_questions, sample_size):
                if negative_contexts and random.random() < _UNANSWERABLE_PROBABILITY:
                    yield _make_unanswerable_example(question, negative_contexts)
                else:
                    yield example
        negative_contexts.append(_NegativeContext(full_text, set(extract_content_terms(full_text, "ja"))))


def _find_answerable_questions(claim: str, document: Document) -> list[tuple[GeneratedQuestion, QAExample]]:
    questions = chain.from_iterable(generate_questions(Document(claim, "ja").sentences))
    return [(question, example) for question in questions if (example := _locate_answer(question, document))]


def _locate_answer(question: GeneratedQuestion, document: Document) -> QAExample | None:
    """Mark the answer phrase in the sentence that shares the most terms with `question`, and at least one."""
    question_text = question.question.text
    question_terms = set(extract_content_terms(question_text, "ja"))
    overlap_by_index = {
        index: len(question_terms.intersection(document.sentences[index].terms))
        for index in retrieve_evidence_indices(question, document)
    }
    is_answerable = any(
        overlap > 0 and question.answer_phrase in document.sentences[index].text
        for index, overlap in overlap_by_index.items()
    )
    if not is_answerable:
        return None
    ranked_indices = sorted(overlap_by_index, key=lambda index: overlap_by_index[index], reverse=True)
    return make_answerable_example(question_text, question.answer_phrase, document, ranked_indices)


def _make_unanswerable_example(question: GeneratedQuestion, negative_contexts: Iterable[_NegativeContext]) -> QAExample:
    """Pair `question` with evidence from the one of `negative_contexts` that shares the most terms with it."""
    question_text = question.question.text
    question_terms = set(extract_content_terms(question_text, "ja"))
    closest_context = max(negative_contexts, key=lambda context: len(question_terms & context.terms))
    document = Document(closest_context.text, "ja")
    return QAExample(question_text, document.join_sentences(retrieve_evidence_indices(question, document)))
