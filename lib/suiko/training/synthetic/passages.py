"""Read the passages that `Sampler` draws sentences from. A passage is a list of sentences on one topic."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from suiko.data.corpora import Corpora
from suiko.data.documents import read_document_claims
from suiko.data.verifier_corpora import assign_split, is_held_out, read_records
from suiko.text.document import Document
from suiko.text.language import Language
from suiko.training.synthetic.news import extract_body_sentences
from suiko.training.synthetic.sampler import MIN_PASSAGE_LENGTH

_PLAIN_ENGLISH_SENTENCE_PATTERN = re.compile(r"[A-Z][^\"():;]{25,150}(?<![A-Z][rs])[a-z\d]{2}\.")
_MAX_JAPANESE_SENTENCE_LENGTH = 70
_MAX_ENGLISH_ARTICLE_LENGTH = 2000
_ENGLISH_ARTICLE_COUNT = 2500
_DOCUMENT_TO_NEWS_RATIO = 0.25


@cache
def read_passages(data_directory: Path, language: Language, split: str) -> list[list[str]]:
    """Return news passages, and passages of the model-written documents repeated to about a quarter as many."""
    read_news_passages = _read_japanese_news if language == "ja" else _read_english_news
    news_passages = _drop_short_passages(read_news_passages(data_directory, split))
    document_passages = read_document_passages(language, split)
    repeat_count = round(_DOCUMENT_TO_NEWS_RATIO * len(news_passages) / len(document_passages))
    return news_passages + document_passages * repeat_count


def read_document_passages(language: Language, split: str) -> list[list[str]]:
    """Return the supported claims of each model-written document, except those with markup or a label."""
    claims = read_document_claims(split)
    is_plain_sentence = claims["true"].str.fullmatch(r"\w[^*|:：\n]+[.。]")
    claims = claims[(claims.language == language) & ~claims.translated & is_plain_sentence]
    return _drop_short_passages(list(article_claims["true"]) for _, article_claims in claims.groupby("article"))


def _drop_short_passages(passages: Iterable[list[str]]) -> list[list[str]]:
    return [passage for passage in passages if len(passage) >= MIN_PASSAGE_LENGTH]


def _read_japanese_news(data_directory: Path, split: str) -> Iterator[list[str]]:
    for article in Corpora(data_directory).load_wikinews(split).article:
        sentences = extract_body_sentences(article)
        yield [sentence for sentence in sentences if len(sentence) <= _MAX_JAPANESE_SENTENCE_LENGTH]


def _read_english_news(data_directory: Path, split: str) -> Iterator[list[str]]:
    records = read_records(data_directory, "cnndm/cased-train.*")
    for record in records[:_ENGLISH_ARTICLE_COUNT]:
        article = record["article"]
        if assign_split(article) != split or is_held_out(data_directory, article):
            continue
        document = Document(article[:_MAX_ENGLISH_ARTICLE_LENGTH], "en")
        sentences = [sentence.text for sentence in document.sentences[:-1]]  # the last one may be truncated
        yield [sentence for sentence in sentences if _PLAIN_ENGLISH_SENTENCE_PATTERN.fullmatch(sentence)]
