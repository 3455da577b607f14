import pytest

from suiko.text.document import Document
from suiko.text.sentences import Sentence
from suiko.text.words import extract_content_terms

pytestmark = pytest.mark.quick


def test_document_normalizes_sentences_and_keeps_original_spans():
    (_, sentence) = Document("# 第二十回の報告\n\n三千五百人が来た。", "ja").sentences
    assert sentence.text == "3500人が来た。"
    assert sentence.span.text == "三千五百人が来た。"
    assert sentence.get_span(0, 4).text == "三千五百"
    assert sentence.normalized_heading_path == ("第20回の報告",)


def test_document_keeps_given_sentences():
    sentence = Sentence.from_text("三千五百人が来た。", "ja")
    assert Document("三千五百人が来た。雨だった。", "ja", [sentence]).sentences == [sentence]


def test_retrieve_sentence_indices_returns_best_match_first():
    document = Document("The council met. Fees rise. A storm closed the pool.", "en")
    query_terms = extract_content_terms("The council closed the pool.")
    assert document.retrieve_sentence_indices(query_terms) == [2, 0]
    assert document.retrieve_sentence_indices(query_terms, max_count=1) == [2]
    assert document.retrieve_sentence_indices(["zebra"]) == [0]


def test_get_span_maps_joined_sentences_to_original_text():
    document = Document("The council met. Fees rise. A storm closed the pool.", "en")
    start = document.join_sentences([2, 0]).index("storm")
    assert document.get_span([2, 0], start, start + len("storm")) == (30, 35, "storm")
