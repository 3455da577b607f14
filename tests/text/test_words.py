import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from suiko.text.aligned_text import normalize_text
from suiko.text.words import find_word_spans, tokenize_words

pytestmark = pytest.mark.quick

NOISY_TEXT = st.text("ab AB.!?'\"’,-1３\n\r\u3000é\u0301İｶﾞ東あ。「」…\u200b\x00", max_size=60)


@given(NOISY_TEXT, st.sampled_from(["en", "ja"]))
def test_find_word_spans_returns_one_span_per_word(text, language):
    assert len(find_word_spans(text, language)) == len(tokenize_words(text, language))


def test_tokenize_words_is_equal_for_raw_and_tokenized_text():
    raw = "The U.S. doesn’t like O'Brien's “well-known” $3.5m plan."
    tokenized = "the u.s. does n't like o'brien 's ' well - known ' $ 3.5m plan ."
    assert tokenize_words(raw, "en") == tokenize_words(tokenized, "en") == tokenized.split()


def test_normalize_text_unifies_width_and_composition():
    assert normalize_text(unicodedata.normalize("NFD", "Café ガス") + "ｶﾞｽ１２") == "Café ガスガス12"


@given(st.text(max_size=40), st.sampled_from(["en", "ja"]))
def test_find_word_spans_covers_any_text_exactly_once(text, language):
    spans = find_word_spans(text, language)
    assert all(left.end <= right.start for left, right in pairwise(spans))
    assert "".join("".join(span.text for span in spans).split()) == "".join(text.split())
    assert len(spans) == len(tokenize_words(text, language))
