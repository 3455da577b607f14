"""Generate QA examples from Japanese news articles with the question generator that QAGS uses."""

from collections.abc import Iterator, Sequence
from random import Random

from suiko.qags.japanese_questions import generate_japanese_questions
from suiko.qags.reader import QAExample
from suiko.text.document import Document
from suiko.text.japanese_syntax import join_tokens, parse_sentences
from suiko.text.words import extract_content_terms
from suiko.training.synthetic.news import ParsedArticle
from suiko.training.synthetic.news_claims import paraphrase_randomly
from suiko.training.synthetic.squad import UNANSWERABLE_PROBABILITY

MAX_QUESTIONS_PER_CLAIM = 4
_PARAPHRASED_SENTENCE_COUNT = 2
_EVIDENCE_SENTENCE_COUNT = 2


def generate_news_qa_examples(articles: Sequence[ParsedArticle], seed: int) -> Iterator[QAExample]:
    """Yield questions about headlines and paraphrased sentences.

    The context comes from the same article or, for an unanswerable question, from other articles.
    """
    random = Random(seed)
    # An article's negative document joins the articles of the other parity. Among so many, the best match for a
    # claim is usually on a similar topic.
    negative_documents = [_join_articles(articles[1::2]), _join_articles(articles[::2])]
    for article_index, article in enumerate(articles):
        document = Document(article.text, "ja")
        negative_document = negative_documents[article_index % 2]
        claims = [article.headline]
        for tree in random.sample(article.trees, _PARAPHRASED_SENTENCE_COUNT):
            claims.append(join_tokens(paraphrase_randomly(tree, random)))
        for claim, tree in zip(claims, parse_sentences(claims), strict=True):
            questions = generate_japanese_questions(tree)
            claim_terms = extract_content_terms(claim, "ja")
            evidence_indices = document.retrieve_sentence_indices(claim_terms, _EVIDENCE_SENTENCE_COUNT)
            for question in random.sample(questions, min(len(questions), MAX_QUESTIONS_PER_CLAIM)):
                if negative_document.sentences and random.random() < UNANSWERABLE_PROBABILITY:
                    indices = negative_document.retrieve_sentence_indices(claim_terms, _EVIDENCE_SENTENCE_COUNT)
                    yield QAExample(question.text, negative_document.join_sentences(indices))
                    continue
                answer = claim[question.start : question.end]
                if example := make_answerable_example(question.text, answer, document, evidence_indices):
                    yield example


def make_answerable_example(
    question: str, answer: str, document: Document, ranked_indices: list[int]
) -> QAExample | None:
    """Return an example whose context is the sentences at `ranked_indices`, which are in order of relevance.

    The answer span is in the first of them that contains `answer`. Return None unless it occurs there exactly once.
    """
    sentences = (document.sentences[index].text for index in ranked_indices)
    answer_sentence = next((sentence for sentence in sentences if answer in sentence), "")
    if answer_sentence.count(answer) != 1:
        return None
    context = document.join_sentences(ranked_indices)
    answer_start = context.find(answer_sentence) + answer_sentence.find(answer)
    return QAExample(question, context, answer_start, answer_start + len(answer))


def _join_articles(articles: Sequence[ParsedArticle]) -> Document:
    return Document("".join(article.text for article in articles), "ja")
