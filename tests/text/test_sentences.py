import textwrap

import pytest
from helpers import load_cases
from hypothesis import given
from hypothesis import strategies as st

from suiko.text.blocks import EMPTY_BLOCK
from suiko.text.language import detect_language
from suiko.text.sentences import Sentence, split_sentences

pytestmark = pytest.mark.quick

NOISY_TEXT = st.text("ab AB.!?'\"’,-1３\n\r\u3000é\u0301İｶﾞ東あ。「」…\u200b\x00", max_size=60)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Dr. Lee flew to the U.S. on Jan. 5 at 3.5 p.m.", "The U.S. Senate met."]),
        ("en", ['"Why?" he asked.', "J. K. Rowling paid $3.50.", "Acme Inc. said no."]),
        ("en", ['He said "go."', "Then he left."]),
        ("en", ["dr. lee left the u.s. on monday.", "he came back."]),
        ("en", ["the u.n. met in st. louis .", "he said : ' it is over . '", "' we won , ' she said ."]),
        ("ja", ["首相は「やめない。続ける。」と述べた。", "３．５％増えた。"]),
        ("ja", ["「本当か？」と聞いた。", "「行く。」", "彼は去った（笑。）。", "ｶﾞｽが漏れた｡"]),
        ("ja", ["「閉じ忘れた。", "次の文だ。"]),
    ],
)
def test_split_sentences_finds_boundaries(language, expected):
    text = (" " if language == "en" else "").join(expected)
    assert [sentence.text for sentence in split_sentences(text, language)] == expected


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("en", ["Man held after long chase in Tokyo", "Police say he stole three cars in May."]),
        ("en", ["first line here", "second line"]),
        (
            "ja",
            ["高速道路でトラックが横転する事故", "運転していた男性が腕に重いけが", "上り線は一時通行止めに"],
        ),
    ],
)
def test_split_sentences_splits_lines_without_full_stop(language, lines):
    assert [sentence.text for sentence in split_sentences("\r\n".join(lines), language)] == lines


@pytest.mark.parametrize(
    ("language", "line", "next_line", "is_heading"),
    [
        ("ja", "2　会費について", "来年度から月500円に上げる。", True),
        ("ja", "議題1 予算案に関して", "事務局が説明し、承認された。", True),
        ("ja", "はじめに", "本書は装置の使い方を説明する。", True),
        ("ja", "市は来年度の予算について", "議会で説明した。", False),
        ("ja", "新しい制度について", "ご説明します。", False),
        ("en", "Results for the third quarter", "Sales rose by 4%. Costs fell.", True),
        ("en", "Figure 1: The pool, seen from the north", "The pool will close in June. Staff move.", True),
        ("en", "The council said on Monday that it had told", "The Times about the pool. Staff move.", False),
        ("en", "The complaint came from the Society of Black", "Lawyers, who met today. Staff move.", False),
        ("en", "The council said on Monday, in a few words:", "We will close the pool. Staff move.", False),
    ],
)
def test_split_sentences_detects_heading_without_blank_line(language, line, next_line, is_heading):
    first = split_sentences(f"{line}\n{next_line}", language)[0]
    assert (first.block.kind == "heading") == (first.text == line) == is_heading


@pytest.mark.parametrize("width", [32, 50, 72, 100])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_split_sentences_ignores_hard_wrapping(english_dataset, japanese_dataset, width, newline):
    for language, articles in (
        ("en", english_dataset.article),
        ("en", english_dataset.article.str.lower()),
        ("ja", japanese_dataset.article),
    ):
        for article in articles:
            wrapped = newline.join(textwrap.wrap(article, width, break_on_hyphens=False))
            assert [sentence.text for sentence in split_sentences(wrapped, language)] == [
                sentence.text for sentence in split_sentences(article, language)
            ]


@given(NOISY_TEXT, st.sampled_from(["en", "ja"]))
def test_sentence_spans_cover_every_letter_of_original(text, language):
    spans = [sentence.span for sentence in split_sentences(text, language)]
    assert all(text[span.start : span.end] == span.text for span in spans)
    assert sum(span.text.count("b") for span in spans) == text.count("b")


@pytest.mark.parametrize(("text", "language"), [("word " * 5000, "en"), ("あ" * 5000, "ja")])
def test_split_sentences_limits_length_without_losing_text(text, language):
    chunks = split_sentences(text, language, limit_length=True)
    assert max(len(chunk.text) for chunk in chunks) <= 700
    assert "".join(chunk.text for chunk in chunks).replace(" ", "") == text.replace(" ", "")


def strip_marker_and_spaces(sentence):
    return "".join(sentence.lstrip("-0123456789.) ").split())


@pytest.mark.parametrize("case", load_cases("sentences"), ids=lambda case: case["kind"])
def test_split_sentences_matches_case_file(case):
    sentences = split_sentences(case["text"], detect_language(case["text"]))
    assert [strip_marker_and_spaces(sentence.text) for sentence in sentences] == list(
        map(strip_marker_and_spaces, case["sentences"])
    )


def test_split_sentences_splits_japanese_before_digit_or_latin_letter():
    assert len(split_sentences("雨が降った。3人が来た。iPhoneを買った。", "ja")) == 3


@pytest.mark.parametrize("space", ["\xa0", "\u2009", "\u202f", "\u3000"])
def test_split_sentences_accepts_non_ascii_space_before_full_stop(space):
    text = f"He chose plan A {space}. It failed."
    assert [sentence.text for sentence in split_sentences(text, "en")] == [f"He chose plan A {space}.", "It failed."]


def test_sentence_from_text_exposes_words_and_rouge_tokens():
    sentence = Sentence.from_text(" Pools closed. ")
    assert sentence.text == sentence.standalone_text == "Pools closed."
    assert sentence.block is EMPTY_BLOCK
    assert sentence.words == ["pools", "closed", "."]
    assert sentence.alphanumeric_words == ["pools", "closed"]
    assert sentence.rouge_tokens == ["pool", "close", ""]
    assert [sentence.is_attached_to_previous(index) for index in range(4)] == [False, False, True, False]


def test_speaker_word_count_covers_only_label():
    sentences = split_sentences("Wren Hale: Who brings it?\nDagny: Not me. I will book it.", "en")
    assert [sentence.speaker_word_count for sentence in sentences] == [3, 2, 0]
