import re
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from helpers import load_cases
from hypothesis import given
from hypothesis import strategies as st

import suiko
from suiko.models.artifacts import resolve_model_directories
from suiko.summarization.analysis import DeletionSpan
from suiko.summarization.compression import PARENTHETICAL_PENALTY, compress_sentence, select_deletion_spans
from suiko.summarization.sentence_analyzer import SentenceAnalyzer
from suiko.text.language import detect_language
from suiko.text.sentences import Sentence

FORBIDDEN_DELETIONS = [case["sentence"] for case in load_cases("forbidden_cuts")]


@cache
def list_single_deletions(text):
    """Return the text that results from each single deletion that the analysis allows."""
    sentence = Sentence.from_text(text, detect_language(text))
    analysis = SentenceAnalyzer(sentence.language, resolve_model_directories()).analyze_sentence(sentence)
    return tuple(compress_sentence(sentence, analysis, [span], 0).rewrite.text for span in analysis.deletion_spans)


def remove_markers(marked_text):
    return re.sub(r"[\[\]{}]", "", marked_text)


def normalize_letters(text):
    return re.sub(r"\W", "", text.lower())


def is_deletable(marked_text, markers):
    """Return whether the phrase between the two characters of `markers` can be deleted."""
    start_marker, end_marker = map(re.escape, markers)
    expected_text = re.sub(f"{start_marker}.*?{end_marker}", "", marked_text)
    compressed_texts = list_single_deletions(remove_markers(marked_text))
    return normalize_letters(expected_text) in map(normalize_letters, compressed_texts)


@pytest.mark.parametrize(
    "marked_text",
    [
        "The pool{, which opened in 1894,} will not close [in March].",
        "Jo Berg{, 28,} won her first title [in Spain].",
        "The factory {(above)} has dumped waste in the river[, according to a lawsuit].",
        "The mayor{, who is 52,} will resign [if the vote fails].",
        "The coach{, a former striker,} is unfit for trial[, his lawyer said].",
        "Sales [in Europe] fell sharply{, leaving the firm with large debts}.",
        "The vote resulted [in a new pool]{, which will open next year}.",
        "Three people were hurt in [the crash]{, police said}.",
        "The label signed Nora [and the Lanterns] {on Monday}.",
        "Reed{, the club's owner,} denied that he had taken money [from the till].",
        '"The pool is [very] old," said Tom Reed{, who runs the club}.',
        "警察は{5日、}[男を]逮捕した。",
        "世界保健機関{（WHO）}は[アジアで]初めて感染を確認した。",
        "市は{昨年、}[図書館を]建てた。",
        "[警察によると、]男{（45）}は容疑を認めた。",
    ],
)
def test_deletion_spans_include_optional_and_exclude_required_phrase(marked_text):
    assert is_deletable(marked_text, "{}")
    assert not is_deletable(marked_text, "[]")


@pytest.mark.parametrize("marked_text", FORBIDDEN_DELETIONS)
def test_deletion_spans_exclude_forbidden_phrase(marked_text):
    assert not is_deletable(marked_text, "[]")


def test_deletion_spans_exist_beside_forbidden_phrases():
    compressible_texts = [text for text in FORBIDDEN_DELETIONS if list_single_deletions(remove_markers(text))]
    assert len(compressible_texts) > 15


@pytest.mark.parametrize("case", load_cases("cuts"), ids=lambda case: case["must_keep"])
def test_deletion_spans_keep_required_dependents(case):
    # The inserted parenthetical guarantees at least one deletion.
    first_word, second_word, remainder = case["sentence"].split(" ", 2)
    with_parenthetical = f"{first_word} {second_word} (pictured) {remainder}"
    compressed_texts = list_single_deletions(with_parenthetical) + list_single_deletions(case["sentence"])
    assert compressed_texts
    assert all(case["must_keep"] in text for text in compressed_texts if case["if_kept"] in text)


def test_deletion_spans_keep_verb_of_japanese_condition():
    compressed_texts = list_single_deletions("この薬を飲むと眠くなるため、医師は運転を控えるよう患者に求めた。")
    assert all("飲むと眠く" in text for text in compressed_texts if "飲むと" in text)


def test_deletion_spans_keep_antecedent_of_japanese_anaphor():
    def shorten_sentence(sentence):
        return suiko.summarize(sentence, extract=sentence, max_chars=len(sentence) - 12)

    first_clause = "南の海上には発達中の熱帯低気圧があり、"
    main_clause = "気象庁は高波への注意を呼びかけた。"
    anaphoric_clause = "気象庁はこの低気圧への注意を呼びかけた。"
    assert shorten_sentence(first_clause + main_clause).summary == main_clause
    assert shorten_sentence(first_clause + anaphoric_clause).error


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jo Berg, 28, won the race.", "Jo Berg won the race."),
        ("After the race, Jo Berg thanked her coach.", "Jo Berg thanked her coach."),
        (
            "The judges praised Jo Berg, who is 28, but the crowd booed.",
            "The judges praised Jo Berg, but the crowd booed.",
        ),
    ],
)
def test_compress_sentence_repairs_commas_and_capitals(text, expected):
    assert expected in list_single_deletions(text)


@given(st.integers(0, 10**6))
def test_select_deletion_spans_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    token_gains = random.normal(size=9)
    spans = [DeletionSpan(start, start + int(random.integers(1, 4))) for start in random.integers(0, 7, 5).tolist()]

    def compute_improvement(subset):
        return -sum(token_gains[span.start : span.end].sum() + PARENTHETICAL_PENALTY for span in subset)

    def is_disjoint(subset):
        return all(left.end <= right.start or right.end <= left.start for left, right in combinations(subset, 2))

    subsets = [subset for size in range(len(spans) + 1) for subset in combinations(spans, size)]
    expected = max(compute_improvement(subset) for subset in subsets if is_disjoint(subset))
    assert compute_improvement(select_deletion_spans(spans, token_gains, 0)) == pytest.approx(expected)
